package sandbox

import (
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// A token is a piece of source text other than white space and comments.
type token struct {
	kind       js.TokenType
	start, end int
	// startsLine is set if a line break comes between the token before and this one.
	startsLine bool
}

// A tokenizer walks through JavaScript without parsing it. It keeps only the context that it takes to tell a
// regular expression from a division.
type tokenizer struct {
	text              string
	input             *parse.Input
	lexer             *js.Lexer
	previous, current token
	// open has the token before each bracket that is open.
	open []token
	// closed is the token before the bracket that was closed last.
	closed token
}

func newTokenizer(text string) *tokenizer {
	input := parse.NewInputString(text)
	t := &tokenizer{text: text, input: input, lexer: js.NewLexer(input)}
	t.current.kind = js.SemicolonToken
	t.advance()
	return t
}

// done is true at the end of the text, and at anything that is not JavaScript, which the parser will report.
func (t *tokenizer) done() bool {
	return t.current.kind == js.ErrorToken
}

func (t *tokenizer) textOf(of token) string {
	return t.text[of.start:of.end]
}

// advance moves on by one token, and returns the one that it has passed.
func (t *tokenizer) advance() token {
	switch t.current.kind {
	case js.OpenParenToken, js.OpenBraceToken, js.OpenBracketToken, js.TemplateStartToken:
		t.open = append(t.open, t.previous)
	case js.CloseParenToken, js.CloseBraceToken, js.CloseBracketToken, js.TemplateEndToken:
		if last := len(t.open) - 1; last >= 0 {
			t.closed, t.open = t.open[last], t.open[:last]
		}
	}
	t.previous = t.current

	for startsLine := false; ; {
		start := t.input.Offset()
		kind, _ := t.lexer.Next()
		switch {
		case kind == js.WhitespaceToken || kind == js.CommentToken:
			continue
		case kind == js.LineTerminatorToken || kind == js.CommentLineTerminatorToken:
			startsLine = true
			continue
		case (kind == js.DivToken || kind == js.DivEqToken) && t.expectsOperand():
			kind, _ = t.lexer.RegExp()
		case js.IsIdentifierName(kind) && (t.previous.kind == js.DotToken || t.previous.kind == js.OptChainToken):
			kind = js.IdentifierToken // A keyword after a dot is only the name of a property.
		}
		t.current = token{kind, start, t.input.Offset(), startsLine}
		return t.previous
	}
}

// expectsOperand reports whether a slash after the previous token begins a regular expression.
func (t *tokenizer) expectsOperand() bool {
	switch kind := t.previous.kind; kind {
	case js.CloseParenToken:
		before := t.closed.kind
		return before == js.IfToken || before == js.WhileToken || before == js.ForToken
	case js.CloseBracketToken, js.IncrToken, js.DecrToken, js.StringToken, js.TemplateToken, js.TemplateEndToken,
		js.RegExpToken, js.PrivateIdentifierToken, js.ThisToken, js.NullToken, js.TrueToken, js.FalseToken:
		return false
	default:
		// That leaves a closing brace as the end of a block, since nobody divides an object or a function.
		return !js.IsIdentifier(kind) && !js.IsNumeric(kind)
	}
}

// skip passes the current token if it is of the given kind.
func (t *tokenizer) skip(kind js.TokenType) bool {
	if t.current.kind != kind {
		return false
	}
	t.advance()
	return true
}
