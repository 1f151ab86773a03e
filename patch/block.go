package patch

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// A Block is the code that is appended to one file of the package. It imports nothing, so it works
// alone and outlives an uninstall of the guard.
type Block struct {
	// File is a slash-separated path inside the package.
	File string `json:"file"`
	// ID is a hash of the code.
	ID string `json:"id"`
	// Code is a function expression. Evaluated in the module's scope and called with the module's URL
	// and the ID, it puts the wrappers in place. It is empty for a newer guard's block that is left alone.
	Code  string `json:"code"`
	Wraps []Wrap `json:"wraps"`
}

// A Wrap names a fix that a block makes, and the export of the block's file that it wraps.
type Wrap struct {
	Fix    string `json:"fix"`
	Export string `json:"export"`
}

// statement is the block as JavaScript. The first semicolon ends a last statement that has none.
func (b *Block) statement() string {
	return fmt.Sprintf(";(%s)(import.meta.url, %q);", b.Code, b.ID)
}

// A wrapper is a JavaScript expression that gives the function to use in place of `original`. It
// names the modules of js/ by their files: `streams.chat` is the export chat of js/streams.js.
type wrapper string

// A choice is the wrapper for one fix, and the function to put it around.
type choice struct {
	fix      string
	function declaration
	wrapper  wrapper
}

//go:embed js/*.js
var wrapperSources embed.FS

// newBlock bundles the choices, whose functions must all be declared in one file. A function
// declaration is a variable that importers see live, so no line of the file has to be matched.
func newBlock(choices []choice) (Block, error) {
	block := Block{File: choices[0].function.File}
	var variables, wraps strings.Builder
	for i, c := range choices {
		block.Wraps = append(block.Wraps, Wrap{Fix: c.fix, Export: c.function.Export})
		fmt.Fprintf(&variables, "  { get: () => %[1]s, set: ($replacement) => { %[1]s = $replacement } },\n", c.function.Local)
		fmt.Fprintf(&wraps, "{ fix: %q, ...$variables[%d], wrap: (original) => %s },\n", c.fix, i, c.wrapper)
	}
	bundle, err := bundleWrappers(fmt.Sprintf("loaded.loadBlock($moduleUrl, $blockId, [\n%s])\n", wraps.String()))
	if err != nil {
		return Block{}, fmt.Errorf("building the block for %s: %w", block.File, err)
	}
	// The module's variables are named outside the bundle, where none of the wrappers' names can hide them.
	block.Code = fmt.Sprintf("function ($moduleUrl, $blockId) {\n(($variables) => {\n%s})([\n%s]);\n}", bundle, variables.String())
	sum := sha256.Sum256(codeLines([]byte(block.Code)))
	block.ID = hex.EncodeToString(sum[:6])
	return block, nil
}

// bundleWrappers returns entry together with as much of js/ as it uses.
func bundleWrappers(entry string) ([]byte, error) {
	var imports strings.Builder
	files, _ := fs.ReadDir(wrapperSources, "js") // An embedded directory always reads.
	for _, file := range files {
		if name := strings.TrimSuffix(file.Name(), ".js"); strings.Contains(entry, name+".") {
			fmt.Fprintf(&imports, "import * as %s from './%s'\n", name, file.Name())
		}
	}
	const namespace = "guard"
	fromEmbedded := api.Plugin{Name: namespace, Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "^"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return api.OnResolveResult{Namespace: namespace, Path: path.Base(args.Path)}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: "^"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			source, err := wrapperSources.ReadFile("js/" + args.Path)
			return api.OnLoadResult{Contents: new(string(source))}, err
		})
	}}
	result := api.Build(api.BuildOptions{
		Stdin:    &api.StdinOptions{Contents: imports.String() + entry},
		Bundle:   true,
		Format:   api.FormatESModule,
		Platform: api.PlatformNeutral,
		Target:   api.ES2022,
		Plugins:  []api.Plugin{fromEmbedded},
	})
	if len(result.Errors) > 0 {
		return nil, errors.New(result.Errors[0].Text)
	}
	return result.OutputFiles[0].Contents, nil
}
