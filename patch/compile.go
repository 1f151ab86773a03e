package patch

import (
	"fmt"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

// compile turns the package and the sandbox's driver into one program, which can be loaded many times.
func compile(read Reader) (*goja.Program, error) {
	code, err := bundleSandbox(sandboxEntry(), read)
	if err != nil {
		return nil, err
	}
	// The function allows top-level await.
	tree, err := goja.Parse("package", `(async () => {"use strict";`+instrument(string(code))+"})()", parser.WithDisableSourceMaps)
	var program *goja.Program
	if err == nil {
		deferRegExps(tree)
		program, err = goja.CompileAST(tree, true)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: compiling: %w", everyFile, err)
	}
	return program, nil
}

func sandboxEntry() string {
	var imports, subjects strings.Builder
	add := func(name string, f *fix, suffix string) {
		module := fmt.Sprintf("m%d", imports.Len())
		fmt.Fprintf(&imports, "import * as %s from %q\n", module, packageSpace+":"+f.file+suffix)
		fmt.Fprintf(&subjects, "%q: %s.%s,", name, module, f.export)
	}
	for _, f := range fixes {
		add(f.export, f, "")
	}
	add(kimiFix.export+bareSuffix, kimiFix, bareSuffix)
	return `import { sandbox } from "guard:sandbox/driver.js"` + "\n" + imports.String() +
		"globalThis.sandbox = sandbox({" + subjects.String() + "})"
}

// instrument turns the comment that esbuild puts before each module into a progress report, and
// puts sandbox/generators.js in place of esbuild's runner.
func instrument(code string) string {
	var out strings.Builder
	for line := range strings.Lines(code) {
		if file, ok := strings.CutPrefix(line, "// "+packageSpace+":"); ok {
			line = fmt.Sprintf("__loading(%q);\n", strings.TrimSpace(file))
		} else if theirs, ok := strings.CutPrefix(line, "var __asyncGenerator ="); ok {
			line = "var __asyncGenerator = (...args) => globalThis.generatorRunner(__await, ...args), __replaced =" + theirs
		}
		out.WriteString(line)
	}
	return out.String()
}
