package sandbox

import (
	"fmt"

	"github.com/dop251/goja/ast"
	gojatoken "github.com/dop251/goja/token"
)

// reachedName is assigned by a module's body to say how many of its let, const and class declarations it has
// reached. Like each name that begins with "%", it cannot clash with a name in the source.
const reachedName = "%reached"

// A declaration is one top-level name of an ES module.
type declaration struct {
	// kind is "function", "var", "let", "const" or "class".
	kind string
	// position counts the module's let, const and class declarations from 1. The name cannot be used before the
	// body has reached it. It is 0 for a function or var, which are hoisted.
	position int
	// deferred is set for a value that can be made at any time with no effect, such as a function. It is compiled
	// and made when the name is first read, so code that no probe uses costs only its parsing.
	deferred *unit
}

// A declarer takes the top-level declarations out of a module's body. Their values live in the module's scope
// (scope.go), so what is left of `const x = f()` in the body is `x = f()`.
type declarer struct {
	*source
	code       *script
	statements []ast.Statement
	// position is that of the last declaration seen, and reached is the last that the statements have announced.
	position, reached int
	// exporting says how the statement in hand is exported.
	exporting exportKind
	problem   error
}

func (s *source) declare(code *script) error {
	s.declarations = make(map[string]*declaration, len(code.exportMarks))
	d := &declarer{source: s, code: code}
	for _, hoisted := range code.function.DeclarationList {
		for _, binding := range hoisted.List {
			d.addTarget(binding.Target, &declaration{kind: "var"})
		}
	}
	for _, statement := range code.function.Body.List {
		if mark, isEmpty := statement.(*ast.EmptyStatement); isEmpty {
			d.exporting = code.exportMarks[int(mark.Semicolon)-code.file.Base()]
			continue
		}
		d.statement(statement)
		d.exporting = notExported
	}
	if len(d.statements) > 0 {
		s.body = bodyUnit(code, d.statements)
	}

	for _, local := range s.localExports {
		if _, isImport := s.imports[local]; !isImport && s.declarations[local] == nil {
			return &nodeError{"SyntaxError", codeSyntax, fmt.Sprintf("%s exports %s, which it does not declare", s.file, local)}
		}
	}
	return d.problem
}

func (d *declarer) statement(statement ast.Statement) {
	switch statement := statement.(type) {
	case *ast.FunctionDeclaration:
		// Without its name, the function finds itself through the scope, where a patch may have replaced it.
		function, name := statement.Function, statement.Function.Name
		function.Name = nil
		d.add(name, &declaration{kind: "function", deferred: valueUnit(d.code, name, function)})
	case *ast.ClassDeclaration:
		class, name := statement.Class, statement.Class.Name
		if name.Name == unnamedName {
			class.Name = nil
		}
		d.lexical("class", name, class)
	case *ast.LexicalDeclaration:
		for _, binding := range statement.List {
			d.lexical(statement.Token.String(), binding.Target, binding.Initializer)
		}
	case *ast.VariableStatement:
		for _, binding := range statement.List {
			d.addTarget(binding.Target, &declaration{kind: "var"})
		}
		d.run(statement)
	default:
		if _, returns := statement.(*ast.ReturnStatement); returns || d.exporting != notExported {
			d.fail(statement, "this statement cannot stand here")
		}
		d.run(statement)
	}
}

func (d *declarer) lexical(kind string, target ast.BindingTarget, value ast.Expression) {
	d.position++
	declared := &declaration{kind: kind, position: d.position}
	d.addTarget(target, declared)
	// The files in node/ are written so that none of their constants and classes has an effect on others.
	isOurConstant := d.origin == inNode && kind != "let"
	if name, isName := target.(*ast.Identifier); isName && (isOurConstant || hasNoEffect(value)) {
		declared.deferred = valueUnit(d.code, name, value)
		return
	}
	if value == nil {
		value = &ast.UnaryExpression{Operator: gojatoken.VOID, Idx: target.Idx0(), Operand: number(target.Idx0(), 0)}
	}
	d.run(assignment(target, value))
}

// hasNoEffect reports whether evaluating an expression runs no code and reads no variable.
func hasNoEffect(value ast.Expression) bool {
	switch value := value.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.RegExpLiteral,
		*ast.StringLiteral, *ast.NumberLiteral, *ast.BooleanLiteral, *ast.NullLiteral:
		return true
	case *ast.ArrayLiteral:
		return all(value.Value, hasNoEffect)
	case *ast.ObjectLiteral:
		return all(value.Value, func(property ast.Property) bool {
			keyed, ok := property.(*ast.PropertyKeyed)
			return ok && !keyed.Computed && hasNoEffect(keyed.Value)
		})
	case *ast.ClassLiteral:
		return value.SuperClass == nil && all(value.Body, func(element ast.ClassElement) bool {
			method, isMethod := element.(*ast.MethodDefinition)
			field, isField := element.(*ast.FieldDefinition)
			return (isMethod && !method.Computed) || (isField && !field.Computed && !field.Static)
		})
	default:
		return false
	}
}

func all[T any](items []T, test func(T) bool) bool {
	for _, item := range items {
		if !test(item) {
			return false
		}
	}
	return true
}

// run keeps a statement in the body.
func (d *declarer) run(statement ast.Statement) {
	if d.reached < d.position {
		d.reached = d.position
		at := statement.Idx0()
		d.statements = append(d.statements, assignment(identifier(at, reachedName), number(at, d.reached)))
	}
	d.statements = append(d.statements, statement)
}

// addTarget declares a name, or each name in a destructuring pattern.
func (d *declarer) addTarget(target ast.Expression, declared *declaration) {
	switch target := target.(type) {
	case *ast.Identifier:
		d.add(target, declared)
	case *ast.PropertyShort:
		d.add(&target.Name, declared)
	case *ast.PropertyKeyed:
		d.addTarget(target.Value, declared)
	case *ast.AssignExpression:
		d.addTarget(target.Left, declared)
	case *ast.ArrayPattern:
		for _, element := range target.Elements {
			d.addTarget(element, declared)
		}
		d.addTarget(target.Rest, declared)
	case *ast.ObjectPattern:
		for _, property := range target.Properties {
			d.addTarget(property, declared)
		}
		d.addTarget(target.Rest, declared)
	}
}

func (d *declarer) add(name *ast.Identifier, declared *declaration) {
	if name.Name == unnamedName {
		name.Name = "default" // That is also the name that Node gives to such a function.
	}
	local := name.Name.String()
	_, isImport := d.imports[local]
	if earlier := d.declarations[local]; isImport || (earlier != nil && (earlier.kind != "var" || declared.kind != "var")) {
		d.fail(name, local+" has already been declared")
	}
	d.declarations[local] = declared
	switch d.exporting {
	case exportedByName:
		d.localExports[local] = local
	case exportedAsDefault:
		d.localExports["default"] = local
	case notExported:
	}
}

func (d *declarer) fail(at ast.Node, problem string) {
	if d.problem == nil {
		d.problem = syntaxError(d.file, d.code.file.Position(int(at.Idx0())-d.code.file.Base()).Line, problem)
	}
}
