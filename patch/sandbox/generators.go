package sandbox

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	gojatoken "github.com/dop251/goja/token"
)

// goja has async functions and `for await`, but no async generators. So the body of one becomes an async function
// that talks to a Generator of node/internal/generators.js, and its awaits, loops and finally blocks stay goja's own:
//
//	async function* f(a) { yield a }
//	function f(a) { return asyncGenerator(async (generator) => { if (generator.returns(await generator.yield(a))) return generator.received }) }
const (
	asyncGeneratorName = "%asyncGenerator"
	generatorName      = "%generator"
	caughtName         = "%caught"
)

// lowerAsyncGenerator wraps a function whose body has been rewritten.
func lowerAsyncGenerator(function *ast.FunctionLiteral) {
	body := arrow(true, parameters(generatorName), function.Body)
	function.Async, function.Generator = false, false
	function.Body = block(returning(calling(identifier(function.Function, asyncGeneratorName), body)))
}

// lowerInAsyncGenerator rewrites a node that means something special in an async generator. For others it returns nil.
func (r *rewriter) lowerInAsyncGenerator(node any) any {
	switch node := node.(type) {
	case *ast.ExpressionStatement:
		// Where a yield is a whole statement, a call of the generator's return() can become a return statement.
		if yield, ok := node.Expression.(*ast.YieldExpression); ok {
			at := yield.Yield
			return &ast.IfStatement{If: at, Test: calling(ofGenerator(at, "returns"), r.suspend(yield)), Consequent: returning(ofGenerator(at, "received"))}
		}
	case *ast.YieldExpression:
		// Inside an expression, return() has to unwind the body by throwing a signal.
		return calling(ofGenerator(node.Yield, "valueOfYield"), r.suspend(node))
	case *ast.CatchStatement:
		// No catch block may see that signal.
		r.children(node)
		caught := identifier(node.Catch, caughtName)
		statements := []ast.Statement{&ast.ExpressionStatement{Expression: calling(ofGenerator(node.Catch, "rethrowSignal"), caught)}}
		if node.Parameter != nil {
			statements = append(statements, &ast.LexicalDeclaration{Idx: node.Catch, Token: gojatoken.LET, List: []*ast.Binding{{Target: node.Parameter, Initializer: caught}}})
		}
		node.Parameter, node.Body = caught, block(append(statements, node.Body)...)
		return node
	case *ast.ReturnStatement:
		if node.Argument != nil {
			r.children(node)
			node.Argument = awaiting(node.Argument)
			return node
		}
	}
	return nil
}

// suspend returns the expression that yields, and then waits to be told how to go on.
func (r *rewriter) suspend(yield *ast.YieldExpression) ast.Expression {
	r.children(yield)
	r.awaits++
	at, operand := yield.Yield, yield.Argument
	if yield.Delegate {
		return awaiting(calling(ofGenerator(at, "delegate"), operand))
	}
	if operand == nil {
		operand = identifier(at, "undefined")
	}
	return awaiting(calling(ofGenerator(at, "yield"), operand))
}

func ofGenerator(at file.Idx, property string) ast.Expression {
	return &ast.DotExpression{Left: identifier(at, generatorName), Identifier: *identifier(at, property)}
}
