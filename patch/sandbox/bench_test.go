package sandbox

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

var benchmarkFiles = []string{"lib/wire.js", "lib/messages.js", "lib/vendors/kimi.js"}

const benchmarkDriver = `
import { load } from 'sandbox:package'
export const run = async (file) => typeof (await load(file)).streamOnce`

// subscriptions reads the package that SUBSCRIPTIONS_DIR names, or else the stand-in, into memory.
func subscriptions(b *testing.B) files {
	root, contents := os.DirFS(cmp.Or(os.Getenv("SUBSCRIPTIONS_DIR"), "../../e2e/subscriptions")), files{}
	check(b, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, readErr := fs.ReadFile(root, path)
			contents[path], err = string(data), readErr
		}
		return err
	}))
	return contents
}

// enlarged adds 100 imported modules, 1 MB in all, as e2e/bench/commands.js does.
func enlarged(contents files) files {
	var module strings.Builder
	for n := range 100 {
		fmt.Fprintf(&module, "export function f%d(list) { return list.filter((item) => /^a%d/i.test(item.name)).map((item) => item.id) }\n", n, n)
	}
	for n := range 100 {
		contents[fmt.Sprintf("lib/extra%d.js", n)] = module.String()
		contents["lib/messages.js"] += fmt.Sprintf("\nexport { f0 as extra%d } from './extra%d.js'", n, n)
	}
	return contents
}

func BenchmarkSandbox(b *testing.B) {
	driver := fstest.MapFS{"driver.js": {Data: []byte(benchmarkDriver)}}
	for _, size := range []struct {
		name     string
		contents files
	}{{"usual", subscriptions(b)}, {"1MB-more", enlarged(subscriptions(b))}} {
		program, err := Compile(size.contents.read, driver, benchmarkFiles)
		check(b, err)
		b.Run(size.name+"/compile", func(b *testing.B) {
			for b.Loop() {
				_, err := Compile(size.contents.read, driver, benchmarkFiles)
				check(b, err)
			}
		})
		b.Run(size.name+"/start-and-load", func(b *testing.B) {
			for b.Loop() {
				_, err := start(b, program).Call("run", "lib/vendors/kimi.js")
				check(b, err)
			}
		})
	}
}
