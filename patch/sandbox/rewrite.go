package sandbox

import (
	"reflect"
	"strings"

	"github.com/dop251/goja/ast"
)

// A rewriter changes the syntax tree of one function where goja would run it wrongly or not at all.
type rewriter struct {
	inAsyncGenerator bool
	// awaits and spreadCalls count those seen so far in this function.
	awaits, spreadCalls int
}

// rewrite changes a unit's body in place, and reports whether it awaits outside any function.
func rewrite(body *ast.BlockStatement) (awaits bool) {
	r := &rewriter{}
	r.children(body)
	return r.awaits > 0
}

// node returns what should stand in the place of a node.
func (r *rewriter) node(node any) any {
	switch node := node.(type) {
	case *ast.Identifier, *ast.StringLiteral, *ast.NumberLiteral:
		return node
	case *ast.RegExpLiteral:
		return deferUnknownFlags(node)
	case *ast.FunctionLiteral:
		inner := &rewriter{inAsyncGenerator: node.Async && node.Generator}
		inner.children(node)
		if inner.inAsyncGenerator {
			lowerAsyncGenerator(node)
		}
		return node
	case *ast.ArrowFunctionLiteral, *ast.ClassStaticBlock:
		(&rewriter{}).children(node)
		return node
	case *ast.OptionalChain:
		return r.optionalChain(node)
	}
	if r.inAsyncGenerator {
		if lowered := r.lowerInAsyncGenerator(node); lowered != nil {
			return lowered
		}
	}

	r.children(node)
	switch node := node.(type) {
	case *ast.AwaitExpression:
		r.awaits++
	case *ast.ForOfStatement:
		if node.Await {
			r.awaits++
		}
	case *ast.TemplateLiteral:
		node.Tag = withoutThis(node.Tag)
	case *ast.CallExpression:
		node.Callee = withoutThis(node.Callee)
		for _, argument := range node.ArgumentList {
			if _, spreads := argument.(*ast.SpreadElement); spreads {
				r.spreadCalls++
			}
		}
	}
	return node
}

// children rewrites all that is below a node. goja has no visitor for its syntax tree, hence the reflection.
func (r *rewriter) children(node any) {
	r.descend(reflect.Indirect(reflect.ValueOf(node)))
}

func (r *rewriter) descend(value reflect.Value) {
	switch value.Kind() {
	case reflect.Struct:
		for i := range value.NumField() {
			r.descend(value.Field(i))
		}
	case reflect.Slice:
		if value.Type() != reflect.TypeFor[[]*ast.VariableDeclaration]() { // That lists a function's vars a second time.
			for i := range value.Len() {
				r.descend(value.Index(i))
			}
		}
	case reflect.Interface, reflect.Pointer:
		if !value.IsNil() {
			node := value.Interface()
			if rewritten := r.node(node); rewritten != node {
				value.Set(reflect.ValueOf(rewritten))
			}
		}
	default:
	}
}

// withoutThis turns the callee `f` into `(0, f)`. A function that is found through `with` would otherwise get the
// module's scope as its `this`.
func withoutThis(callee ast.Expression) ast.Expression {
	switch callee := callee.(type) {
	case *ast.Optional:
		callee.Expression = withoutThis(callee.Expression)
	case *ast.Identifier:
		if callee.Name != "eval" {
			return &ast.SequenceExpression{Sequence: []ast.Expression{callee}}
		}
	}
	return callee
}

// deferUnknownFlags makes a regular expression with a flag that goja lacks throw when it is evaluated, so that the
// function around it still compiles.
func deferUnknownFlags(literal *ast.RegExpLiteral) ast.Expression {
	if !hasSetOperations(literal.Pattern) {
		literal.Flags = strings.Replace(literal.Flags, "v", "u", 1)
	}
	if !strings.ContainsAny(literal.Flags, "dv") {
		return literal
	}
	at := literal.Idx
	return calling(identifier(at, "RegExp"), stringLiteral(at, literal.Pattern), stringLiteral(at, literal.Flags))
}

// hasSetOperations reports whether a pattern may use what the flag v adds to the flag u.
func hasSetOperations(pattern string) bool {
	for _, class := range strings.Split(pattern, "]") {
		if strings.Count(class, "[") > 1 {
			return true
		}
	}
	return strings.Contains(pattern, "--") || strings.Contains(pattern, "&&") || strings.Contains(pattern, `\q`) || strings.Contains(pattern, `\]`)
}

// optionalChain works around a fault of goja: when `a?.(...b)` stops early, it leaves a stray value on the stack.
// Such a chain is given a function of its own, whose return drops that value.
func (r *rewriter) optionalChain(chain *ast.OptionalChain) ast.Expression {
	before := *r
	r.children(chain)
	if r.spreadCalls == before.spreadCalls {
		return chain
	}
	if r.awaits == before.awaits {
		return calling(arrow(false, parameters(), block(returning(chain))))
	}
	// The array keeps the async function from waiting for a result that is a promise.
	at := chain.Idx0()
	result := identifier(at, "%result")
	boxed := arrow(true, parameters("%result"), block(assignment(result, chain), returning(&ast.ArrayLiteral{LeftBracket: at, Value: []ast.Expression{result}})))
	return &ast.BracketExpression{Left: awaiting(calling(boxed)), Member: number(at, 0)}
}
