package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// bundles are the generated files. They are committed, because an install from git has no build step.
var bundles = []api.BuildOptions{
	// The one classic script that DSH's page loads. The page supplies every package that it imports.
	{
		Outfile:     "plugin/client.js",
		EntryPoints: []string{"plugin/client/index.js"},
		Packages:    api.PackagesExternal,
		Format:      api.FormatCommonJS,
		Charset:     api.CharsetUTF8,
		Loader:      map[string]api.Loader{".css": api.LoaderText},
		Banner: map[string]string{"js": "/* Built from plugin/client/ by npm run build:client. */ " +
			"window.__ModuleLoader__.load({ id: 'dsh-channel-guard', factory(require) { const module = {};"},
		Footer: map[string]string{"js": "return module.exports } })"},
	},
	// The host half, since each module would cost DSH's boot half a millisecond. What is imported on demand still runs on
	// demand. It stands beside host/paths.js, which finds the package from its own URL.
	{
		Outfile:     "plugin/host/bundle.js",
		EntryPoints: []string{"plugin/index.js"},
		Format:      api.FormatESModule,
		Plugins:     []api.Plugin{builtinsOnDemand, manifestFromDisk},
		Banner:      map[string]string{"js": "// Built from plugin/index.js by npm run build:client."},
	},
}

// builtinsOnDemand keeps Node's modules out of the bundle's imports, which would all be loaded at boot.
var builtinsOnDemand = api.Plugin{Name: "builtins", Setup: func(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: "^node:"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		return api.OnResolveResult{Namespace: "builtin", Path: args.Path}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: "^", Namespace: "builtin"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		return api.OnLoadResult{Contents: new(fmt.Sprintf("module.exports = process.getBuiltinModule(%q)", args.Path))}, nil
	})
}}

// manifestFromDisk leaves manifest.json out, because the release tool writes its pins after the bundle is made.
var manifestFromDisk = api.Plugin{Name: "manifest", Setup: func(build api.PluginBuild) {
	build.OnLoad(api.OnLoadOptions{Filter: `manifest\.json$`}, func(api.OnLoadArgs) (api.OnLoadResult, error) {
		const read = `process.getBuiltinModule('node:fs').readFileSync(new URL('../../manifest.json', import.meta.url), 'utf8')`
		return api.OnLoadResult{Contents: new("export default JSON.parse(" + read + ".trim())"), Loader: api.LoaderJS}, nil
	})
}}

// eachBundle builds every generated file in memory, and hands it to use.
func eachBundle(use func(path string, bundle []byte) error) error {
	for _, options := range bundles {
		options.Bundle, options.Target = true, api.ES2022
		result := api.Build(options)
		if problems := append(result.Errors, result.Warnings...); len(problems) > 0 {
			return errors.New(strings.Join(api.FormatMessages(problems, api.FormatMessagesOptions{}), ""))
		}
		if err := use(options.Outfile, result.OutputFiles[0].Contents); err != nil {
			return err
		}
	}
	return nil
}

func writeClient() error {
	return eachBundle(func(path string, bundle []byte) error { return os.WriteFile(path, bundle, 0o644) })
}

func checkClient() error {
	return eachBundle(func(path string, bundle []byte) error {
		if committed, _ := os.ReadFile(path); !bytes.Equal(committed, bundle) {
			return errors.New("FAILED: " + path + " is out of date; run `npm run build:client` and commit it")
		}
		return nil
	})
}
