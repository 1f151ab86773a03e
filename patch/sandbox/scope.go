package sandbox

import (
	"slices"

	"github.com/dop251/goja"
)

// A cell is the storage of one top-level name in one sandbox. Importers share it, which makes bindings live.
type cell struct {
	owner *module
	// declared is nil if the name is not declared by an ES module.
	declared *declaration
	// value is nil until the name is initialised or, if it has compute, first read.
	value   goja.Value
	compute func() goja.Value
}

func (c *cell) checkReached(name string) {
	if c.declared != nil && c.declared.position > c.owner.reached {
		c.throwUninitialised(name)
	}
}

func (c *cell) throwUninitialised(name string) {
	c.owner.sandbox.throwIf(&nodeError{class: "ReferenceError", message: "Cannot access '" + name + "' before initialization"})
}

func (c *cell) get(name string) goja.Value {
	if c.value == nil {
		c.checkReached(name)
		if c.compute == nil {
			c.throwUninitialised(name)
		}
		c.value = c.compute()
	}
	return c.value
}

// A scope is the top-level names of a module, as the object of a `with` statement. A name gets its cell on first use.
type scope struct{ *module }

func (m *module) scopeObject() *goja.Object {
	if m.scope == nil {
		m.scope = m.sandbox.vm.NewDynamicObject(scope{m})
		_ = m.scope.SetPrototype(nil) // A dynamic object takes any prototype.
	}
	return m.scope
}

// cell returns the cell that a name in the module's code refers to, or nil if the name is not the module's.
func (m *module) cell(name string) *cell {
	found, known := m.cells[name]
	if !known {
		found = m.newCell(name)
		if m.cells == nil {
			m.cells = map[string]*cell{}
		}
		m.cells[name] = found
	}
	return found
}

func (m *module) newCell(name string) *cell {
	s := m.sandbox
	if from, isImport := m.imports[name]; isImport {
		return s.exportCell(from.target, from.export)
	}
	created := &cell{owner: m, declared: m.declarations[name]}
	switch {
	case created.declared != nil && created.declared.deferred != nil:
		created.compute = func() goja.Value { return m.runUnit(created.declared.deferred) }
	case created.declared != nil && created.declared.kind == "var":
		created.value = goja.Undefined()
	case created.declared != nil:
	case name == metaName:
		created.compute = func() goja.Value {
			return s.callBuiltin("internal/modules.js", "importMeta", m.url(), packageRoot+m.file)
		}
	case name == importName:
		created.compute = func() goja.Value { return s.callBuiltin("internal/modules.js", "dynamicImport", m.startImport) }
	case name == asyncGeneratorName:
		created.compute = func() goja.Value { return s.builtin("internal/generators.js", "asyncGenerator") }
	default:
		return nil
	}
	return created
}

func (sc scope) Has(name string) bool {
	return sc.cell(name) != nil || name == reachedName
}

func (sc scope) Get(name string) goja.Value {
	if found := sc.cell(name); found != nil {
		return found.get(name)
	}
	return nil
}

func (sc scope) Set(name string, value goja.Value) bool {
	if name == reachedName {
		sc.reached = int(value.ToInteger())
		return true
	}
	target, declared := sc.cell(name), sc.declarations[name]
	isImport := declared == nil
	if !isImport {
		target.checkReached(name)
	}
	// The first assignment to a constant is what is left of its declaration.
	if isImport || (declared.kind == "const" && (target.value != nil || target.compute != nil)) {
		panic(sc.sandbox.vm.NewTypeError("Assignment to constant variable."))
	}
	target.value = value
	return true
}

func (scope) Delete(string) bool { return false }
func (scope) Keys() []string     { return nil }

// exportCell returns the cell behind an export, or nil if the module has no such export.
func (s *Sandbox) exportCell(at address, export string) *cell {
	found, err := s.program.findExport(at, export, nil)
	switch {
	case err != nil:
		return nil
	case found.export == namespaceExport:
		return &cell{value: s.namespace(found.at)}
	case s.program.isDeclared(found):
		return s.module(found.at).cell(found.local)
	default:
		return &cell{compute: func() goja.Value { return s.opaqueExport(found.at, found.export) }}
	}
}

// A namespace is the object that `import * as` gives.
type namespace struct {
	sandbox *Sandbox
	at      address
	cells   map[string]*cell
}

func (s *Sandbox) namespace(at address) *goja.Object {
	if s.namespaces[at] == nil {
		s.namespaces[at] = s.vm.NewDynamicObject(&namespace{s, at, map[string]*cell{}})
		_ = s.namespaces[at].SetPrototype(nil)
	}
	return s.namespaces[at]
}

func (n *namespace) cell(name string) *cell {
	found, known := n.cells[name]
	if !known && n.mayHave(name) {
		found = n.sandbox.exportCell(n.at, name)
		n.cells[name] = found
	}
	return found
}

// mayHave rules out the names that a module seems to export only because its exports are not known.
func (n *namespace) mayHave(name string) bool {
	if name == namespaceExport {
		return false
	}
	if n.at.isFile() && n.sandbox.program.source(n.at).format != esModule {
		return slices.Contains(n.Keys(), name)
	}
	// Promises, JSON.stringify and bundlers look for these on any object.
	if name == "then" || name == "toJSON" || name == "__esModule" {
		found, err := n.sandbox.program.findExport(n.at, name, nil)
		return err == nil && found.local != ""
	}
	return true
}

func (n *namespace) Get(name string) goja.Value {
	if found := n.cell(name); found != nil {
		return found.get(name)
	}
	return nil
}

func (n *namespace) Keys() []string {
	if n.at.origin == outside || n.at.origin == inHost {
		return nil
	}
	file := n.sandbox.module(n.at)
	if file.format == esModule {
		return n.sandbox.program.exportNames(file.source)
	}
	names := []string{"default"}
	if exports, isObject := file.moduleExports().(*goja.Object); isObject && file.format == commonJS {
		names = append(names, exports.Keys()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (n *namespace) Has(name string) bool      { return n.cell(name) != nil }
func (*namespace) Set(string, goja.Value) bool { return false }
func (n *namespace) Delete(name string) bool   { return !n.Has(name) }
