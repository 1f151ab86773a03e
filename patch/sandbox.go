package patch

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

const (
	maxCallDepth = 2000
	// maxTimers ends a probe that only ever waits for another timer.
	maxTimers = 200
)

// A sandbox is one load of the package in goja. Only one goroutine uses it at a time.
type sandbox struct {
	vm       *goja.Runtime
	driver   *goja.Object
	outcomes map[run]*outcome
	doing    *progress
}

// progress names the file and probe under way, for a load that fails or a proof that hits a limit.
type progress struct{ atomic.Value }

func newProgress() *progress {
	p := &progress{}
	p.Store(strings.Join(Files, ", ") + ": parsing")
	return p
}

func (p *progress) String() string { return p.Load().(string) }

type run struct {
	subject string
	probe   *probe
}

func sandboxEntry() string {
	var imports, subjects strings.Builder
	add := func(name string, f *fix, suffix string) {
		module := fmt.Sprintf("m%d", imports.Len())
		fmt.Fprintf(&imports, "import * as %s from %q\n", module, packageSpace+":"+f.file+suffix)
		fmt.Fprintf(&subjects, "%q: %s.%s,", name, module, f.export)
	}
	for _, f := range fixes {
		add(f.export, f, "")
	}
	add(kimiFix.export+bareSuffix, kimiFix, bareSuffix)
	return `import { sandbox } from "guard:sandbox/driver.js"` + "\n" + imports.String() +
		"globalThis.sandbox = sandbox({" + subjects.String() + "})"
}

func load(read Reader, doing *progress) (*sandbox, error) {
	code, err := bundleSandbox(sandboxEntry(), read)
	if err != nil {
		return nil, err
	}
	// The function allows top-level await.
	tree, err := goja.Parse("package", `(async () => {"use strict";`+instrument(string(code))+"})()", parser.WithDisableSourceMaps)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", doing, err)
	}
	deferRegExps(tree)
	program, err := goja.CompileAST(tree, true)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", doing, err)
	}

	vm := goja.New()
	vm.SetMaxCallStackSize(maxCallDepth)
	// Two loads must give the same results for the same input.
	vm.SetTimeSource(func() time.Time { return time.Unix(1e9, 0) })
	vm.SetRandSource(func() float64 { return 0.5 })
	err = errors.Join(
		vm.Set("__loading", func(file string) { doing.Store(strings.TrimSuffix(file, bareSuffix) + ": loading") }),
		defineTextCodecs(vm),
	)
	if err != nil {
		return nil, err
	}
	value, err := vm.RunProgram(program)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", doing, describe(err))
	}
	switch loaded := value.Export().(*goja.Promise); loaded.State() {
	case goja.PromiseStateRejected:
		return nil, fmt.Errorf("%s: it threw %s", doing, loaded.Result())
	case goja.PromiseStatePending:
		return nil, fmt.Errorf("%s: %w", doing, errNeverSettles)
	case goja.PromiseStateFulfilled:
	}
	return &sandbox{vm: vm, driver: vm.Get("sandbox").ToObject(vm), outcomes: map[run]*outcome{}, doing: doing}, nil
}

// instrument turns the comment that esbuild puts before each module into a progress report, and
// puts sandbox/generators.js in place of esbuild's runner.
func instrument(code string) string {
	var out strings.Builder
	for line := range strings.Lines(code) {
		if file, ok := strings.CutPrefix(line, "// "+packageSpace+":"); ok {
			line = fmt.Sprintf("__loading(%q);\n", strings.TrimSpace(file))
		} else if theirs, ok := strings.CutPrefix(line, "var __asyncGenerator ="); ok {
			line = "var __asyncGenerator = (...args) => globalThis.generatorRunner(__await, ...args), __replaced =" + theirs
		}
		out.WriteString(line)
	}
	return out.String()
}

func describe(err error) string {
	if _, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return fmt.Sprintf("recursion went past %d calls", maxCallDepth)
	}
	return err.Error()
}

// run calls a fix's function on a probe, once. suffix selects a copy of its file.
func (s *sandbox) run(f *fix, suffix string, p *probe) *outcome {
	key := run{f.export + suffix, p}
	if s.outcomes[key] == nil {
		s.doing.Store(p.place(f))
		got := &outcome{}
		if err := s.drive(key, got); err != nil {
			got = &outcome{Settled: true, Error: describe(err)}
		}
		s.outcomes[key] = got
	}
	return s.outcomes[key]
}

func (s *sandbox) drive(r run, got *outcome) error {
	call := func(name string, args ...goja.Value) (goja.Value, error) {
		function, _ := goja.AssertFunction(s.driver.Get(name))
		return function(goja.Undefined(), args...) // This also runs every promise job that is due.
	}
	encoded, err := json.Marshal(r.probe.input)
	if err != nil {
		return err
	}
	if _, err := call("start", s.vm.ToValue(r.subject), s.vm.ToValue(string(encoded))); err != nil {
		return err
	}
	for range maxTimers {
		more, err := call("advance")
		if err != nil {
			return err
		}
		if !more.ToBoolean() {
			break
		}
	}
	record, err := call("outcome")
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(record.String()), got)
}
