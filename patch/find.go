package patch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/sandbox"
)

// A declaration is where an exported function is declared, which is the only place where it can be wrapped.
type declaration struct {
	File string
	// Local is the function's name inside the file, and Export the name under which the file exports it.
	Local, Export string
	// Assignable is false for a constant, which a block cannot replace.
	Assignable bool
	// Copies are expressions, such as parsers["chat"], for the other places where the file has put the function.
	Copies []string
}

// A tableEntry is one property of an exported object.
type tableEntry struct{ ExportName, Key string }

// nameCopies returns an expression for each entry whose object has a name in the file. A default export has none.
func nameCopies(program *sandbox.Program, file string, entries []tableEntry) (expressions []string) {
	for _, entry := range entries {
		table, err := program.Declaration(file, entry.ExportName)
		if err == nil && table.File == file && table.Kind != "default" {
			key, _ := json.Marshal(entry.Key) // A string always encodes.
			expressions = append(expressions, fmt.Sprintf("%s[%s]", table.Local, key))
		}
	}
	return expressions
}

// errNotInThisRelease is for a fix of a file that some releases of Subscriptions do not have.
var errNotInThisRelease = errors.New("not in this release")

// findFunction finds the function that a fix concerns, among the files that the package's entry leads to.
// It looks in the fix's usual file first, and then wherever else the function may have moved.
func findFunction(program *sandbox.Program, walk *importWalk, f *fix) (declaration, error) {
	usual, usualErr := declarationIn(program, f.file, f)
	if usualErr == nil && walk.reaches(f.file) {
		if entry := walk.found[0]; entry != usual.File && hasOwnCopy(walk.read, entry, f) {
			return declaration{}, leftOut(NotReached, fmt.Errorf("%s: the package's entry, %s, has its own %s", f.file, entry, f.export))
		}
		return usual, nil
	}
	for file := range walk.files {
		source, _ := walk.read(file)
		if file == f.file || !mayHaveMovedTo(f, file) || !bytes.Contains(source, []byte(f.export)) {
			continue
		}
		if moved, err := declarationIn(program, file, f); err == nil {
			return moved, nil
		}
	}

	usualFileIsGone := !exists(walk.read, f.file)
	switch {
	case usualErr == nil:
		return declaration{}, leftOut(NotReached, fmt.Errorf("%s: the package's entry does not lead to this file", f.file))
	case usualFileIsGone && f.optional:
		return declaration{}, errNotInThisRelease
	case errors.Is(usualErr, sandbox.ErrNotExported), usualFileIsGone && !walk.reaches(f.file):
		return declaration{}, leftOut(NotFound, fmt.Errorf("%s: neither this file nor any other exports %s", f.file, f.export))
	}
	return declaration{}, leftOut(CannotRun, fmt.Errorf("%w: %w", errUnloadable, usualErr))
}

// hasOwnCopy reports whether a file declares a function of the fix's name, as a bundle of lib/ does.
func hasOwnCopy(read Reader, file string, f *fix) bool {
	source, _ := read(file)
	declares := func(keyword string) bool { return bytes.Contains(source, []byte(keyword+" "+f.export+"(")) }
	return f.export != providerExport && (declares("function") || declares("function*"))
}

// declarationIn follows the fix's export from one file, through renames and re-exports.
func declarationIn(program *sandbox.Program, file string, f *fix) (declaration, error) {
	found, err := program.Declaration(file, f.export)
	if f.isPath() {
		// A path is followed from the provider's own file, which may offer its function only in a default export.
		if errors.Is(err, sandbox.ErrNotExported) {
			_, err = program.Declaration(file, "default")
		}
		return declaration{File: file, Export: f.export}, err
	}
	assignable := found.Kind == "function" || found.Kind == "let" || found.Kind == "var"
	return declaration{File: found.File, Local: found.Local, Export: found.Export, Assignable: assignable}, err
}

// mayHaveMovedTo tells the providers apart, which all name their function alike: only a path that
// has "kimi" or "moonshot" in it can be the new place of lib/vendors/kimi.js.
func mayHaveMovedTo(f *fix, file string) bool {
	provider := strings.TrimSuffix(path.Base(f.file), ".js")
	namesProvider := func(name string) bool { return strings.Contains(file, name) }
	return f.export != providerExport || namesProvider(provider) || slices.ContainsFunc(makerNames[provider], namesProvider)
}

// makerNames are what a provider's file is called if it is named after the company and not the model.
var makerNames = map[string][]string{"kimi": {"moonshot"}, "glm": {"zhipu", "zai"}, "claude": {"anthropic"}}
