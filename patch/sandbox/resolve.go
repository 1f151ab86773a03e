package sandbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

const (
	// packageRoot is where the package seems to be installed.
	packageRoot = "/package/"
	packageURL  = "file://" + packageRoot
)

// An origin says where a module comes from.
type origin int

const (
	inPackage origin = iota
	inDriver
	// inNode is the folder node/, which stands in for Node's own modules.
	inNode
	// inHost is 'sandbox:host', the Go functions on which the files in node/ are built.
	inHost
	// outside is any module that is not available, such as another package or node:net.
	outside
)

// An address identifies a module.
type address struct {
	origin origin
	// file is a slash-separated path within the origin. For a module outside, it is the specifier.
	file string
	// query is a suffix such as "?v=2", with which Node loads another instance of a file.
	query string
}

var driverEntry = address{origin: inDriver, file: "driver.js"}

func packageAddress(file string) address {
	return address{origin: inPackage, file: path.Clean(file)}
}

// isFile reports whether the module is linked and evaluated with its importer. Any other module is opaque: it has
// every export that is asked of it, and is evaluated when one of them is first read.
func (a address) isFile() bool {
	return a.origin == inPackage || a.origin == inDriver
}

func (a address) url() string {
	switch a.origin {
	case inPackage:
		return "file://" + (&url.URL{Path: packageRoot + a.file}).EscapedPath() + a.query
	case inDriver:
		return "file:///driver/" + a.file
	default:
		return "node:" + a.file
	}
}

// A loadKind is the condition of package.json's "exports" and "imports" that a way of loading matches.
type loadKind string

const (
	byImport  loadKind = "import"
	byRequire loadKind = "require"
)

// Resolve returns the file that an import in the file importer names, as Node resolves it: a relative path, one of
// package.json's "imports", or the package's own name. The file need not exist.
func Resolve(read Reader, importer, specifier string) (file string, inside bool) {
	target, err := (&resolver{read: read}).resolve(packageAddress(importer), specifier, byImport)
	if err != nil || target.origin != inPackage {
		return "", false
	}
	return target.file, true
}

type resolver struct {
	read Reader
	// manifests has the package.json that governs each folder.
	manifests memo[string, *manifest]
}

// A manifest is what a package.json says about loading modules.
type manifest struct {
	folder           string
	Name, Type, Main string
	Exports, Imports json.RawMessage
}

// manifestFor returns the nearest package.json in or above a folder, or an empty one.
func (r *resolver) manifestFor(folder string) *manifest {
	return r.manifests.get(folder, func(folder string) *manifest {
		data, err := r.read(path.Join(folder, "package.json"))
		if err != nil && folder != "." {
			return r.manifestFor(path.Dir(folder))
		}
		found := &manifest{folder: folder}
		_ = disk.ParseJSON(data, found) // A field of the wrong type counts as absent, as in Node.
		return found
	})
}

func (r *resolver) resolve(importer address, specifier string, kind loadKind) (address, error) {
	if builtin, ok := builtinAddress(importer, specifier); ok {
		return builtin, nil
	}
	if importer.origin != inPackage {
		return address{origin: importer.origin, file: path.Join(path.Dir(importer.file), specifier)}, nil
	}
	first, _, _ := strings.Cut(specifier, "/")
	if isPath := first == "." || first == ".." || first == "" || first == "file:"; isPath {
		return r.resolvePath(importer, specifier, kind), nil
	}

	scope := r.manifestFor(path.Dir(importer.file))
	var target string
	var missing nodeError
	if strings.HasPrefix(specifier, "#") {
		target, missing = matchSubpath(members(scope.Imports), specifier, kind), nodeError{class: "TypeError", code: "ERR_PACKAGE_IMPORT_NOT_DEFINED"}
	} else if subpath, isOwn := scope.ownSubpath(specifier); isOwn {
		target, missing = matchSubpath(scope.exportedSubpaths(), subpath, kind), nodeError{class: "Error", code: "ERR_PACKAGE_PATH_NOT_EXPORTED"}
	} else {
		return address{origin: outside, file: specifier}, nil
	}
	switch {
	case target == "":
		missing.message = fmt.Sprintf("%s imports %s, which package.json does not define", importer.file, specifier)
		return address{}, &missing
	case strings.HasPrefix(target, "./"):
		return r.resolvePath(packageAddress(path.Join(scope.folder, "package.json")), target, byImport), nil
	}
	if builtin, ok := builtinAddress(importer, target); ok {
		return builtin, nil
	}
	return address{origin: outside, file: target}, nil
}

// resolvePath resolves a relative or absolute specifier, which is a URL for import and a path for require.
func (r *resolver) resolvePath(importer address, specifier string, kind loadKind) address {
	absolute, query := specifier, ""
	if parsed, err := url.Parse(specifier); kind == byImport && err == nil {
		absolute = parsed.Path
		if start := strings.IndexAny(specifier, "?#"); start >= 0 {
			query = specifier[start:]
		}
	}
	if !path.IsAbs(absolute) {
		absolute = path.Join(packageRoot, path.Dir(importer.file), absolute)
	}
	file, inside := insidePackage(absolute)
	if !inside {
		return address{origin: outside, file: specifier}
	}
	if kind == byRequire {
		file = r.completeForRequire(file)
	}
	return address{inPackage, file, query}
}

// insidePackage turns an absolute path in the sandbox into one for the Reader.
func insidePackage(absolute string) (file string, inside bool) {
	file, inside = strings.CutPrefix(path.Clean(absolute)+"/", packageRoot)
	file = path.Clean(file)
	// On Windows a backslash would be a separator that path.Clean has not seen.
	return file, inside && fs.ValidPath(file) && !strings.Contains(file, `\`)
}

// completeForRequire tries the endings that require adds to a path.
func (r *resolver) completeForRequire(file string) string {
	candidates := []string{file, file + ".js", file + ".json"}
	if own := r.manifestFor(file); own.folder == file && own.Main != "" {
		main := path.Join(file, own.Main)
		candidates = append(candidates, main, main+".js", main+"/index.js")
	}
	for _, candidate := range append(candidates, file+"/index.js", file+"/index.json") {
		if candidate, inside := insidePackage(packageRoot + candidate); inside {
			if _, err := r.read(candidate); err == nil {
				return candidate
			}
		}
	}
	return file
}

// ownSubpath turns "name/x" into "./x" if name is this package's, which it can import only if it has "exports".
func (m *manifest) ownSubpath(specifier string) (subpath string, isOwn bool) {
	rest, found := strings.CutPrefix(specifier, m.Name)
	return "." + rest, found && m.Name != "" && m.Exports != nil && (rest == "" || rest[0] == '/')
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
func matchSubpath(subpaths []member, subpath string, kind loadKind) (target string) {
	bestPrefix, bestLength := -1, 0
	for _, entry := range subpaths {
		prefix, suffix, isPattern := strings.Cut(entry.key, "*")
		if !isPattern && entry.key == subpath {
			target, _ = chooseTarget(entry.value, kind)
			return target
		}
		matches := isPattern && len(subpath) >= len(entry.key) && strings.HasPrefix(subpath, prefix) && strings.HasSuffix(subpath, suffix)
		moreSpecific := len(prefix) > bestPrefix || (len(prefix) == bestPrefix && len(entry.key) > bestLength)
		if matches && moreSpecific {
			bestPrefix, bestLength = len(prefix), len(entry.key)
			pattern, _ := chooseTarget(entry.value, kind)
			target = strings.ReplaceAll(pattern, "*", subpath[len(prefix):len(subpath)-len(suffix)])
		}
	}
	return target
}

// chooseTarget follows conditions and lists of fallbacks. A null is chosen like a string, and gives "".
func chooseTarget(value json.RawMessage, kind loadKind) (target string, chosen bool) {
	if json.Unmarshal(value, &target) == nil {
		return target, true
	}
	var choices []json.RawMessage
	_ = json.Unmarshal(value, &choices) // If it is not a list, it is an object of conditions.
	for _, condition := range members(value) {
		switch condition.key {
		case "node", "module-sync", "default", string(kind):
			choices = append(choices, condition.value)
		}
	}
	for _, choice := range choices {
		if target, chosen = chooseTarget(choice, kind); chosen {
			break
		}
	}
	return target, chosen
}
