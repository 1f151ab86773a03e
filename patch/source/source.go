// Package source reads a package's JavaScript without running it: what each file imports, declares and exports, and
// which files the entry leads to. It goes by the syntax tree, so a comment or a string never counts as code.
package source

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// A Reader returns the file at a slash-separated path inside the package. For a file that is not there, its
// error wraps fs.ErrNotExist. It must be safe for concurrent use.
type Reader func(relative string) ([]byte, error)

// A Package is safe for concurrent use.
type Package struct {
	Read     Reader
	manifest manifest
	known    Outlines
	// outlines maps each file that was asked for to a function that gives its outline.
	outlines sync.Map
}

// Outlines are the outlines of some files, by the hash of their content.
type Outlines map[string]*Outline

// Open reads the package's manifest. A file that is among known, which may be nil, is not parsed again.
func Open(read Reader, known Outlines) *Package {
	p := &Package{Read: read, known: known}
	if data, err := read("package.json"); err == nil {
		_ = disk.ParseJSON(data, &p.manifest) // A field of the wrong type counts as absent, as in Node.
	}
	return p
}

// A FileError is a file that is missing, cannot be read or does not parse. Node cannot load it either.
type FileError struct {
	File string
	Err  error
}

func (e *FileError) Unwrap() error { return e.Err }

func (e *FileError) Error() string {
	if errors.Is(e.Err, fs.ErrNotExist) {
		return e.File + " is missing"
	}
	return fmt.Sprint(e.File, " ", e.Err)
}

// Exists reports whether a file can be read.
func (p *Package) Exists(file string) bool {
	_, err := p.Read(file)
	return err == nil
}

// Text returns a file's code. Its error is a *FileError.
func (p *Package) Text(file string) ([]byte, error) {
	data, err := p.Read(file)
	if err != nil {
		return nil, &FileError{file, fmt.Errorf("cannot be read: %w", err)}
	}
	return disk.TrimBOM(data), nil
}

// Outline parses a file, once. Its error is a *FileError.
func (p *Package) Outline(file string) (*Outline, error) {
	once, _ := p.outlines.LoadOrStore(file, sync.OnceValues(func() (*Outline, error) {
		text, err := p.Text(file)
		if err != nil {
			return nil, err
		}
		hash := disk.Hash(text)
		if known := p.known[hash]; known != nil {
			return known, nil
		}
		outline, err := newOutline(text)
		if err != nil {
			return nil, &FileError{file, err}
		}
		outline.TextHash = hash
		return outline, nil
	}))
	return once.(func() (*Outline, error))()
}

// ParseAhead starts on the outline of a file that is certain to be asked for.
func (p *Package) ParseAhead(file string) {
	go func() { _, _ = p.Outline(file) }()
}

// Outlines returns those that have been asked for.
func (p *Package) Outlines() Outlines {
	all := Outlines{}
	for file := range p.outlines.Range {
		if outline, err := p.Outline(file.(string)); err == nil {
			all[outline.TextHash] = outline
		}
	}
	return all
}

// ErrNotExported means that a file has no such export, or none that a file of the package declares.
var ErrNotExported = errors.New("no such export")

// A Declaration says where and how an export is declared.
type Declaration struct {
	File string
	// Local is the name inside File, and Export the name under which File exports it.
	Local, Export string
	Kind          Kind
}

// IsAssignable is false for a constant, which a patch block cannot replace.
func (d Declaration) IsAssignable() bool { return d.Kind >= Variable }

// Declaration follows an export of a file through re-exports and renamings. Its error is ErrNotExported or a *FileError.
func (p *Package) Declaration(file, export string) (Declaration, error) {
	return p.follow(Declaration{File: file, Export: export}, nil)
}

// follow is given the exports that led to this one, since re-exports may form a cycle.
func (p *Package) follow(at Declaration, along []Declaration) (Declaration, error) {
	outline, err := p.Outline(at.File)
	if err != nil {
		return Declaration{}, err
	}
	var origins []Binding
	switch binding, isNamed := outline.Exports[at.Export]; {
	case slices.Contains(along, at):
	case isNamed && binding.From == "":
		at.Local, at.Kind = binding.Name, outline.Declared[binding.Name]
		return at, nil
	case isNamed:
		origins = append(origins, binding)
	case at.Export != "default":
		for _, from := range outline.ExportsAllOf {
			origins = append(origins, Binding{Name: at.Export, From: from})
		}
	}
	for _, origin := range origins {
		if file, inside := p.Resolve(at.File, origin.From); inside {
			if found, err := p.follow(Declaration{File: file, Export: origin.Name}, append(along, at)); !errors.Is(err, ErrNotExported) {
				return found, err
			}
		}
	}
	return Declaration{}, ErrNotExported
}
