package sandbox

import (
	"errors"
	"fmt"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
)

const scopeName = "%scope"

// outermostCall is the JavaScript frame in which a task runs.
var outermostCall = sync.OnceValue(func() *goja.Program {
	return goja.MustCompile("task", "(work) => work()", true)
})

// A unit is a piece of a file that is compiled when a sandbox first needs it, once for all sandboxes. It compiles to
//
//	function (scope) { with (scope) return function () { "use strict"; ... } }
//
// so that any name that the piece does not declare is looked up in its module's scope, and then among the globals.
type unit struct {
	code *script
	// function returns the inner function.
	function func() *ast.FunctionLiteral

	once    sync.Once
	program *goja.Program
	// awaits is set if the piece has an await outside any function. The inner function is async then.
	awaits bool
	err    error
}

// bodyUnit runs the statements of an ES module.
func bodyUnit(code *script, statements []ast.Statement) *unit {
	return &unit{code: code, function: func() *ast.FunctionLiteral { return strictFunction(statements...) }}
}

// valueUnit returns the value of a declaration, by way of `{name: value}["name"]`, which gives a function its name.
func valueUnit(code *script, name *ast.Identifier, value ast.Expression) *unit {
	return &unit{code: code, function: func() *ast.FunctionLiteral {
		key := &ast.StringLiteral{Idx: name.Idx, Value: name.Name}
		named := &ast.ObjectLiteral{LeftBrace: name.Idx, Value: []ast.Property{&ast.PropertyKeyed{Key: key, Kind: ast.PropertyKindValue, Value: value}}}
		return strictFunction(returning(&ast.BracketExpression{Left: named, Member: key}))
	}}
}

// snippetUnit runs the code given to Append or Evaluate. What that declares is its own.
func snippetUnit(code *script) *unit {
	return &unit{code: code, function: func() *ast.FunctionLiteral {
		function := strictFunction(code.function.Body.List...)
		function.DeclarationList = code.function.DeclarationList
		return function
	}}
}

// commonJSUnit is the function in which Node wraps a CommonJS file.
func commonJSUnit(code *script) *unit {
	return &unit{code: code, function: func() *ast.FunctionLiteral {
		function := functionOf(parameters("exports", "require", "module", "__filename", "__dirname"), code.function.Body.List...)
		function.DeclarationList = code.function.DeclarationList
		return function
	}}
}

func (u *unit) compile() error {
	u.once.Do(func() {
		if u.err != nil {
			return
		}
		inner := u.function()
		u.awaits = rewrite(inner.Body)
		inner.Async = u.awaits
		outer := functionOf(parameters(scopeName), &ast.WithStatement{With: 1, Object: identifier(1, scopeName), Body: returning(inner)})
		tree := &ast.Program{File: u.code.file, Body: []ast.Statement{&ast.ExpressionStatement{Expression: outer}}}
		u.program, u.err = goja.CompileAST(tree, false)
		if mistake, ok := errors.AsType[*goja.CompilerSyntaxError](u.err); ok {
			u.err = cannotCompile(u.code.at.file, u.code.file.Position(mistake.Offset).Line, mistake.Message)
		} else if u.err != nil {
			u.err = fmt.Errorf("%s: %w", u.code.at.file, u.err)
		}
	})
	return u.err
}

// instantiate returns the unit's inner function, bound to a module's scope.
func (m *module) instantiate(u *unit) goja.Value {
	s := m.sandbox
	s.throwIf(u.compile())
	return s.call(must(s.vm.RunProgram(u.program)), m.scopeObject())
}

// runUnit calls the unit's inner function in a module's scope.
func (m *module) runUnit(u *unit) goja.Value {
	return m.sandbox.call(m.instantiate(u))
}
