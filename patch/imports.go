package patch

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/sandbox"
)

// An importWalk finds the files that the package's entry leads to, nearest first. It reads no more
// than its questions need, because a remembered verdict is checked against every file that was read.
type importWalk struct {
	read Reader
	// sought are the files that an import with a computed name is matched against.
	sought []string
	// found are the files met so far. The imports of the first `followed` of them are among them.
	found    []string
	followed int
}

// newImportWalk starts at the package's entry. A copy of lib/ alone has none, and starts at the sought files.
func newImportWalk(read Reader, sought []string) *importWalk {
	walk := &importWalk{read: read, sought: sought, found: slices.Clone(sought)}
	if entry := entryOf(read); entry != "" {
		walk.found = []string{entry}
	}
	return walk
}

// entryOf returns the file that Node loads for the package's name, or "" if there is none.
func entryOf(read Reader) string {
	var manifest struct {
		Name, Main string
		Exports    any
	}
	source, err := read("package.json")
	if err != nil || disk.ParseJSON(source, &manifest) != nil {
		return ""
	}
	candidates := []string{manifest.Main, manifest.Main + ".js", path.Join(manifest.Main, "index.js"), "index.js"}
	if manifest.Exports != nil {
		exported, _ := sandbox.Resolve(read, "package.json", manifest.Name)
		candidates = slices.Insert(candidates, 0, exported)
	}
	for _, file := range candidates {
		if file = path.Clean(file); isJavaScript(file) && exists(read, file) {
			return file
		}
	}
	return ""
}

func isJavaScript(file string) bool {
	return disk.HasScriptExtension(file) && !strings.HasPrefix(path.Base(file), ".")
}

func exists(read Reader, file string) bool {
	_, err := read(file)
	return err == nil
}

// files yields every file that the entry leads to.
func (w *importWalk) files(yield func(string) bool) {
	for next := 0; ; next++ {
		for next == len(w.found) && w.followed < len(w.found) {
			w.follow(w.found[w.followed])
			w.followed++
		}
		if next == len(w.found) || !yield(w.found[next]) {
			return
		}
	}
}

func (w *importWalk) reaches(file string) bool {
	for found := range w.files {
		if found == file {
			return true
		}
	}
	return false
}

func (w *importWalk) follow(importer string) {
	add := func(file string) {
		if isJavaScript(file) && !slices.Contains(w.found, file) {
			w.found = append(w.found, file)
		}
	}
	source, _ := w.read(importer) // A file that cannot be read leads nowhere.
	specifiers, computesOne := importsIn(source)
	for _, specifier := range specifiers {
		if file, inside := sandbox.Resolve(w.read, importer, specifier); inside {
			add(file)
		}
	}
	if !computesOne {
		return
	}
	// In import(`./vendors/${id}.js`), or import(paths[id]), any relative path of the file may be the start of the name.
	for _, match := range relativePath().FindAllSubmatch(source, -1) {
		start := path.Join(path.Dir(importer), string(match[1]))
		add(start)
		for _, file := range w.sought {
			if strings.HasPrefix(file, start) {
				add(file)
			}
		}
	}
}

var (
	// afterKeyword matches what follows `import`, `from` or `require` when that names a module.
	afterKeyword = lazyRegexp("^\\s*(?:\\(\\s*)?[\"'`]([^\"'`$\\n]+)[\"'`](\\s*\\+)?")
	relativePath = lazyRegexp("[\"'`](\\.\\.?/[\\w./-]*)")
)

// lazyRegexp keeps the compiling out of the runs that remember their verdict.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// importsIn lists the modules that source names, and says whether it computes a module's name. It scans
// for keywords, since parsing the whole package would take longer than all the probes.
func importsIn(source []byte) (specifiers []string, computesOne bool) {
	const longestSpecifier = 256
	for _, keyword := range []string{"import", "from", "require"} {
		for _, rest, found := bytes.Cut(source, []byte(keyword)); found; _, rest, found = bytes.Cut(rest, []byte(keyword)) {
			match := afterKeyword().FindSubmatch(rest[:min(len(rest), longestSpecifier)])
			if isWholeName := match != nil && match[2] == nil; isWholeName {
				specifiers = append(specifiers, string(match[1]))
			} else if keyword == "import" && bytes.HasPrefix(rest, []byte("(")) {
				computesOne = true
			}
		}
	}
	return specifiers, computesOne
}
