package patch

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// A Reader returns the file at a slash-separated path inside the package.
type Reader func(relative string) ([]byte, error)

const (
	guardSpace   = "guard"
	packageSpace = "package"
	// bareSuffix imports a second copy of a file, as it is without the planned block.
	bareSuffix = "?bare"
)

// bundleSandbox lowers the package to what goja runs, which has no modules or async generators.
func bundleSandbox(entry string, read Reader) ([]byte, error) {
	return bundle(entry, read, api.BuildOptions{
		Format: api.FormatESModule,
		Target: api.ES2022,
		Define: map[string]string{"import.meta.url": `"file:///package/lib/vendors/module.js"`},
		Supported: map[string]bool{
			"async-generator": false, "for-await": false, "dynamic-import": false, "import-meta": false,
			"hashbang": false,
			// deferRegExps copes with any literal.
			"regexp-set-notation": true,
		},
	})
}

// bundle never lets esbuild near the disk: every module is embedded or comes from read.
func bundle(entry string, read Reader, options api.BuildOptions) ([]byte, error) {
	options.Stdin = &api.StdinOptions{Contents: entry}
	options.Bundle = true
	options.Platform = api.PlatformNeutral
	options.LegalComments = api.LegalCommentsNone
	options.Plugins = []api.Plugin{{Name: guardSpace, Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "^"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			return resolve(args, read), nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: "^"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			load := embedded.ReadFile
			if args.Namespace == packageSpace {
				load = read
			}
			source, err := load(args.Path)
			if err != nil {
				return api.OnLoadResult{Errors: []api.Message{{Text: err.Error()}}}, nil
			}
			text, loader := string(source), api.LoaderJS
			if path.Ext(args.Path) == ".json" {
				loader = api.LoaderJSON
			}
			return api.OnLoadResult{Contents: &text, Loader: loader}, nil
		})
	}}}
	result := api.Build(options)
	if len(result.Errors) == 0 {
		return result.OutputFiles[0].Contents, nil
	}
	first := result.Errors[0]
	if first.Location == nil || !strings.HasPrefix(first.Location.File, packageSpace) {
		return nil, errors.New(first.Text)
	}
	file := strings.TrimSuffix(strings.TrimPrefix(first.Location.File, packageSpace+":"), bareSuffix)
	return nil, fmt.Errorf("%s line %d: %s", file, first.Location.Line, first.Text)
}

func resolve(args api.OnResolveArgs, read Reader) api.OnResolveResult {
	// With no side effects, only the modules that the probes use are evaluated.
	result := api.OnResolveResult{Namespace: args.Namespace, SideEffects: api.SideEffectsFalse}
	if args.Namespace != guardSpace && args.Namespace != packageSpace { // the entry
		result.Namespace, result.Path, _ = strings.Cut(args.Path, ":")
		return result
	}
	if args.Namespace == guardSpace && args.Path == "./globals.js" {
		result.SideEffects = api.SideEffectsTrue // It is imported for nothing else.
	}
	result.Path = path.Join(path.Dir(args.Importer), args.Path)
	inside := (strings.HasPrefix(args.Path, "./") || strings.HasPrefix(args.Path, "../")) && fs.ValidPath(result.Path)
	if inside && args.Kind != api.ResolveJSImportStatement {
		// Node loads these late, so one that cannot be read matters only if a probe reaches it.
		_, err := read(result.Path)
		inside = err == nil
	}
	if !inside {
		result.Namespace, result.Path = guardSpace, "sandbox/outside.cjs"
	}
	return result
}
