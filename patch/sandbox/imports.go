package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/dop251/goja"
)

// importAt evaluates the module at an address. It then calls the JavaScript function loaded with the namespace,
// or failed with what was thrown and its explanation.
func (s *Sandbox) importAt(at address, loaded, failed goja.Value) {
	if !at.isFile() {
		s.call(loaded, s.namespace(at))
		return
	}
	s.module(at).evaluate(func(f *failure) {
		if f != nil {
			s.call(failed, f.thrown, f.explanation)
		} else {
			s.call(loaded, s.namespace(at))
		}
	})
}

// startImport is import() in this module.
func (m *module) startImport(specifier string, asJSON bool, loaded, failed goja.Value) {
	s := m.sandbox
	from := &request{specifier: specifier, asJSON: asJSON}
	from.target, from.err = s.program.resolver.resolve(m.address, specifier, byImport)
	s.throwIf(s.program.checkRequest(m.address, from))
	s.importAt(from.target, loaded, failed)
}

// evaluateNow evaluates a module for a caller that cannot wait.
func (m *module) evaluateNow() {
	ended := false
	var failed *failure
	m.evaluate(func(f *failure) { ended, failed = true, f })
	if !ended {
		m.sandbox.throwIf(&nodeError{"Error", "ERR_REQUIRE_ASYNC_MODULE", m.file + " awaits at its top level, so it cannot be required"})
	}
	if failed != nil {
		panic(failed.thrown)
	}
}

// resolveFrom resolves a specifier for the file at an absolute path in the sandbox.
func (s *Sandbox) resolveFrom(importer, specifier string, kind loadKind) address {
	if strings.HasSuffix(importer, "/") {
		importer += "index.js"
	}
	file, inside := insidePackage(importer)
	if !inside {
		if builtin, ok := builtinAddress(packageAddress("."), specifier); ok {
			return builtin
		}
		return address{origin: outside, file: specifier}
	}
	target, err := s.program.resolver.resolve(packageAddress(file), specifier, kind)
	s.throwIf(err)
	if kind == byRequire && target.isFile() {
		if errors.Is(s.program.source(target).err, fs.ErrNotExist) {
			s.throwIf(&nodeError{"Error", "MODULE_NOT_FOUND", fmt.Sprintf("Cannot find module '%s' from %s", specifier, file)})
		}
	}
	return target
}

// locate is import.meta.resolve and require.resolve. It returns a URL.
func (s *Sandbox) locate(importer, specifier string, kind loadKind) string {
	switch target := s.resolveFrom(importer, specifier, kind); {
	case target.origin == inPackage:
		return target.url()
	case target.origin == inNode || strings.HasPrefix(specifier, "node:"):
		return "node:" + strings.TrimPrefix(specifier, "node:")
	default:
		return "file:///node_modules/" + specifier
	}
}

func (s *Sandbox) require(importer, specifier string) goja.Value {
	target := s.resolveFrom(importer, specifier, byRequire)
	if !target.isFile() {
		return s.opaqueExport(target, "default")
	}
	m := s.module(target)
	m.evaluateNow()
	if m.format == esModule {
		return s.namespace(target)
	}
	return m.moduleExports()
}

// runCommonJS evaluates a CommonJS or JSON file.
func (m *module) runCommonJS() {
	s := m.sandbox
	filename := packageRoot + m.file
	m.record = s.callBuiltin("internal/modules.js", "moduleRecord", filename, path.Dir(filename)).ToObject(s.vm)
	if m.format == jsonFile {
		s.callBuiltin("internal/modules.js", "runJSON", m.record, m.json)
	} else {
		s.callBuiltin("internal/modules.js", "runCommonJS", m.record, m.instantiate(m.body))
	}
}

func (m *module) moduleExports() goja.Value {
	if m.record == nil {
		return goja.Undefined()
	}
	return m.record.Get("exports")
}

// opaqueExport returns an export of any module but an ES module of the package or the driver.
func (s *Sandbox) opaqueExport(at address, export string) goja.Value {
	switch at.origin {
	case inHost:
		return s.hostFunction(export)
	case inNode:
		return s.builtin(at.file, export)
	case outside:
		return s.standIn(at.file)
	default:
	}
	exports := s.module(at).moduleExports()
	if export == "default" {
		return exports
	}
	if value := exports.ToObject(s.vm).Get(export); value != nil {
		return value
	}
	return goja.Undefined()
}

// builtin returns an export of a file in node/, which it evaluates on first use. A file with no default export has
// its namespace as one. What a file lacks is treated like a module outside the package.
func (s *Sandbox) builtin(file, export string) goja.Value {
	m := s.module(address{origin: inNode, file: file})
	if m.status != evaluated || m.failure != nil {
		m.evaluateNow()
	}
	if local, ok := m.localExports[export]; ok {
		return m.cell(local).get(local)
	}
	if from, ok := m.reexports[export]; ok {
		return s.exportCell(from.target, from.export).get(export)
	}
	if export == "default" {
		return s.namespace(m.address)
	}
	if local, ok := m.localExports["default"]; ok {
		if value := m.cell(local).get(local).ToObject(s.vm).Get(export); value != nil {
			return value
		}
	}
	return s.standIn(fmt.Sprintf("%s of node:%s", export, strings.TrimSuffix(file, ".js")))
}

func (s *Sandbox) standIn(what string) goja.Value {
	return s.callBuiltin("internal/outside.js", "standIn", what)
}

func (s *Sandbox) callBuiltin(file, export string, arguments ...any) goja.Value {
	return s.call(s.builtin(file, export), arguments...)
}
