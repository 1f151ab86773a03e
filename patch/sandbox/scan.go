package sandbox

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
	"github.com/tdewolff/parse/v2/js"
)

// These names take the place of module syntax in the text that goja parses.
const (
	metaName    = "__sandboxMeta"
	importName  = "__sandboxImport"
	unnamedName = "__sandboxDefault"
)

// namespaceExport stands for the whole namespace where the name of an export is expected, as in `import * as x`.
const namespaceExport = "*"

// A request is one module that a file names in an import or export statement.
type request struct {
	specifier string
	// asJSON is set by the attribute `with { type: 'json' }`.
	asJSON bool
	line   int
	// target and err are the result of resolving the specifier.
	target address
	err    error
}

// A reference names an export of a requested module.
type reference struct {
	*request
	export string
}

// A moduleSyntax is what a file's import and export statements say.
type moduleSyntax struct {
	requests []*request
	// imports is keyed by the local name, and localExports and reexports by the exported name.
	imports      map[string]reference
	localExports map[string]string
	reexports    map[string]reference
	// stars has the modules of `export * from`.
	stars []*request
	// isModule is set if the file has any syntax that only an ES module may have.
	isModule bool
}

// A scanner takes the module syntax out of a file, because goja parses only scripts. No line moves.
type scanner struct {
	*tokenizer
	moduleSyntax
	edits []edit
	// line is the number of the line at the offset counted.
	line, counted int
	// invalid is set at an import or export statement that is not well formed.
	invalid bool
}

// An edit replaces a range of the text.
type edit struct {
	start, end int
	text       string
	// exports is set if the text is a semicolon in the place of the word `export`.
	exports exportKind
}

type exportKind int

const (
	notExported exportKind = iota
	exportedByName
	exportedAsDefault
)

func scan(text string) *scanner {
	s := &scanner{tokenizer: newTokenizer(text), line: 1}
	s.imports, s.localExports, s.reexports = map[string]reference{}, map[string]string{}, map[string]reference{}
	for !s.done() && !s.invalid {
		atTopLevel := len(s.open) == 0
		switch passed := s.advance(); {
		case passed.kind == js.ImportToken:
			s.afterImport(passed, atTopLevel)
		case passed.kind == js.ExportToken && atTopLevel:
			s.isModule = true
			s.afterExport(passed)
		case passed.kind == js.CloseParenToken && s.closed.kind == js.ImportToken:
			// `import(x) {` begins a method of that name.
			if isMethod := s.current.kind == js.OpenBraceToken && !s.current.startsLine; !isMethod {
				s.replace(s.closed, s.closed, importName)
			}
		}
	}
	return s
}

func (s *scanner) replace(first, last token, text string) {
	s.edits = append(s.edits, edit{start: first.start, end: last.end, text: text})
}

// script returns the edited text between prefix and suffix, and the offset in it of each semicolon that stands
// before an exported declaration.
func (s *scanner) script(prefix, suffix string) (string, map[int]exportKind) {
	slices.SortStableFunc(s.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var script strings.Builder
	script.Grow(len(prefix) + len(s.text) + len(suffix))
	script.WriteString(prefix)
	exports := make(map[int]exportKind, len(s.edits))
	copied := 0
	for _, change := range s.edits {
		script.WriteString(s.text[copied:change.start])
		if change.exports != notExported {
			script.WriteString(";") // This one may end the statement before, so that the next is always an empty statement.
			exports[script.Len()] = change.exports
		}
		script.WriteString(change.text)
		script.WriteString(strings.Repeat("\n", strings.Count(s.text[change.start:change.end], "\n")))
		copied = change.end
	}
	script.WriteString(s.text[copied:])
	script.WriteString(suffix)
	return script.String(), exports
}

func (s *scanner) afterImport(keyword token, atTopLevel bool) {
	switch {
	case s.skip(js.DotToken):
		s.isModule = true
		s.invalid = s.textOf(s.current) != "meta"
		s.replace(keyword, s.advance(), metaName)
	case atTopLevel && s.current.kind != js.OpenParenToken:
		s.isModule = true
		s.importStatement()
		s.replace(keyword, s.previous, ";")
	}
}

func (s *scanner) importStatement() {
	if s.current.kind == js.StringToken {
		s.request()
		return
	}
	var names []renaming
	more := true
	if js.IsIdentifier(s.current.kind) {
		names = append(names, renaming{"default", s.name()})
		more = s.skip(js.CommaToken)
	}
	if more && s.skip(js.MulToken) {
		s.expect(js.AsToken)
		names = append(names, renaming{namespaceExport, s.name()})
	} else if more {
		names = append(names, s.nameList()...)
	}
	s.expect(js.FromToken)
	from := s.request()
	for _, name := range names {
		_, twice := s.imports[name.to]
		s.invalid = s.invalid || twice
		s.imports[name.to] = reference{from, name.from}
	}
}

func (s *scanner) afterExport(keyword token) {
	switch {
	case s.skip(js.DefaultToken):
		s.exportDefault(keyword)
	case s.skip(js.MulToken):
		if s.skip(js.AsToken) {
			s.reexport([]renaming{{namespaceExport, s.name()}})
		} else {
			s.expect(js.FromToken)
			s.stars = append(s.stars, s.request())
		}
		s.replace(keyword, s.previous, ";")
	case s.current.kind == js.OpenBraceToken:
		if names := s.nameList(); s.current.kind == js.FromToken {
			s.reexport(names)
		} else {
			for _, name := range names {
				s.localExports[name.to] = name.from
			}
		}
		s.replace(keyword, s.previous, ";")
	default:
		s.edits = append(s.edits, edit{keyword.start, keyword.end, ";", exportedByName})
	}
}

func (s *scanner) reexport(names []renaming) {
	s.expect(js.FromToken)
	from := s.request()
	for _, name := range names {
		s.reexports[name.to] = reference{from, name.from}
	}
}

// exportDefault turns whatever is exported into a declaration with a name.
func (s *scanner) exportDefault(keyword token) {
	change := edit{keyword.start, s.previous.end, ";", exportedAsDefault}
	s.skip(js.AsyncToken)
	if s.skip(js.FunctionToken) || s.skip(js.ClassToken) {
		s.skip(js.MulToken)
		if hasName := js.IsIdentifier(s.current.kind); !hasName {
			s.edits = append(s.edits, edit{start: s.previous.end, end: s.previous.end, text: " " + unnamedName + " "})
		}
	} else {
		change.text = ";const " + unnamedName + " ="
	}
	s.edits = append(s.edits, change)
}

// A renaming is `from as to` in a list of imports or exports.
type renaming struct{ from, to string }

func (s *scanner) nameList() (names []renaming) {
	s.list(func() {
		name := s.name()
		if s.skip(js.AsToken) {
			names = append(names, renaming{name, s.name()})
		} else {
			names = append(names, renaming{name, name})
		}
	})
	return names
}

// request reads a specifier and its attributes.
func (s *scanner) request() *request {
	s.line += strings.Count(s.text[s.counted:s.current.start], "\n")
	s.counted = s.current.start
	s.invalid = s.invalid || s.current.kind != js.StringToken
	from := &request{specifier: s.name(), line: s.line}
	if s.skip(js.WithToken) {
		s.list(func() {
			key := s.name()
			s.expect(js.ColonToken)
			from.asJSON = s.name() == "json" && key == "type"
		})
	}
	endsStatement := s.done() || s.current.startsLine || s.current.kind == js.SemicolonToken
	s.invalid = s.invalid || !endsStatement
	s.requests = append(s.requests, from)
	return from
}

// list reads items between braces.
func (s *scanner) list(item func()) {
	s.expect(js.OpenBraceToken)
	for !s.invalid && !s.skip(js.CloseBraceToken) {
		item()
		if s.current.kind != js.CloseBraceToken {
			s.expect(js.CommaToken)
		}
	}
}

// name reads an identifier or a string.
func (s *scanner) name() string {
	passed := s.advance()
	text := s.textOf(passed)
	switch {
	case js.IsIdentifierName(passed.kind) && !strings.Contains(text, `\`):
		return text
	case passed.kind == js.StringToken && !strings.Contains(text, `\`):
		return text[1 : len(text)-1]
	}
	// goja's parser knows the escapes.
	if tree, err := parser.ParseFile(nil, "", text, 0); err == nil && len(tree.Body) == 1 {
		if statement, ok := tree.Body[0].(*ast.ExpressionStatement); ok {
			switch value := statement.Expression.(type) {
			case *ast.StringLiteral:
				return value.Value.String()
			case *ast.Identifier:
				return value.Name.String()
			}
		}
	}
	s.invalid = true
	return ""
}

func (s *scanner) expect(kind js.TokenType) {
	s.invalid = !s.skip(kind) || s.invalid
}
