package source

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// An Outline is what one file says about itself.
type Outline struct {
	// IsModule is set unless it has no import or export statement, and uses the names of CommonJS.
	IsModule bool
	// Imports has the specifier of each import, re-export, import() and require() that spells one out.
	Imports []string
	// ImportedNames has the names that it takes from each specifier. The list is empty for an import of side effects.
	ImportedNames map[string][]string
	// ComputesImport is set if it computes the name of an import. PathStarts then has each relative path in it.
	ComputesImport bool
	PathStarts     []string
	// Exports has what each export stands for.
	Exports map[string]Binding
	// ExportsAllOf has the specifier of each `export *`.
	ExportsAllOf []string
	// Declared has its top-level names.
	Declared map[string]Kind
	// Lowered is its code in the syntax of 2022, if it has newer syntax such as `using`.
	Lowered string
	// TextHash is the hash of its text.
	TextHash string

	// These are not stored with a precedent.
	tree *js.AST
	// loadedByCall has those of Imports that an import() or a require() names.
	loadedByCall []string
	patterns     []string
}

// Patterns returns its regular expressions, as they are written.
func (o *Outline) Patterns() []string { return o.patterns }

// A Binding is a top-level name of the file itself, or an export of the module From.
type Binding struct{ Name, From string }

// A Kind says how a name is declared.
type Kind int

// The kinds. From Variable on they can be assigned to, and from Function on they are functions.
const (
	Unnamed  Kind = iota // A default export that is an expression.
	Constant             // A const or a class.
	Variable
	Function
	Generator
)

// newOutline asks esbuild only if the quicker parser fails. It either lowers the syntax or explains the mistake.
func newOutline(text []byte) (*Outline, error) {
	o := &Outline{ImportedNames: map[string][]string{}, Exports: map[string]Binding{}, Declared: map[string]Kind{}}
	// The parser would write into spare capacity, which other goroutines share.
	tree, err := js.Parse(parse.NewInputBytes(slices.Clip(text)), js.Options{})
	if err != nil {
		lowered := api.Transform(string(text), api.TransformOptions{Target: api.ES2022, Supported: map[string]bool{"import-attributes": true}})
		if len(lowered.Errors) > 0 {
			mistake := lowered.Errors[0]
			return nil, fmt.Errorf("line %d: %s", cmp.Or(mistake.Location, &api.Location{}).Line, mistake.Text)
		}
		o.Lowered = string(lowered.Code)
		if tree, err = js.Parse(parse.NewInputBytes(lowered.Code), js.Options{}); err != nil {
			return nil, fmt.Errorf("cannot be parsed: %w", err)
		}
	}
	o.tree = tree
	o.IsModule = !slices.ContainsFunc(tree.Undeclared, func(variable *js.Var) bool {
		return slices.Contains([]string{"module", "exports", "require"}, string(variable.Data))
	})
	o.readTopLevel()
	found := &expressions{outline: o}
	js.Walk(found, tree)
	if o.ComputesImport {
		o.PathStarts = found.paths
	}
	return o, nil
}

func (o *Outline) readTopLevel() {
	kinds := map[js.DeclType]Kind{js.FunctionDecl: Function, js.VariableDecl: Variable, js.LexicalDecl: Constant}
	for _, variable := range o.tree.Declared {
		o.Declared[string(variable.Data)] = kinds[variable.Decl]
	}
	imported := map[string]Binding{}
	for _, statement := range o.tree.List {
		switch statement := statement.(type) {
		case js.IExpr:
			o.readDeclaration(statement)
		case *js.ExportStmt:
			o.readExport(statement)
		case *js.ImportStmt:
			aliases := append([]js.Alias{{Name: []byte("default"), Binding: statement.Default}}, statement.List...)
			for local, binding := range o.readAliases(statement.Module, aliases) {
				imported[local] = binding
			}
		}
	}
	for name, binding := range o.Exports {
		if origin, isImported := imported[binding.Name]; isImported && binding.From == "" {
			o.Exports[name] = origin
		}
	}
}

// readAliases reads a list such as {a, b as c}, and returns what each new name stands for. module may be nil.
func (o *Outline) readAliases(module []byte, aliases []js.Alias) map[string]Binding {
	from, bindings, names := unquote(module), map[string]Binding{}, []string{}
	for _, alias := range aliases {
		if name := unquote(alias.Binding); name != "" {
			bindings[name] = Binding{Name: cmp.Or(unquote(alias.Name), name), From: from}
			names = append(names, bindings[name].Name)
		}
	}
	o.IsModule = true
	if from != "" {
		o.Imports, o.ImportedNames[from] = append(o.Imports, from), append(o.ImportedNames[from], names...)
	}
	return bindings
}

func (o *Outline) readExport(statement *js.ExportStmt) {
	for name, binding := range o.readAliases(statement.Module, statement.List) {
		if name == "*" {
			o.ExportsAllOf = append(o.ExportsAllOf, binding.From)
		} else {
			o.Exports[name] = binding
		}
	}
	names := o.readDeclaration(statement.Decl)
	if statement.Default {
		o.Exports["default"] = Binding{Name: cmp.Or(names...)}
		return
	}
	for _, name := range names {
		o.Exports[name] = Binding{Name: name}
	}
}

// readDeclaration returns the names that a declaration makes.
func (o *Outline) readDeclaration(declaration js.IExpr) (names []string) {
	switch declaration := declaration.(type) {
	case *js.FuncDecl:
		names = boundNames(declaration.Name)
		if declaration.Generator && names != nil {
			o.Declared[names[0]] = Generator
		}
	case *js.ClassDecl:
		names = boundNames(declaration.Name)
	case *js.VarDecl:
		names = boundNames(&js.BindingArray{List: declaration.List})
		for _, name := range names {
			if declaration.TokenType == js.LetToken {
				o.Declared[name] = Variable
			}
		}
	}
	return names
}

func boundNames(binding js.IBinding) (names []string) {
	switch binding := binding.(type) {
	case *js.Var:
		if binding != nil {
			names = append(names, string(binding.Data))
		}
	case *js.BindingObject:
		for _, item := range binding.List {
			names = append(names, boundNames(item.Value.Binding)...)
		}
	case *js.BindingArray:
		for _, element := range binding.List {
			names = append(names, boundNames(element.Binding)...)
		}
	}
	return names
}

// expressions is the js.IVisitor for what may stand anywhere in a file.
type expressions struct {
	outline *Outline
	paths   []string
}

func (*expressions) Exit(js.INode) {}

func (e *expressions) Enter(node js.INode) js.IVisitor {
	if start, _ := textOf(node); strings.HasPrefix(start, "./") || strings.HasPrefix(start, "../") {
		e.paths = append(e.paths, start)
	}
	switch node := node.(type) {
	case *js.LiteralExpr:
		if node.TokenType == js.RegExpToken {
			e.outline.patterns = append(e.outline.patterns, string(node.Data))
		}
	case *js.CallExpr:
		keyword, _ := node.X.(*js.LiteralExpr)
		variable, _ := node.X.(*js.Var)
		isImport, isRequire := keyword != nil && keyword.TokenType == js.ImportToken, variable != nil && string(variable.Data) == "require"
		if (isImport || isRequire) && len(node.Args.List) > 0 {
			if specifier, isWhole := textOf(node.Args.List[0].Value); isWhole {
				e.outline.Imports = append(e.outline.Imports, specifier)
				e.outline.loadedByCall = append(e.outline.loadedByCall, specifier)
			} else {
				e.outline.ComputesImport = true
			}
		}
	}
	return e
}

// textOf returns the text of a string, or that with which a template starts.
func textOf(node js.INode) (text string, isWhole bool) {
	switch node := node.(type) {
	case *js.LiteralExpr:
		if node.TokenType == js.StringToken {
			return unquote(node.Data), true
		}
	case *js.TemplateExpr:
		if len(node.List) > 0 {
			return strings.TrimSuffix(unquote(node.List[0].Value), "${"), false
		}
		return unquote(node.Tail), true
	}
	return "", false
}

func unquote(token []byte) string { return string(bytes.Trim(token, "\"'`")) }
