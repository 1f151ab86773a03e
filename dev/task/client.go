package main

import (
	"bytes"
	"errors"
	"os"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// pageBundle is the one classic script that DSH's page loads. The page supplies every package that it imports.
var pageBundle = api.BuildOptions{
	Outfile:     "plugin/client.js",
	EntryPoints: []string{"plugin/client/index.js"},
	Packages:    api.PackagesExternal,
	Format:      api.FormatCommonJS,
	Charset:     api.CharsetUTF8,
	Loader:      map[string]api.Loader{".css": api.LoaderText},
	Banner: map[string]string{"js": "/* Built from plugin/client/ by npm run build:client. */ " +
		"window.__ModuleLoader__.load({ id: 'dsh-channel-guard', factory(require) { const module = {};"},
	Footer: map[string]string{"js": "return module.exports } })"},
}

// bundle builds in memory, and takes a warning for an error.
func bundle(options api.BuildOptions) (api.BuildResult, error) {
	options.Bundle, options.Target = true, api.ES2022
	result := api.Build(options)
	if problems := append(result.Errors, result.Warnings...); len(problems) > 0 {
		return result, errors.New(strings.Join(api.FormatMessages(problems, api.FormatMessagesOptions{}), ""))
	}
	return result, nil
}

// eachBundle builds every generated file, and hands it to use. They are committed, because an install from git has no build step.
func eachBundle(use func(path string, bundle []byte) error) error {
	bundles, err := hostBundles()
	if err != nil {
		return err
	}
	for _, options := range append(bundles, pageBundle) {
		result, err := bundle(options)
		if err != nil {
			return err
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
