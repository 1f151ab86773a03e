package patch

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

// errNotInThisRelease is for a fix of a file that some releases of Subscriptions do not have.
var errNotInThisRelease = errors.New("not in this release")

// locate returns the rows that concern this release, in the order of the table.
func locate(pkg *source.Package) (rows []*attempt) {
	walk := pkg.Walk(usualFiles())
	for _, file := range usualFiles() {
		pkg.ParseAhead(file)
	}
	for _, f := range fixes {
		if function, err := findFunction(pkg, walk, f); !errors.Is(err, errNotInThisRelease) {
			rows = append(rows, &attempt{fix: f, function: function, notFound: err})
		}
	}
	return rows
}

// findFunction finds the function that a fix concerns, among the files that the package's entry leads to.
// It looks in the fix's usual file first, and then wherever else the function may have moved.
func findFunction(pkg *source.Package, walk *source.Walk, f *fix) (source.Declaration, error) {
	usual, usualErr := declarationIn(pkg, f.file, f)
	if usualErr == nil && walk.Reaches(f.file) {
		if entry := pkg.Entry(); entry != "" && entry != usual.File && hasOwnCopy(pkg, entry, f) {
			return source.Declaration{}, leftOut(NotReached, fmt.Errorf("%s: the package's entry, %s, has its own %s", f.file, entry, f.export))
		}
		return usual, nil
	}
	for file := range walk.Files {
		if file == f.file || !mayHaveMovedTo(f, file) {
			continue
		}
		if _, err := pkg.Declaration(file, f.export); err == nil {
			return declarationIn(pkg, file, f)
		}
	}

	if name := newNameOfParser(pkg, f); name != "" && errors.Is(usualErr, source.ErrNotExported) && walk.Reaches(f.file) {
		renamed := *f
		renamed.export = name
		return declarationIn(pkg, f.file, &renamed)
	}

	usualFileIsGone := !pkg.Exists(f.file)
	switch {
	case usualErr == nil:
		return source.Declaration{}, leftOut(NotReached, fmt.Errorf("%s: the package's entry does not lead to this file", f.file))
	case usualFileIsGone && f.optional:
		return source.Declaration{}, errNotInThisRelease
	case errors.Is(usualErr, source.ErrNotExported):
		return source.Declaration{}, leftOut(NotFound, fmt.Errorf("%s: neither this file nor any other exports %s", f.file, f.export))
	case usualFileIsGone && !walk.Reaches(f.file):
		return source.Declaration{}, leftOut(NotFound, fmt.Errorf("%w, and no other file exports %s", usualErr, f.export))
	}
	return source.Declaration{}, leftOut(CannotRun, fmt.Errorf("the package cannot be loaded: %w", usualErr))
}

// newNameOfParser returns the one generator that a parser's provider imports from the parser's usual file, or "".
// That is only a guess at where the wrapper belongs, which the probes and the provider's path then judge.
func newNameOfParser(pkg *source.Package, f *fix) string {
	at := slices.IndexFunc(paths, func(row *fix) bool { return slices.Contains(row.needs, f.id) })
	if at < 0 || !slices.Contains(everyParser, f.id) {
		return ""
	}
	provider, providerErr := pkg.Outline(paths[at].file)
	parsers, parsersErr := pkg.Outline(f.file)
	if providerErr != nil || parsersErr != nil {
		return ""
	}
	var generators []string
	for specifier, names := range provider.ImportedNames {
		if file, _ := pkg.Resolve(paths[at].file, specifier); file != f.file {
			continue
		}
		for _, name := range names {
			hasOwnRow := slices.ContainsFunc(fixes, func(row *fix) bool { return row.export == name })
			if export := parsers.Exports[name]; !hasOwnRow && export.From == "" && parsers.Declared[export.Name] == source.Generator {
				generators = append(generators, name)
			}
		}
	}
	if len(generators) != 1 {
		return ""
	}
	return generators[0]
}

// hasOwnCopy reports whether a file declares a function of the fix's name, as a bundle of lib/ does.
func hasOwnCopy(pkg *source.Package, file string, f *fix) bool {
	outline, err := pkg.Outline(file)
	return err == nil && f.export != providerExport && outline.Declared[f.export] >= source.Function
}

// declarationIn follows the fix's export from one file, through renames and re-exports.
func declarationIn(pkg *source.Package, file string, f *fix) (source.Declaration, error) {
	found, err := pkg.Declaration(file, f.export)
	// A provider may offer its function only in a default export, where it can be tested but not wrapped.
	if f.export == providerExport && errors.Is(err, source.ErrNotExported) {
		_, err = pkg.Declaration(file, "default")
		return source.Declaration{File: file, Export: f.export}, err
	}
	// A path is followed from the provider's own file.
	if f.isPath() {
		found = source.Declaration{File: file, Export: f.export}
	}
	return found, err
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
