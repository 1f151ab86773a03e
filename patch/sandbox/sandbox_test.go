package sandbox

import (
	"errors"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

// files is a package in memory.
type files map[string]string

func (f files) read(relative string) ([]byte, error) {
	if !fs.ValidPath(relative) {
		panic("the sandbox asked for a path outside the package: " + relative)
	}
	text, ok := f[relative]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(text), nil
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const testDriver = `
import { load } from 'sandbox:package'
export const probe = async (file) => JSON.stringify(await (await load(file)).default())
export const failure = (file) => load(file).then(() => 'loaded', (error) => error.code + ' ' + error.message)`

func compile(t testing.TB, contents files) *Program {
	t.Helper()
	program, err := Compile(contents.read, fstest.MapFS{"driver.js": {Data: []byte(testDriver)}}, []string{"main.js"})
	check(t, err)
	return program
}

func start(t testing.TB, program *Program) *Sandbox {
	t.Helper()
	s, err := program.Start()
	check(t, err)
	return s
}

// expect checks the result of a call. An error counts as "error: " and its text.
func expect(t *testing.T, s *Sandbox, export, argument, want string) {
	t.Helper()
	got, err := s.Call(export, argument)
	if err != nil {
		got = "error: " + err.Error()
	}
	if got != want {
		t.Errorf("%s(%s):\n got %s\nwant %s", export, argument, got, want)
	}
}

func TestAFaultFailsOnlyTheLoadsThatReachIt(t *testing.T) {
	s := start(t, compile(t, files{
		"main.js":    "export default () => 1\nexport const late = () => import('./invalid.js')",
		"invalid.js": "export const a = 1\r\n\r\nfunction unused() { return 1 + }",
		"throws.js":  "import {\n  late,\n} from './main.js'\nexport\ndefault\nnull.property",
		"rejects.js": "await null\nthrow new RangeError('late')\nexport {}",
		"string.js":  "export {}\nthrow 'text'",
		"a.js":       "import './invalid.js'",
		"b.js":       "import './throws.js'",
		"c.js":       "export * from './gone.js'",
		"d.js":       "\nimport { none } from './main.js'",
	}))
	expect(t, s, "failure", "a.js", `ERR_SYNTAX invalid.js line 3: Unexpected "}"`)
	expect(t, s, "failure", "b.js", "undefined throws.js line 6: it threw TypeError: Cannot read property 'property' of undefined")
	expect(t, s, "failure", "c.js", "ERR_MODULE_NOT_FOUND gone.js is missing")
	expect(t, s, "failure", "d.js", "ERR_SYNTAX d.js line 2: main.js has no export named none")
	expect(t, s, "failure", "rejects.js", "undefined rejects.js line 2: it threw RangeError: late")
	expect(t, s, "failure", "string.js", "undefined string.js line 2: it threw text")
	expect(t, s, "probe", "main.js", "1")
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	s := start(t, compile(t, files{
		"package.json": "\uFEFF{\r\n\"type\": \"module\", \"imports\": {\"#data\": \"./data.json\"}}",
		"data.json":    "\uFEFF[1]\r\n",
		"main.js":      "\uFEFFimport data from '#data' with { type: 'json' }\r\nexport default () => [data, `a\r\nb`] // no line break follows",
	}))
	expect(t, s, "probe", "main.js", `[[1],"a\nb"]`)
}

func TestWhatIsOutsideIsInertOnlyWhileModulesLoad(t *testing.T) {
	const declarations = `
		import Schema, { Base, helper } from '@scope/other'
		import * as net from 'node:net'
		import { createCipheriv } from 'node:crypto'
		import { Transform } from 'node:stream'
		export * from 'undici'
		class Child extends Base { static own() { return 'own' } method() { return 'method' } }
		class Filter extends Transform {}
		const config = Schema.object({ ...Schema.defaults, port: Schema.number().default(1) })
		const [first] = helper(), name = ` + "`${net.isIP}`" + `, child = new Child(), cipher = createCipheriv()
		await helper()
		const later = new net.Socket()
	`
	s := start(t, compile(t, files{"main.js": declarations + "export default () => [Child.own(), child.method(), child instanceof Child, {} instanceof Child]"}))
	expect(t, s, "probe", "main.js", `["own","method",true,false]`)

	for use, needs := range map[string]string{
		"helper()":                 "@scope/other",
		"new Child()":              "@scope/other",
		"config.port":              "@scope/other",
		"({ ...config })":          "@scope/other",
		"({}) instanceof Base":     "@scope/other",
		"later.connect()":          "node:net",
		"cipher.update('')":        "createCipheriv of node:crypto",
		"new Filter()":             "Transform of node:stream",
		"new MessageChannel()":     "MessageChannel",
		"fetch('/')":               "the network",
		"(1).toLocaleString('ru')": "Intl.NumberFormat for ru",
		"new TextDecoder('gbk')":   "the encoding gbk",
		"(await import('fs')).readdirSync('/package')": "a listing of /package",
		"process.exit()":                "process.exit",
		"(await import('../x.js')).f()": "../x.js",
	} {
		s := start(t, compile(t, files{"main.js": declarations + "export default async () => " + use}))
		expect(t, s, "probe", "main.js", "error: Error: it needs "+needs+", which the proof cannot provide")
	}
}

func TestNothingOfTheMachineShows(t *testing.T) {
	t.Setenv("SANDBOX_TEST", "set")
	contents := files{"data.txt": "as shipped", "main.js": `
		import fs from 'node:fs'
		export default () => {
			const before = fs.readFileSync('/package/data.txt', 'utf8')
			fs.writeFileSync('/package/data.txt', 'changed')
			return [process.env, before, ...['sandbox.go', '/package/../sandbox.go', '/package/..\\sandbox.go'].map(fs.existsSync)]
		}`}
	program := compile(t, contents)
	for range 2 {
		expect(t, start(t, program), "probe", "main.js", `[{},"as shipped",false,false,false]`)
	}
}

func TestEveryLoadGivesTheSameResult(t *testing.T) {
	program := compile(t, files{"main.js": `
		import { randomBytes } from 'node:crypto'
		let calls = 0
		export default async () => [++calls, Math.random(), crypto.randomUUID(), randomBytes(4), Date.now(), await new Response('a').text(), /a/gi.exec('A')]`})
	results := make([]string, 4)
	var group sync.WaitGroup
	for i := range results {
		s := start(t, program)
		group.Go(func() { results[i], _ = s.Call("probe", "main.js") })
	}
	group.Wait()
	for _, result := range results {
		if !strings.HasPrefix(result, "[1,0.") || result != results[0] {
			t.Fatalf("the results differ: %q", results)
		}
	}
}

func TestTheClockJumps(t *testing.T) {
	s := start(t, compile(t, files{"main.js": `
		const loaded = Date.now()
		setInterval(() => {}, 1000).unref()
		setTimeout(() => process.exit(), 5)
		export default async () => {
			await new Promise((resolve) => setTimeout(resolve, 60_000))
			return [performance.now(), Date.now() - loaded]
		}`}))
	expect(t, s, "probe", "main.js", "[60000,60000]")
	expect(t, s, "probe", "main.js", "[120000,120000]")
}

func TestACallThatCannotEndCostsOnlyItself(t *testing.T) {
	s := start(t, compile(t, files{
		"main.js":     "export default () => 'fine'",
		"waits.js":    "await new Promise(() => {}); export {}",
		"polls.js":    "export default () => new Promise(() => { const again = () => (globalThis.stopped || setTimeout(again)); again() })",
		"stops.js":    "export default () => (globalThis.stopped = true)",
		"loops.js":    "export {}\nfor (;;) try { (() => { for (;;); })() } catch {} finally {}",
		"recurses.js": "export default function again() { return again() + 1 }",
		"timer.js":    "export default () => new Promise(() => setTimeout(() => {\nthrow new RangeError('no') }))",
		"outside.js":  "import { f } from 'other'; export default () => f()",
	}))
	for _, file := range []string{"waits.js", "polls.js"} {
		if _, err := s.Call("probe", file); !errors.Is(err, ErrNeverSettles) {
			t.Errorf("%s: %v", file, err)
		}
	}
	expect(t, s, "probe", "stops.js", "true")
	if _, err := s.Call("probe", "loops.js"); !errors.Is(err, ErrTimeLimit) {
		t.Errorf("loops.js: %v", err)
	}
	expect(t, s, "failure", "loops.js", "undefined loops.js line 2: it ran past the time limit")
	expect(t, s, "probe", "recurses.js", "error: recurses.js line 1: recursion went past 2000 calls")
	expect(t, s, "probe", "timer.js", "error: timer.js line 2: it threw RangeError: no")
	expect(t, s, "probe", "outside.js", "error: Error: it needs other, which the proof cannot provide")
	expect(t, s, "probe", "main.js", `"fine"`)
}

func TestCodeRunsInTheScopeOfAModule(t *testing.T) {
	program := compile(t, files{
		"main.js": "export async function* parse() { yield 'original' }\nexport const fixed = 1",
		"user.js": "import { parse } from './main.js'\nconst early = parse\nexport default () => Promise.all([early, parse].map((f) => Array.fromAsync(f())))",
	})
	const block = ";((url, inner) => { parse = async function* () { yield url; yield* inner() } })(import.meta.url, parse)"
	const wrapped = `["file:///package/main.js","original"]`

	appended := start(t, program)
	appended.Append("main.js", block)
	expect(t, appended, "probe", "user.js", "["+wrapped+","+wrapped+"]")

	live := start(t, program)
	check(t, live.Evaluate("main.js", block))
	expect(t, live, "probe", "user.js", `[["original"],["original"]]`)
	check(t, live.Evaluate("main.js", block))
	expect(t, live, "probe", "user.js", `[["original"],`+wrapped+"]")
	if err := live.Evaluate("main.js", "fixed = 2"); err == nil || !strings.Contains(err.Error(), "Assignment to constant") {
		t.Errorf("assigning to a constant: %v", err)
	}
}

func TestDeclarationFollowsTheCode(t *testing.T) {
	program := compile(t, files{
		"main.js": `export * from './lib/moved.js'; import { a } from './lib/moved.js'; export { a as renamed }
			export { default as unnamed } from './lib/moved.js'; export { fetch } from 'undici'`,
		"lib/moved.js": "function t() {}; const c = t; export { t as a, c }; export default { t }",
		"broken.js":    "export { a } from './gone.js'; export { b } from './invalid.js'",
		"invalid.js":   "export function b( {",
	})
	for export, want := range map[string]Declaration{
		"a":       {"lib/moved.js", "a", "t", "function"},
		"renamed": {"lib/moved.js", "a", "t", "function"},
		"c":       {"lib/moved.js", "c", "c", "const"},
		"unnamed": {"lib/moved.js", "default", "default", "default"},
	} {
		if got, err := program.Declaration("main.js", export); got != want || err != nil {
			t.Errorf("%s: got %v, %v", export, got, err)
		}
	}
	for asked, want := range map[[2]string]error{
		{"main.js", "none"}: ErrNotExported, {"main.js", "default"}: ErrNotExported, {"main.js", "fetch"}: ErrNotExported,
		{"broken.js", "a"}: fs.ErrNotExist, {"broken.js", "b"}: ErrSyntax,
	} {
		if _, err := program.Declaration(asked[0], asked[1]); !errors.Is(err, want) {
			t.Errorf("%v: got %v, want %v", asked, err, want)
		}
	}
}

func TestResolve(t *testing.T) {
	contents := files{"package.json": `{"name": "own", "exports": "./index.js", "imports": {"#lib/*": "./lib/*.js", "#http": "undici", "#up": "./../x.js"}}`}
	for specifier, want := range map[string]string{
		"../wire.js": "lib/wire.js", "./a.js?v=1": "lib/vendors/a.js", "#lib/sse": "lib/sse.js", "own": "index.js",
		"../../../x.js": "", "/x.js": "", "#http": "", "#up": "", "#none": "", "own/x": "", "other": "", "node:fs": "", "fs": "",
	} {
		if got, inside := Resolve(contents.read, "lib/vendors/kimi.js", specifier); got != want || inside != (want != "") {
			t.Errorf("%s: got %q, %v", specifier, got, inside)
		}
	}
}

// Functions are compiled on first use, so a mistake in one that no other test calls would otherwise wait for a user.
func TestAllOfNodeCompiles(t *testing.T) {
	program := compile(t, files{})
	check(t, fs.WalkDir(builtinFiles, "node", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".js") {
			return err
		}
		file := program.source(address{origin: inNode, file: strings.TrimPrefix(path, "node/")})
		check(t, file.err)
		if file.body != nil {
			check(t, file.body.compile())
		}
		for _, declared := range file.declarations {
			if declared.deferred != nil {
				check(t, declared.deferred.compile())
			}
		}
		return nil
	}))
}
