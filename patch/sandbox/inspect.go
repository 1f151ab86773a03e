package sandbox

import (
	"errors"
	"fmt"
)

// ErrNotExported means that a file has no such export, or none that an ES module of the package declares.
var ErrNotExported = errors.New("no such export")

// A Declaration says where and how an export is declared.
type Declaration struct {
	File string
	// Export is the name under which File exports it.
	Export string
	// Local is the name inside File. It is "default" for a default export that has no name.
	Local string
	// Kind is "function", "var", "let", "const" or "class", or "default" for a default export that has no name.
	Kind string
}

// Declaration follows an export of a file through re-exports and renamings to the ES module that declares it. Its
// error is ErrNotExported, or that of a file on the way, such as fs.ErrNotExist or ErrSyntax.
func (p *Program) Declaration(file, export string) (Declaration, error) {
	found, err := p.findExport(packageAddress(file), export, nil)
	if err == nil && (!p.isDeclared(found) || found.local == "") {
		err = ErrNotExported
	}
	if errors.Is(err, ErrNotExported) {
		return Declaration{}, fmt.Errorf("%s: %s: %w", file, export, err)
	} else if err != nil {
		return Declaration{}, err
	}
	kind := p.source(found.at).declarations[found.local].kind
	if found.local == "default" {
		kind = "default"
	}
	return Declaration{File: found.at.file, Export: found.export, Local: found.local, Kind: kind}, nil
}
