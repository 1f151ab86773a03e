package source

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
)

type files map[string]string

func (f files) open() *Package {
	return Open(func(file string) ([]byte, error) {
		if text, ok := f[file]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}, nil)
}

func TestDeclarationFollowsTheCode(t *testing.T) {
	pkg := files{
		"main.js": "\uFEFF" + `export * from './moved.js'; export * from './main.js'; import { a, } from './moved.js'; export { a as renamed }
			export { default as unnamed } from './moved.js'; export { fetch } from 'undici' /* export function none() {} */`,
		"moved.js":   "function t() { using u = null }; const c = t; export { t as a, c }; export default t; export let { l } = {}",
		"broken.js":  "export { a } from './gone.js'; export { b } from './invalid.js'",
		"invalid.js": "export function b( {",
	}.open()
	for export, want := range map[string]Declaration{
		"a":       {"moved.js", "t", "a", Function},
		"renamed": {"moved.js", "t", "a", Function},
		"c":       {"moved.js", "c", "c", Constant},
		"l":       {"moved.js", "l", "l", Variable},
		"unnamed": {"moved.js", "", "default", Unnamed},
	} {
		if got, err := pkg.Declaration("main.js", export); got != want || err != nil {
			t.Errorf("%s: got %v, %v", export, got, err)
		}
	}
	for _, export := range []string{"none", "default", "fetch"} {
		if _, err := pkg.Declaration("main.js", export); !errors.Is(err, ErrNotExported) {
			t.Errorf("%s: %v", export, err)
		}
	}
	for export, want := range map[string]string{"a": "gone.js", "b": "invalid.js"} {
		_, err := pkg.Declaration("broken.js", export)
		if damaged, ok := errors.AsType[*FileError](err); !ok || damaged.File != want {
			t.Errorf("%s: %v", export, err)
		}
	}
}

func TestResolve(t *testing.T) {
	pkg := files{"package.json": `{"name": "own", "exports": "./index.js", "imports": {"#lib/*": "./lib/*.js", "#http": "undici", "#up": "./../x.js"}}`}.open()
	for specifier, want := range map[string]string{
		"../wire.js": "lib/wire.js", "./a.js?v=1": "lib/vendors/a.js", "#lib/sse": "lib/sse.js", "own": "index.js",
		"../../../x.js": "", "/x.js": "", "#http": "", "#up": "", "#none": "", "own/x": "", "other": "", "node:fs": "", "fs": "",
	} {
		if got, inside := pkg.Resolve("lib/vendors/kimi.js", specifier); got != want || inside != (want != "") {
			t.Errorf("%s: got %q, %v", specifier, got, inside)
		}
	}
}

func TestOnlyCodeLeadsToAFile(t *testing.T) {
	walk := files{
		"index.js": "// import './comment.js'\n/** @type {import('./type.js')} */ const text = \"from './string.js'\"\nexport { a } from './a.js'",
		"a.js":     "export const a = (id) => [import('./lazy.js'), import(`./vendors/${id}.js`)]",
	}.open().Walk([]string{"comment.js", "type.js", "string.js", "vendors/kimi.js"})
	if got := slices.Collect(walk.Files); !slices.Equal(got, []string{"index.js", "a.js", "lazy.js", "vendors/kimi.js"}) {
		t.Errorf("got %q", got)
	}
}

func TestAnExcerptLeavesOutOnlyWhatNothingNames(t *testing.T) {
	const functions = "export function a() { b() }; export function b() {}; export function c() {}; export function d() {}; export { d as e }"
	for main, want := range map[string]string{
		"import { a } from './lib.js'":             "abd",
		"import './lib.js'":                        "bd",
		"export { c as other } from './lib.js'":    "bcd",
		"import * as all from './lib.js'":          "abcd",
		"export * from './lib.js'":                 "abcd",
		"import './lib.js'; import('./lib.js')":    "abcd",
		"import './lib.js'; import './between.js'": "bcd",
	} {
		pkg := files{"main.js": main, "lib.js": functions, "between.js": "import { c } from './lib.js'"}.open()
		code, got := string(pkg.Excerpt(map[string][]string{"main.js": nil}).Parts["lib.js"].Code()), ""
		for _, name := range "abcd" {
			if strings.Contains(code, "function "+string(name)) {
				got += string(name)
			}
		}
		if got != want {
			t.Errorf("%s: it has %q, want %q", main, got, want)
		}
	}
}
