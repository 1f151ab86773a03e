package source

import (
	"path"
	"slices"
	"strings"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// A Walk finds the files that the package's entry leads to, nearest first. It reads no more than its questions
// need, because a remembered verdict is checked against every file that was read.
type Walk struct {
	pkg *Package
	// sought are the files that an import with a computed name is matched against.
	sought []string
	// found are the files met so far. The imports of the first `followed` of them are among them.
	found    []string
	followed int
}

// Walk starts at the package's entry. A copy of lib/ alone has none, and starts at the sought files.
func (p *Package) Walk(sought []string) *Walk {
	if entry := p.Entry(); entry != "" {
		return &Walk{pkg: p, sought: sought, found: []string{entry}}
	}
	return &Walk{pkg: p, sought: sought, found: slices.Clone(sought)}
}

// Entry returns the file that Node loads for the package's name, or "" if there is none.
func (p *Package) Entry() string {
	exported, _ := p.Resolve("package.json", p.manifest.Name)
	main := p.manifest.Main
	for _, file := range []string{exported, main, main + ".js", path.Join(main, "index.js"), "index.js"} {
		if file = path.Clean(file); isJavaScript(file) && p.Exists(file) {
			return file
		}
	}
	return ""
}

func isJavaScript(file string) bool {
	return disk.HasScriptExtension(file) && !strings.HasPrefix(path.Base(file), ".")
}

// Files yields every file that the entry leads to.
func (w *Walk) Files(yield func(string) bool) {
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

// Reaches reports whether the entry leads to a file.
func (w *Walk) Reaches(file string) bool {
	for found := range w.Files {
		if found == file {
			return true
		}
	}
	return false
}

func (w *Walk) follow(importer string) {
	add := func(file string) {
		if isJavaScript(file) && !slices.Contains(w.found, file) {
			w.found = append(w.found, file)
		}
	}
	outline, err := w.pkg.Outline(importer)
	if err != nil {
		// What a file that does not parse imports cannot be known, so it may lead to any of them.
		if w.pkg.Exists(importer) {
			for _, file := range w.sought {
				add(file)
			}
		}
		return
	}
	for _, specifier := range outline.Imports {
		if file, inside := w.pkg.Resolve(importer, specifier); inside {
			add(file)
		}
	}
	// In import(`./vendors/${id}.js`), or import(paths[id]), any relative path of the file may be the start of the name.
	for _, relative := range outline.PathStarts {
		start := path.Join(path.Dir(importer), relative)
		add(start)
		for _, file := range w.sought {
			if strings.HasPrefix(file, start) {
				add(file)
			}
		}
	}
}
