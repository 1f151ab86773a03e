package main

import (
	"bytes"
	"errors"
	"os"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// clientBundle is committed, because an install from git has no build step.
const clientBundle = "plugin/client.js"

// bundleClient makes the one classic script that DSH's page loads. The page supplies every package that it imports.
func bundleClient() ([]byte, error) {
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{"plugin/client/index.js"},
		Bundle:      true,
		Packages:    api.PackagesExternal,
		Format:      api.FormatCommonJS,
		Target:      api.ES2022,
		Charset:     api.CharsetUTF8,
		Loader:      map[string]api.Loader{".css": api.LoaderText},
		Banner: map[string]string{"js": "/* Built from plugin/client/ by npm run build:client. */ " +
			"window.__ModuleLoader__.load({ id: 'dsh-channel-guard', factory(require) { const module = {};"},
		Footer: map[string]string{"js": "return module.exports } })"},
	})
	if problems := append(result.Errors, result.Warnings...); len(problems) > 0 {
		return nil, errors.New(strings.Join(api.FormatMessages(problems, api.FormatMessagesOptions{}), ""))
	}
	return result.OutputFiles[0].Contents, nil
}

func writeClient() error {
	bundle, err := bundleClient()
	if err != nil {
		return err
	}
	return os.WriteFile(clientBundle, bundle, 0o644)
}

func checkClient() error {
	bundle, err := bundleClient()
	if err != nil {
		return err
	}
	if committed, _ := os.ReadFile(clientBundle); !bytes.Equal(committed, bundle) {
		return errors.New("FAILED: " + clientBundle + " is out of date; run `npm run build:client` and commit it")
	}
	return nil
}
