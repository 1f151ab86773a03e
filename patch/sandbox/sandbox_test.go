package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/drivertest"
	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/driver"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/node"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

type files = map[string]string

func programOf(pkg *source.Package, roots ...string) *Program {
	called := map[string][]string{}
	for _, root := range roots {
		called[root] = []string{"run"}
	}
	return NewProgram(pkg, pkg.Excerpt(called), nil, roots)
}

func inSandbox(t *testing.T, main string) (string, error) {
	t.Helper()
	_, pkg := drivertest.Package(t, files{"main.js": main, "data.json": "1", "old.js": "module.exports = 1", "other.js": "export {}"})
	return drivertest.Run(programOf(pkg, "main.js"), "main.js")
}

func inNode(t *testing.T, main string) string {
	t.Helper()
	root, pkg := drivertest.Package(t, files{"main.js": main})
	engine := node.New(t.Context(), root)
	defer engine.Close()
	standin.Must(t, engine.Find())
	got, err := drivertest.Run(engine.NewProgram(pkg, nil), "main.js")
	standin.Must(t, err)
	return got
}

func TestWhatIsThereBehavesAsInNode(t *testing.T) {
	cases := standin.Read(t, "testdata/like-node.js")
	answer, err := inSandbox(t, cases)
	standin.Must(t, err)
	var got, want map[string]json.RawMessage
	standin.Must(t, errors.Join(json.Unmarshal([]byte(answer), &got), json.Unmarshal([]byte(inNode(t, cases)), &want)))
	for name := range want {
		if string(got[name]) != string(want[name]) {
			t.Errorf("%s:\nsandbox: %s\nNode:    %s", name, got[name], want[name])
		}
	}
}

func TestAnythingElseEndsTheRunEvenIfItIsCaught(t *testing.T) {
	const imports = `import Schema, { LlmError } from 'elsewhere'
		import * as os from 'node:os'
		import { randomBytes, createHash } from 'node:crypto'
		import { readFileSync } from 'node:fs'
		const ownText = () => readFileSync(new URL('./package.json', import.meta.url), 'utf8')`
	if got, err := inSandbox(t, drivertest.Module(imports, "typeof window")); got != `"undefined"` {
		t.Fatalf("importing alone is refused: %s, %v", got, err)
	}
	for _, use := range []string{
		`'text' instanceof LlmError`, `typeof LlmError`, `Schema.object()`, `Schema()`, `new Schema()`, `os.homedir`, `randomBytes`,
		`createHash('md5').digest('hex')`, `typeof Intl`, `'Buffer' in globalThis`, `globalThis.structuredClone?.(1)`, `fetch('')`,
		`process.env.HOME`, `process.versions`, `import.meta.dirname`, `new URL('../x', import.meta.url)`, `new URL('https://A.example:443')`,
		`new Date().toLocaleDateString('zh-CN')`, `'a'.localeCompare('B')`, `RegExp.$1`, `String(run)`, `run().throw(1)`,
		`/[\uD800-\uDBFF][\uDC00-\uDFFF]/`, `/[😀]/`, `new RegExp('[\\ud800-\\udbff]')`, `RegExp('[\ud800-\udbff]')`, `/a/d`, `/[\w--a]/v`,
		`JSON.parse('"\\ud800"')`, `new TextDecoder().decode(Uint8Array.of(255))`, `new ReadableStream().pipeThrough`,
		`readFileSync('package.json', 'utf8')`, `readFileSync(new URL('./package.json', import.meta.url))`, `ownText().length`,
		`JSON.parse(ownText()).name`, `'v' + JSON.parse(ownText()).version`, `new URL('./package.json', 'https://a.example/')`,
		`import('./gone.js')`, `import('./old.js')`, `import('./other.js?again')`, `import('./data.json', { with: { type: 'json' } })`, `import('node:fs')`,
		"import(`./${typeof run}.js`)", `(function again() { again() })()`,
	} {
		_, err := inSandbox(t, drivertest.Module(imports, "(async () => "+use+")().catch(() => {})"))
		if !errors.Is(err, driver.ErrCannotTell) {
			t.Errorf("%s: %v", use, err)
		}
	}
	if _, err := inSandbox(t, drivertest.Module("import 'a-polyfill'", "1")); !errors.Is(err, driver.ErrCannotTell) {
		t.Errorf("an import for its side effects: %v", err)
	}
}

// Code that tests for a member must not find it absent in the sandbox alone.
func TestEveryMemberThatNodeHasIsThereOrRefused(t *testing.T) {
	owners := []string{"globalThis", "JSON", "Math", "Reflect", "new ReadableStream().getReader()", "new AbortController().signal", "new Response('')"}
	for name := range strings.FieldsSeq(`AbortController AbortSignal Array ArrayBuffer Date Error Map Number Object Promise ReadableStream
		RegExp Response Set String Symbol TextDecoder TextEncoder Uint8Array`) {
		owners = append(owners, name, name+".prototype")
	}
	const names = `function names(owner) { return owner ? [...Object.getOwnPropertyNames(owner), ...names(Object.getPrototypeOf(owner))] : [] }`
	list := drivertest.Module(names, "["+strings.Join(owners, ",")+"].map(names)")
	answer, err := inSandbox(t, list)
	standin.Must(t, err)
	var has, wanted [][]string
	standin.Must(t, errors.Join(json.Unmarshal([]byte(answer), &has), json.Unmarshal([]byte(inNode(t, list)), &wanted)))
	for at, owner := range owners {
		for _, name := range wanted[at] {
			if slices.Contains(has[at], name) {
				continue
			}
			if _, err := inSandbox(t, drivertest.Module("", fmt.Sprintf("%s[%q]", owner, name))); !errors.Is(err, driver.ErrCannotTell) {
				t.Errorf("%s.%s is silently absent", owner, name)
			}
		}
	}
}

func TestAFaultFailsOnlyTheLoadsThatReachIt(t *testing.T) {
	contents := files{
		"fine.js": drivertest.Module("await 0", "1"), "a.js": "import './invalid.js'", "b.js": "export * from './gone.js'",
		"invalid.js": "export const a = 1\r\n\r\nfunction unused() { return 1 + }",
	}
	_, pkg := drivertest.Package(t, contents)
	program := programOf(pkg, "fine.js", "a.js", "b.js")
	if got, err := drivertest.Run(program, "fine.js"); got != "1" {
		t.Errorf("got %s, %v", got, err)
	}
	for file, want := range (files{"a.js": `invalid.js line 3: Unexpected "}"`, "b.js": "gone.js is missing"}) {
		_, err := drivertest.Run(program, file)
		if damaged, ok := errors.AsType[*source.FileError](err); !ok || damaged.Error() != want {
			t.Errorf("%s: %v", file, err)
		}
	}
}

// A half-finished install would otherwise be compiled again for every trial of a proof.
func TestAFaultElsewhereCostsOneCompilationAFile(t *testing.T) {
	var reads atomic.Int32
	pkg := source.Open(func(file string) ([]byte, error) {
		if file != "fine.js" {
			return nil, fs.ErrNotExist
		}
		reads.Add(1)
		return []byte(drivertest.Module("", "1")), nil
	}, nil)
	program := programOf(pkg, "fine.js", "gone.js")
	for load := range 2 {
		before := reads.Load()
		if got, err := drivertest.Run(program, "fine.js"); got != "1" || (load > 0 && reads.Load() > before) {
			t.Errorf("load %d: got %s, %v after %d reads", load, got, err, reads.Load()-before)
		}
	}
}

func TestEveryLoadGivesTheSameResult(t *testing.T) {
	_, pkg := drivertest.Package(t, files{"main.js": drivertest.Module(
		"let calls = 0; globalThis.loads = (globalThis.loads ?? 0) + 1; const own = fetch.length; globalThis.fetch = (a, b) => {}",
		"[++calls, loads, own, Math.random(), crypto.randomUUID(), Date.now(), await new Promise((go) => setTimeout(go, 9))]")})
	program := programOf(pkg, "main.js")
	first, err := drivertest.Run(program, "main.js")
	if second, _ := drivertest.Run(program, "main.js"); err != nil || second != first {
		t.Errorf("%s, and then %s; %v", first, second, err)
	}
}

func TestAnEndlessLoopIsStopped(t *testing.T) {
	if _, err := inSandbox(t, drivertest.Module("for (;;) try { for (;;); } catch {}", "1")); !errors.Is(err, driver.ErrTimeLimit) {
		t.Error(err)
	}
}
