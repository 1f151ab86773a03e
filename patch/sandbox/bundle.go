package sandbox

import (
	"embed"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
	"github.com/evanw/esbuild/pkg/api"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/driver"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

//go:embed js/*.js
var ownFiles embed.FS

// ownCode is js/main.js with the driver.
var ownCode = sync.OnceValues(func() (*goja.Program, error) {
	return bundle("import './js/main.js'", func(args api.OnResolveArgs) string {
		return path.Join(path.Dir(args.Importer), args.Path)
	}, func(file string) (string, error) {
		if name, isDriver := strings.CutPrefix(file, "../driver/"); isDriver {
			text, err := driver.Files.ReadFile(name)
			return string(text), err
		}
		text, err := ownFiles.ReadFile(file)
		return string(text), err
	})
})

// These begin the names of the modules that are no files of the package.
const (
	// A module outside may be imported, and ends the run when an export that the sandbox lacks is used.
	outside = "outside:"
	// A refused module ends the run when it is loaded.
	refused = "refused:"
)

// compile bundles the roots so that each is evaluated only when it is loaded.
func (p *Program) compile(roots []string) (*goja.Program, error) {
	var entry strings.Builder
	for _, root := range roots {
		fmt.Fprintf(&entry, "if (file === %q) return import(%q)\n", root, root)
	}
	return bundle("$host.resetGlobals()\n$host.load = (file) => {\n"+entry.String()+"}", p.resolve, p.load)
}

func (p *Program) resolve(args api.OnResolveArgs) string {
	if args.Importer == entryName {
		return args.Path
	}
	importer, _ := p.pkg.Outline(args.Importer) // It has been loaded.
	file, inside := p.pkg.Resolve(args.Importer, args.Path)
	isStatic := args.Kind == api.ResolveJSImportStatement
	switch isForEffect := len(importer.ImportedNames[args.Path]) == 0; {
	case !inside && isStatic && !isForEffect:
		return outside + args.Path
	case !inside, args.Kind == api.ResolveJSRequireCall, len(args.With) > 0, strings.Contains(args.Path, "?"), !isStatic && !p.pkg.Exists(file):
		return refused + args.Path
	}
	return file
}

func (p *Program) load(file string) (string, error) {
	if specifier, isOutside := strings.CutPrefix(file, outside); isOutside {
		return fmt.Sprintf("module.exports = $host.outside(%q)", specifier), nil
	}
	if specifier, isRefused := strings.CutPrefix(file, refused); isRefused {
		return fmt.Sprintf("module.exports = $host.refuse(%q)", "this way of loading "+specifier), nil
	}
	outline, err := p.pkg.Outline(file)
	if err != nil {
		return "", err
	}
	part := p.excerpt.Parts[file]
	if !outline.IsModule || part == nil {
		return "", lacks("CommonJS, or whatever else " + file + " is written in")
	}
	// esbuild would search the working directory for the files that such a name may match.
	if outline.ComputesImport {
		return "", lacks("an import of a computed name, which " + file + " has")
	}
	if at := slices.IndexFunc(outline.Patterns(), misreadsPattern); at >= 0 {
		return "", lacks(fmt.Sprintf("the regular expression %s of %s", outline.Patterns()[at], file))
	}
	return p.added.To(file, part.Code()), nil
}

const entryName = "<entry>"

// bundle has esbuild link the modules and lower what goja lacks. The program's value is a function of the host.
func bundle(entry string, resolve func(api.OnResolveArgs) string, load func(file string) (string, error)) (*goja.Program, error) {
	const namespace = "sandbox"
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{entryName}, Bundle: true, Format: api.FormatESModule, Platform: api.PlatformNeutral, Target: api.ES2022,
		MinifyWhitespace: true, LegalComments: api.LegalCommentsNone, IgnoreAnnotations: true,
		// goja has optional chains, but corrupts its stack when `a?.(...b)` stops early.
		Supported: map[string]bool{"async-generator": false, "dynamic-import": false, "optional-chain": false},
		Define:    map[string]string{"import.meta": "$host.meta"},
		Plugins: []api.Plugin{{Name: namespace, Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: "^"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
				if args.Kind == api.ResolveEntryPoint {
					return api.OnResolveResult{Namespace: namespace, Path: entryName}, nil
				}
				return api.OnResolveResult{Namespace: namespace, Path: resolve(args)}, nil
			})
			build.OnLoad(api.OnLoadOptions{Filter: "^"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
				if args.Path == entryName {
					return api.OnLoadResult{Contents: &entry}, nil
				}
				text, err := load(args.Path)
				return api.OnLoadResult{Contents: &text}, err
			})
		}}},
	})
	if len(result.Errors) > 0 {
		return nil, buildError(result.Errors)
	}
	// js/generators.js takes the place of three of its helpers.
	text := fmt.Sprintf(`(function ($host) {
		%s
		var [__await, __asyncGenerator, __yieldStar] = $host.generatorHelpers })`, result.OutputFiles[0].Contents)
	tree, err := goja.Parse("bundle", text, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, lacks(fmt.Sprintf("some syntax (%v)", err))
	}
	program, err := goja.CompileAST(tree, true)
	if err != nil {
		return nil, lacks(fmt.Sprintf("some syntax (%v)", err))
	}
	return program, nil
}

// buildError prefers a damaged file, which no engine could load.
func buildError(messages []api.Message) error {
	for _, message := range messages {
		cause, _ := message.Detail.(error)
		if damaged, isDamaged := errors.AsType[*source.FileError](cause); isDamaged {
			return damaged
		}
	}
	if cause, isOurs := messages[0].Detail.(error); isOurs {
		return cause
	}
	return fmt.Errorf("%w: the guard's sandbox cannot link it: %s", driver.ErrCannotTell, messages[0].Text)
}
