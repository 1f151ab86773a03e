package sandbox

import (
	"embed"
	"io/fs"
	"sync"
)

//go:embed node
var builtinFiles embed.FS

// A Reader returns the file at a slash-separated path inside the package. For a file that is not there, its
// error wraps fs.ErrNotExist.
type Reader func(relative string) ([]byte, error)

// A Program is a package and a driver, parsed once for any number of sandboxes. It is safe for concurrent use.
type Program struct {
	resolver *resolver
	driver   fs.FS
	sources  memo[address, *source]
	// fileErrors has the fault in each file's own imports, and graphErrors the first in all that a file leads to.
	fileErrors, graphErrors memo[*source, error]
	// snippets has the code that was given to Append and Evaluate, by its text.
	snippets memo[string, *unit]
}

// builtinSources is shared by all programs, since Node's own modules do not depend on the package.
var builtinSources memo[address, *source]

// Compile parses the driver, the named files and all that they import. Any other file is parsed when it is first
// needed, so read must stay usable, from any goroutine, for as long as the Program is used.
//
// Only a fault in the driver is an error here. A fault in the package fails the loads that reach it.
func Compile(read Reader, driver fs.FS, files []string) (*Program, error) {
	p := &Program{resolver: &resolver{read: read}, driver: driver}
	roots := []address{driverEntry}
	for _, file := range files {
		roots = append(roots, packageAddress(file))
	}
	p.parseAhead(roots)
	if err := p.checkGraph(p.source(driverEntry)); err != nil {
		return nil, err
	}
	return p, nil
}

// parseAhead parses the roots and their static imports on all cores.
func (p *Program) parseAhead(roots []address) {
	var group sync.WaitGroup
	var seen sync.Map
	var visit func(address)
	visit = func(at address) {
		if _, again := seen.LoadOrStore(at, true); again || !at.isFile() {
			return
		}
		group.Go(func() {
			for _, request := range p.source(at).requests {
				if request.err == nil {
					visit(request.target)
				}
			}
		})
	}
	for _, root := range roots {
		visit(root)
	}
	group.Wait()
}

// source returns the parsed file at an address. If the file is missing or invalid, the source has the error.
func (p *Program) source(at address) *source {
	if at.origin == inNode {
		return builtinSources.get(at, p.readSource)
	}
	return p.sources.get(at, p.readSource)
}

func (p *Program) readFile(at address) ([]byte, error) {
	switch at.origin {
	case inNode:
		return builtinFiles.ReadFile("node/" + at.file)
	case inDriver:
		return fs.ReadFile(p.driver, at.file)
	}
	if _, inside := insidePackage(packageRoot + at.file); !inside {
		return nil, fs.ErrNotExist
	}
	return p.resolver.read(at.file)
}

// A memo computes the value for each key once, however many goroutines ask for it. Its zero value is ready for use.
type memo[K comparable, V any] struct {
	values sync.Map
}

func (m *memo[K, V]) get(key K, compute func(K) V) V {
	value, known := m.values.Load(key)
	if !known {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(func() V { return compute(key) }))
	}
	return value.(func() V)()
}
