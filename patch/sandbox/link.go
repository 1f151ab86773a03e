package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// A binding is where an export really comes from.
type binding struct {
	at address
	// export is the name under which that module exports it, or namespaceExport.
	export string
	// local is the top-level name, if an ES module declares it.
	local string
}

// findExport follows an export through re-exports to its binding. visiting guards against cycles.
func (p *Program) findExport(at address, export string, visiting []binding) (binding, error) {
	asked := binding{at: at, export: export}
	if export == namespaceExport || !at.isFile() {
		return asked, nil
	}
	file := p.source(at)
	switch {
	case file.err != nil:
		return binding{}, file.err
	case slices.Contains(visiting, asked), file.format == jsonFile && export != "default":
		return binding{}, ErrNotExported
	case file.format != esModule:
		return asked, nil
	}

	from, isReexport := file.reexports[export]
	if local, isLocal := file.localExports[export]; isLocal {
		if from, isReexport = file.imports[local]; !isReexport {
			return binding{at, export, local}, nil
		}
	}
	switch {
	case isReexport && from.err != nil:
		return binding{}, from.err
	case isReexport:
		return p.findExport(from.target, from.export, append(visiting, asked))
	case export == "default":
		return binding{}, ErrNotExported
	default:
		return p.findStarExport(file, export, append(visiting, asked))
	}
}

func (p *Program) findStarExport(file *source, export string, visiting []binding) (found binding, err error) {
	err = ErrNotExported
	for _, star := range file.stars {
		if star.err != nil {
			return binding{}, star.err
		}
		switch candidate, problem := p.findExport(star.target, export, visiting); {
		case errors.Is(problem, ErrNotExported):
		case problem != nil:
			return binding{}, problem
		case err != nil || !p.isDeclared(found):
			// A module whose exports are not known counts only if no other has the name.
			found, err = candidate, nil
		case p.isDeclared(candidate) && (candidate.at != found.at || candidate.local != found.local):
			return binding{}, ErrNotExported // The name is ambiguous.
		}
	}
	return found, err
}

func (p *Program) isDeclared(b binding) bool {
	return b.at.isFile() && p.source(b.at).format == esModule
}

// exportNames lists the exports of an ES module in the order of its namespace.
func (p *Program) exportNames(file *source) []string {
	names := map[string]bool{}
	p.walk(file, func(from *source) []*request { return from.stars }, func(from *source) {
		for name := range from.localExports {
			names[name] = true
		}
		for name := range from.reexports {
			names[name] = true
		}
	})
	return slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(name string) bool {
		_, err := p.findExport(file.address, name, nil)
		return err != nil
	})
}

// walk visits a file and, once each, all the files that edges leads to from it.
func (p *Program) walk(root *source, edges func(*source) []*request, visit func(*source)) {
	seen := map[*source]bool{}
	var enter func(*source)
	enter = func(file *source) {
		if seen[file] {
			return
		}
		seen[file] = true
		visit(file)
		for _, edge := range edges(file) {
			if edge.err == nil && edge.target.isFile() {
				enter(p.source(edge.target))
			}
		}
	}
	enter(root)
}

// checkGraph returns the error with which Node would refuse a file before it evaluates any module.
func (p *Program) checkGraph(root *source) error {
	return p.graphErrors.get(root, func(root *source) (err error) {
		p.walk(root, func(file *source) []*request { return file.requests }, func(file *source) {
			if err == nil {
				err = p.fileErrors.get(file, p.checkFile)
			}
		})
		return err
	})
}

func (p *Program) checkFile(file *source) error {
	if file.err != nil {
		return file.err
	}
	for _, from := range file.requests {
		if err := p.checkRequest(file.address, from); err != nil {
			return err
		}
	}
	for _, references := range []map[string]reference{file.imports, file.reexports} {
		for _, name := range slices.Sorted(maps.Keys(references)) {
			from := references[name]
			if _, err := p.findExport(from.target, from.export, nil); errors.Is(err, ErrNotExported) {
				return syntaxError(file.file, from.line, fmt.Sprintf("%s has no export named %s", from.target.file, from.export))
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Program) checkRequest(importer address, from *request) error {
	if from.err != nil || !from.target.isFile() {
		return from.err
	}
	switch target := p.source(from.target); {
	case target.err != nil:
		return target.err
	case target.format == jsonFile && !from.asJSON:
		return &nodeError{"TypeError", "ERR_IMPORT_ATTRIBUTE_MISSING", fmt.Sprintf("%s imports %s without the attribute type: 'json'", importer.file, target.file)}
	case target.format != jsonFile && from.asJSON:
		return &nodeError{"TypeError", "ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE", fmt.Sprintf("%s imports %s as JSON", importer.file, target.file)}
	}
	return nil
}
