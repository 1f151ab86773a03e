package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"
	"github.com/evanw/esbuild/pkg/api"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

type format int

const (
	esModule format = iota
	commonJS
	jsonFile
)

// A source is one parsed file. It does not change, and all sandboxes share it.
type source struct {
	address
	// err is why the file cannot be loaded. Nothing below is set then.
	err    error
	format format
	moduleSyntax
	// declarations has the top-level names of an ES module, other than its imports.
	declarations map[string]*declaration
	// body is the code that runs when the module is evaluated. It is nil if the module only declares deferred values.
	body *unit
	// json is the text of a JSON file.
	json string
}

func (p *Program) readSource(at address) *source {
	parsed, err := p.parseSource(at)
	if err != nil {
		return &source{address: at, err: err}
	}
	for _, from := range parsed.requests {
		from.target, from.err = p.resolver.resolve(at, from.specifier, byImport)
	}
	return parsed
}

func (p *Program) parseSource(at address) (*source, error) {
	data, err := p.readFile(at)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &nodeError{"Error", codeNotFound, at.file + " is missing"}
	} else if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", at.file, err)
	}
	data = disk.TrimBOM(data)

	moduleType := "module"
	switch extension := path.Ext(at.file); {
	case extension == ".json":
		if !json.Valid(data) {
			return nil, &nodeError{"SyntaxError", codeSyntax, at.file + " is not valid JSON"}
		}
		return &source{address: at, format: jsonFile, json: string(data)}, nil
	case extension == ".cjs":
		moduleType = "commonjs"
	case extension != ".js" && extension != ".mjs" && extension != "":
		return nil, &nodeError{"TypeError", "ERR_UNKNOWN_FILE_EXTENSION", at.file + " is not a JavaScript or JSON file"}
	case extension != ".mjs" && at.origin == inPackage:
		moduleType = p.resolver.manifestFor(path.Dir(at.file)).Type
	}

	code, err := parseScript(at, string(data))
	if err != nil {
		return nil, err
	}
	parsed := &source{address: at, moduleSyntax: code.moduleSyntax}
	switch {
	case moduleType == "commonjs" && code.isModule:
		return nil, &nodeError{"SyntaxError", codeSyntax, at.file + " is CommonJS, but has the syntax of an ES module"}
	case moduleType == "module" || code.isModule:
		return parsed, parsed.declare(code)
	default:
		parsed.format, parsed.body = commonJS, commonJSUnit(code)
		return parsed, nil
	}
}

// A script is a file as goja has parsed it: as the body of an async function, so that it may await at its top level.
type script struct {
	moduleSyntax
	at       address
	function *ast.FunctionLiteral
	file     *file.File
	// exportMarks has the offsets of the empty statements that stand before exported declarations.
	exportMarks map[int]exportKind
}

// parseScript parses a file. Only if goja cannot does it ask esbuild, which is several times slower. esbuild either
// lowers the syntax that goja lacks, such as `using`, or explains the mistake.
func parseScript(at address, text string) (*script, error) {
	if strings.HasPrefix(text, "#!") {
		text = "//" + text
	}
	if parsed, err := parseWithGoja(at, text); err == nil {
		return parsed, nil
	}
	lowered := api.Transform(text, api.TransformOptions{
		Target:    api.ES2022,
		Supported: map[string]bool{"import-attributes": true, "import-assertions": true},
	})
	if len(lowered.Errors) > 0 {
		first, line := lowered.Errors[0], 1
		if first.Location != nil {
			line = first.Location.Line
		}
		return nil, syntaxError(at.file, line, first.Text)
	}
	return parseWithGoja(at, string(lowered.Code))
}

func parseWithGoja(at address, text string) (parsed *script, err error) {
	// The parser also runs on goroutines of its own, where a panic would end the process.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%s: the JavaScript parser failed: %v", at.file, fault)
		}
	}()
	scanned := scan(text)
	if scanned.invalid {
		return nil, cannotCompile(at.file, 1+strings.Count(text[:scanned.previous.start], "\n"), "this form of import or export is not supported")
	}
	wrapped, exportMarks := scanned.script("async function _() {", "\n}")
	name := at.url()
	if at.origin == inPackage {
		name = packageURL + at.file
	}
	tree, err := parser.ParseFile(nil, name, wrapped, 0, parser.WithDisableSourceMaps)
	if problems, ok := errors.AsType[parser.ErrorList](err); ok {
		return nil, cannotCompile(at.file, problems[0].File.Position(problems[0].Offset).Line, problems[0].Message)
	} else if err != nil || len(tree.Body) != 1 {
		return nil, cannotCompile(at.file, 1, "its braces do not match")
	}
	return &script{scanned.moduleSyntax, at, tree.Body[0].(*ast.FunctionDeclaration).Function, tree.File, exportMarks}, nil
}
