package source

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"github.com/tdewolff/parse/v2/js"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// everyExport stands in a list of exports for all that the file has, as it does in `import * as`.
const everyExport = "*"

// An Excerpt is all the code that can run when some exports of a package are called.
type Excerpt struct {
	// Parts has the files with those exports, and every JavaScript file that they lead to.
	Parts map[string]*Part
	// Resolution is what package.json says about where imports lead.
	Resolution string
}

// A Part is one file of an excerpt. It has no hashes and no code if the file cannot be read or parsed.
type Part struct {
	// Used are the exports that are called or imported. Only a file that IsCalled can get a patch block.
	Used               []string
	IsCalled           bool
	TextHash, CodeHash string

	code []byte
}

// Code is the file without its comments, and without the exported functions that nothing names.
func (part *Part) Code() []byte { return part.code }

// Excerpt takes the exports that are to be called, by their files.
func (p *Package) Excerpt(called map[string][]string) *Excerpt {
	e := &Excerpt{Parts: map[string]*Part{}, Resolution: p.manifest.resolution()}
	var files []string
	use := func(file string, exports ...string) {
		if e.Parts[file] == nil {
			e.Parts[file], files = &Part{}, append(files, file)
			p.ParseAhead(file)
		}
		e.Parts[file].Used = append(e.Parts[file].Used, exports...)
	}
	for file, exports := range called {
		use(file, exports...)
		e.Parts[file].IsCalled = true
	}
	for next := 0; next < len(files); next++ {
		outline, err := p.Outline(files[next])
		if err != nil {
			continue
		}
		for _, specifier := range outline.Imports {
			if file, inside := p.Resolve(files[next], specifier); inside && disk.HasScriptExtension(file) {
				use(file, outline.ImportedNames[specifier]...)
				if slices.Contains(outline.loadedByCall, specifier) {
					use(file, everyExport)
				}
			}
		}
	}

	var printing sync.WaitGroup
	for file, part := range e.Parts {
		printing.Go(func() {
			if outline, err := p.Outline(file); err == nil {
				part.code = outline.code(part)
				part.TextHash, part.CodeHash = outline.TextHash, disk.Hash(part.code)
			}
		})
	}
	printing.Wait()
	return e
}

// Has reports whether the package has the very code of an excerpt, which may be of another release.
func (p *Package) Has(e *Excerpt) bool {
	for file, part := range e.Parts {
		text, err := p.Text(file)
		if err != nil {
			return false
		}
		if disk.Hash(text) == part.TextHash {
			continue
		}
		if outline, err := newOutline(text); err != nil || disk.Hash(outline.code(part)) != part.CodeHash {
			return false
		}
	}
	return p.manifest.resolution() == e.Resolution
}

// code prints the file as a part of an excerpt.
func (o *Outline) code(part *Part) []byte {
	used := slices.Clone(part.Used)
	for export, binding := range o.Exports {
		if export != binding.Name {
			used = append(used, binding.Name)
		}
	}
	usesEval := slices.ContainsFunc(o.tree.Undeclared, func(variable *js.Var) bool { return string(variable.Data) == "eval" })
	mayUseAny := usesEval || slices.Contains(used, everyExport)

	var kept js.AST
	code := bytes.NewBufferString("export {};") // It stays a module, whatever is left out.
	for _, statement := range o.tree.List {
		name := exportedFunction(statement)
		// Its declaration counts as one use.
		if name == nil || name.Uses > 1 || mayUseAny || slices.Contains(used, string(name.Data)) {
			kept.List = append(kept.List, statement)
		} else if part.IsCalled {
			fmt.Fprintf(code, "var %s;", name.Data) // The name may hide a global from the patch block.
		}
	}
	kept.JS(code)
	return code.Bytes()
}

// exportedFunction returns the name of the function that a statement declares and exports, or nil.
func exportedFunction(statement js.IStmt) *js.Var {
	if export, isExport := statement.(*js.ExportStmt); isExport {
		if function, isFunction := export.Decl.(*js.FuncDecl); isFunction {
			return function.Name
		}
	}
	return nil
}
