package patch

import (
	"reflect"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"
)

// deferRegExps rewrites each regular expression literal as a call into sandbox/globals.js. goja compiles a
// literal with the program, and one case-insensitive pattern that no probe reaches would cost as
// much as all the probes. goja has no AST visitor, hence reflection.
func deferRegExps(program *ast.Program) {
	rewriteRegExps(reflect.ValueOf(program.Body))
}

func rewriteRegExps(node reflect.Value) {
	switch node.Kind() {
	case reflect.Interface:
		if literal, ok := reflect.TypeAssert[*ast.RegExpLiteral](node); ok && node.CanSet() {
			text := func(s string) ast.Expression {
				return &ast.StringLiteral{Idx: literal.Idx, Value: unistring.NewFromString(s)}
			}
			node.Set(reflect.ValueOf(&ast.CallExpression{
				Callee:       &ast.Identifier{Idx: literal.Idx, Name: "regExpLiteral"},
				ArgumentList: []ast.Expression{text(literal.Pattern), text(literal.Flags)},
			}))
			return
		}
		rewriteRegExps(node.Elem())
	case reflect.Pointer:
		rewriteRegExps(node.Elem())
	case reflect.Slice:
		for i := range node.Len() {
			rewriteRegExps(node.Index(i))
		}
	case reflect.Struct:
		for i := range node.NumField() {
			if field := node.Field(i); field.CanSet() {
				rewriteRegExps(field)
			}
		}
	default:
	}
}
