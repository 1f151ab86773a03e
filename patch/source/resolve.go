package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"
)

// A manifest is what package.json says about loading modules.
type manifest struct {
	Name, Type, Main string
	Exports, Imports json.RawMessage
}

func (m *manifest) resolution() string {
	return fmt.Sprintf("%q %q %q %q", m.Name, m.Type, m.Imports, m.Exports)
}

// Resolve returns the file that an import in the file importer names, as Node resolves it: a relative path, one of
// package.json's "imports", or the package's own name. The file need not exist.
func (p *Package) Resolve(importer, specifier string) (file string, inside bool) {
	folder := path.Dir(importer)
	subpath, startsWithName := strings.CutPrefix(specifier, p.manifest.Name)
	switch {
	case strings.HasPrefix(specifier, "#"):
		folder, specifier = ".", matchSubpath(members(p.manifest.Imports), specifier)
	case startsWithName && p.manifest.Name != "" && (subpath == "" || subpath[0] == '/'):
		folder, specifier = ".", matchSubpath(p.manifest.exportedSubpaths(), "."+subpath)
	}
	address, err := url.Parse(specifier)
	if isRelative := strings.HasPrefix(specifier, "./") || strings.HasPrefix(specifier, "../"); !isRelative || err != nil {
		return "", false
	}
	// On Windows a backslash would be a separator that path.Join has not seen.
	if file = path.Join(folder, address.Path); !fs.ValidPath(file) || strings.Contains(file, `\`) {
		return "", false
	}
	return file, true
}

func (m *manifest) exportedSubpaths() []member {
	if subpaths := members(m.Exports); len(subpaths) > 0 && strings.HasPrefix(subpaths[0].key, ".") {
		return subpaths
	}
	return []member{{".", m.Exports}}
}

type member struct {
	key   string
	value json.RawMessage
}

// members returns the members of a JSON object in their order, which decides between conditions.
func members(object json.RawMessage) (list []member) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		key, _ := decoder.Token() // The object is valid, since the whole manifest was.
		next := member{key: key.(string)}
		_ = decoder.Decode(&next.value)
		list = append(list, next)
	}
	return list
}

// matchSubpath returns the target of the exact key, or else of the most specific key with a "*", or else "".
func matchSubpath(subpaths []member, subpath string) (target string) {
	bestPrefix, bestLength := -1, 0
	for _, entry := range subpaths {
		prefix, suffix, isPattern := strings.Cut(entry.key, "*")
		if !isPattern && entry.key == subpath {
			target, _ = chooseTarget(entry.value)
			return target
		}
		matches := isPattern && len(subpath) >= len(entry.key) && strings.HasPrefix(subpath, prefix) && strings.HasSuffix(subpath, suffix)
		moreSpecific := len(prefix) > bestPrefix || (len(prefix) == bestPrefix && len(entry.key) > bestLength)
		if matches && moreSpecific {
			bestPrefix, bestLength = len(prefix), len(entry.key)
			pattern, _ := chooseTarget(entry.value)
			target = strings.ReplaceAll(pattern, "*", subpath[len(prefix):len(subpath)-len(suffix)])
		}
	}
	return target
}

// chooseTarget follows conditions and lists of fallbacks. A null is chosen like a string, and gives "".
func chooseTarget(value json.RawMessage) (target string, chosen bool) {
	if json.Unmarshal(value, &target) == nil {
		return target, true
	}
	var choices []json.RawMessage
	_ = json.Unmarshal(value, &choices) // If it is not a list, it is an object of conditions.
	for _, condition := range members(value) {
		switch condition.key {
		case "node", "module-sync", "default", "import":
			choices = append(choices, condition.value)
		}
	}
	for _, choice := range choices {
		if target, chosen = chooseTarget(choice); chosen {
			break
		}
	}
	return target, chosen
}
