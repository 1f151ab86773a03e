package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// The host half is two generated files, since each module would cost DSH's boot half a millisecond. They stand beside
// host/paths.js, which finds the package from its own URL.
const (
	hostEntry = "plugin/index.js"
	// bootFile has the modules that the entry imports with statements.
	bootFile = "plugin/host/bundle.js"
	// laterFile has those that are reached only through import().
	laterFile = "plugin/host/bundle-later.js"

	hostBanner = "// Built from " + hostEntry + " by npm run build:client."
)

// bootPrelude begins bootFile. Compiling laterFile would slow the boot, while reading it takes next to nothing.
const bootPrelude = `
// These are read now, so that an upgrade or an uninstall under a running DSH cannot take them away.
const readAtBoot = (file) => process.getBuiltinModule("node:fs").readFileSync(new URL(file, import.meta.url));
const manifestAtBoot = JSON.parse(String(readAtBoot("../../manifest.json")).trim());
const laterBytes = readAtBoot("bundle-later.js");
let bootModules, laterModules;
function loadLater(path) {
  laterModules ??= process.getBuiltinModule("node:vm").compileFunction(
    laterBytes + "return later.default",
    ["bootModules", "manifestAtBoot", "importMeta"],
    { filename: new URL("bundle-later.js", import.meta.url).href },
  )(bootModules, manifestAtBoot, import.meta);
  return laterModules[path]();
}`

// hostBundles returns the options for bootFile and laterFile. Each module goes into one of them, so it has one instance.
func hostBundles() ([]api.BuildOptions, error) {
	imports, err := hostImports()
	if err != nil {
		return nil, err
	}
	atBoot := map[string]bool{}
	var visit func(module string)
	visit = func(module string) {
		atBoot[module] = true
		for _, imported := range imports[module] {
			if imported.Kind == "import-statement" && !atBoot[imported.Path] {
				visit(imported.Path)
			}
		}
	}
	visit(hostEntry)

	// These are the modules that each file needs of the other.
	offeredByBoot, offeredByLater := map[string]bool{}, map[string]bool{}
	for module, itsImports := range imports {
		for _, imported := range itsImports {
			switch {
			case !strings.HasSuffix(imported.Path, ".js"): // Each file reaches Node's modules and the manifest by itself.
			case atBoot[module] && !atBoot[imported.Path]:
				offeredByLater[imported.Path] = true
			case !atBoot[module] && atBoot[imported.Path]:
				offeredByBoot[imported.Path] = true
			}
		}
	}

	boot := fmt.Sprintf("export * from './%s'\n", hostEntry)
	var bootEntries, laterEntries string
	for i, module := range slices.Sorted(maps.Keys(offeredByBoot)) {
		boot += fmt.Sprintf("import * as module%d from './%s'\n", i, module)
		bootEntries += fmt.Sprintf("%q: module%d,\n", module, i)
	}
	for _, module := range slices.Sorted(maps.Keys(offeredByLater)) {
		laterEntries += fmt.Sprintf("%q: () => require('./%[1]s'),\n", module)
	}
	return []api.BuildOptions{
		{
			Outfile: bootFile,
			Stdin:   &api.StdinOptions{ResolveDir: ".", Contents: boot + "bootModules = {\n" + bootEntries + "}"},
			Format:  api.FormatESModule,
			Plugins: []api.Plugin{builtinsOnDemand, manifestFromDisk, fromOtherFile(offeredByLater, "loadLater(%q)")},
			Banner:  map[string]string{"js": hostBanner + bootPrelude},
		},
		{
			Outfile:    laterFile,
			Stdin:      &api.StdinOptions{ResolveDir: ".", Contents: "export default {\n" + laterEntries + "}"},
			Format:     api.FormatIIFE,
			GlobalName: "later",
			Define:     map[string]string{"import.meta": "importMeta"},
			Plugins:    []api.Plugin{builtinsOnDemand, manifestFromDisk, fromOtherFile(offeredByBoot, "bootModules[%q]")},
			Banner:     map[string]string{"js": hostBanner + "\n'use strict';"},
		},
	}, nil
}

// A moduleImport is one import of a module, as esbuild's metafile has it.
type moduleImport struct{ Path, Kind string }

// hostImports returns the imports of each module of the host half.
func hostImports() (map[string][]moduleImport, error) {
	result, err := bundle(api.BuildOptions{
		EntryPoints: []string{hostEntry}, Format: api.FormatESModule, Metafile: true, Plugins: []api.Plugin{builtinsOnDemand},
	})
	if err != nil {
		return nil, err
	}
	var metafile struct {
		Inputs map[string]struct{ Imports []moduleImport }
	}
	err = json.Unmarshal([]byte(result.Metafile), &metafile)
	imports := map[string][]moduleImport{}
	for module, input := range metafile.Inputs {
		imports[module] = input.Imports
	}
	return imports, err
}

// fromOtherFile replaces each of the modules by an expression that gives its named exports. format gets the module's path.
func fromOtherFile(modules map[string]bool, format string) api.Plugin {
	return api.Plugin{Name: "other file", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: `^\.`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			root, err := filepath.Abs(".")
			if err != nil {
				return api.OnResolveResult{}, err
			}
			dir, err := filepath.Rel(root, args.ResolveDir)
			if module := path.Join(filepath.ToSlash(dir), args.Path); modules[module] {
				return api.OnResolveResult{Namespace: "other", Path: module}, nil
			}
			return api.OnResolveResult{}, err
		})
		build.OnLoad(api.OnLoadOptions{Filter: "^", Namespace: "other"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			return api.OnLoadResult{Contents: new("module.exports = " + fmt.Sprintf(format, args.Path))}, nil
		})
	}}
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
		return api.OnLoadResult{Contents: new("export default manifestAtBoot"), Loader: api.LoaderJS}, nil
	})
}}
