package patch

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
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
	ID     string `json:"id"`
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

// A wrapping is the wrapper for one fix, and the function to put it around.
type wrapping struct {
	fix      *fix
	function source.Declaration
	// places are the function's variable and its copies, as the left side of an assignment.
	places  string
	wrapper wrapper
}

//go:embed js/*.js
var wrapperSources embed.FS

// newBlocks makes one block from each list of wrappings, whose functions must all be declared in one file.
// A function declaration is a variable that importers see live, so no line of the file has to be matched.
func newBlocks(byFile [][]wrapping) ([]Block, error) {
	var entries []string
	for _, wrappings := range byFile {
		entries = append(entries, entryFor(wrappings))
	}
	bundles, err := bundleWrappers(entries)
	if err != nil {
		return nil, fmt.Errorf("building the patch: %w", err)
	}

	var blocks []Block
	for i, wrappings := range byFile {
		block := Block{File: wrappings[0].function.File}
		var variables strings.Builder
		for _, c := range wrappings {
			block.Wraps = append(block.Wraps, Wrap{ID: c.fix.id, Fix: c.fix.name, Export: c.function.Export})
			fmt.Fprintf(&variables, "  { get: () => %s, set: ($replacement) => { %s = $replacement } },\n", c.function.Local, c.places)
		}
		// The module's variables are named outside the bundle, where none of the wrappers' names can hide them.
		block.Code = fmt.Sprintf("function ($moduleUrl, $blockId) {\n(($variables) => {\n%s})([\n%s]);\n}", bundles[i], variables.String())
		block.ID = shortHash(codeLines([]byte(block.Code)))
		blocks = append(blocks, block)
	}
	return blocks, nil
}

func shortHash(data []byte) string { return disk.Hash(data)[:12] }

// entryFor returns the module that puts the chosen wrappers in place.
func entryFor(wrappings []wrapping) string {
	code := "loaded.loadBlock($moduleUrl, $blockId, [\n"
	for i, c := range wrappings {
		code += fmt.Sprintf("{ fix: %q, ...$variables[%d], wrap: (original) => %s },\n", c.fix.name, i, c.wrapper)
	}
	code += "])\n"
	files, _ := fs.ReadDir(wrapperSources, "js") // An embedded directory always reads.
	for _, file := range files {
		if name := strings.TrimSuffix(file.Name(), ".js"); strings.Contains(code, name+".") {
			code += fmt.Sprintf("import * as %s from './%s'\n", name, file.Name())
		}
	}
	return code
}

// bundleWrappers returns each entry together with as much of js/ as it uses. One build serves them all,
// so that each file of js/ is parsed once.
func bundleWrappers(entries []string) (bundles []string, err error) {
	const namespace = "guard"
	options := api.BuildOptions{Bundle: true, Format: api.FormatESModule, Platform: api.PlatformNeutral, Target: api.ES2022, Outdir: "/"}
	entryNamed := map[string]string{}
	for _, entry := range entries {
		// The name ends up in a comment of the bundle, so it must not depend on which other files are patched.
		name := "entry-" + shortHash([]byte(entry)) + ".js"
		entryNamed[name], options.EntryPoints = entry, append(options.EntryPoints, name)
	}
	options.Plugins = []api.Plugin{{Name: namespace, Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "^"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return api.OnResolveResult{Namespace: namespace, Path: path.Base(args.Path)}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: "^"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			if entry, isEntry := entryNamed[args.Path]; isEntry {
				return api.OnLoadResult{Contents: &entry}, nil
			}
			text, err := wrapperSources.ReadFile("js/" + args.Path)
			return api.OnLoadResult{Contents: new(string(text))}, err
		})
	}}}
	result := api.Build(options)
	if len(result.Errors) > 0 {
		return nil, errors.New(result.Errors[0].Text)
	}
	bundles = make([]string, len(entries))
	for _, file := range result.OutputFiles {
		bundles[slices.Index(options.EntryPoints, filepath.Base(file.Path))] = string(file.Contents)
	}
	return bundles, nil
}
