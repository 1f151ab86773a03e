package sandbox

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	gojatoken "github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// The functions in this file build nodes of goja's syntax tree. at is the place that a stack trace shows for a node.

func identifier(at file.Idx, name string) *ast.Identifier {
	return &ast.Identifier{Idx: at, Name: unistring.NewFromString(name)}
}

func number(at file.Idx, value int) *ast.NumberLiteral {
	return &ast.NumberLiteral{Idx: at, Value: int64(value)}
}

func stringLiteral(at file.Idx, value string) *ast.StringLiteral {
	return &ast.StringLiteral{Idx: at, Literal: `"` + value + `"`, Value: unistring.NewFromString(value)}
}

func assignment(target, value ast.Expression) ast.Statement {
	return &ast.ExpressionStatement{Expression: &ast.AssignExpression{Operator: gojatoken.ASSIGN, Left: target, Right: value}}
}

func returning(value ast.Expression) ast.Statement {
	return &ast.ReturnStatement{Return: value.Idx0(), Argument: value}
}

func awaiting(value ast.Expression) ast.Expression {
	return &ast.AwaitExpression{Await: value.Idx0(), Argument: value}
}

func calling(callee ast.Expression, arguments ...ast.Expression) ast.Expression {
	return &ast.CallExpression{Callee: callee, LeftParenthesis: callee.Idx0(), ArgumentList: arguments, RightParenthesis: callee.Idx0()}
}

func block(statements ...ast.Statement) *ast.BlockStatement {
	return &ast.BlockStatement{LeftBrace: 1, List: statements, RightBrace: 1}
}

func parameters(names ...string) *ast.ParameterList {
	list := &ast.ParameterList{}
	for _, name := range names {
		list.List = append(list.List, &ast.Binding{Target: identifier(1, name)})
	}
	return list
}

func functionOf(list *ast.ParameterList, statements ...ast.Statement) *ast.FunctionLiteral {
	return &ast.FunctionLiteral{Function: 1, ParameterList: list, Body: block(statements...)}
}

func strictFunction(statements ...ast.Statement) *ast.FunctionLiteral {
	directive := &ast.ExpressionStatement{Expression: stringLiteral(1, "use strict")}
	return functionOf(parameters(), append([]ast.Statement{directive}, statements...)...)
}

func arrow(async bool, list *ast.ParameterList, body *ast.BlockStatement) ast.Expression {
	return &ast.ArrowFunctionLiteral{Start: body.LeftBrace, ParameterList: list, Body: body, Async: async}
}
