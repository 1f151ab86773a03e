package patch

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dop251/goja"
)

const (
	maxCallDepth = 2000
	// maxTimers ends a probe that only ever waits for another timer.
	maxTimers = 200
)

// A sandbox is one load of the package in goja, on which one fix is probed by one goroutine.
type sandbox struct {
	vm       *goja.Runtime
	driver   *goja.Object
	fix      *fix
	outcomes map[run]*outcome
	activity *activity
}

type run struct {
	subject string
	probe   *probe
}

func load(program *goja.Program, f *fix, doing *activity) (*sandbox, error) {
	vm := goja.New()
	vm.SetMaxCallStackSize(maxCallDepth)
	// Two loads must give the same results for the same input.
	vm.SetTimeSource(func() time.Time { return time.Unix(1e9, 0) })
	vm.SetRandSource(func() float64 { return 0.5 })

	place, end := everyFile+": loading", func() {}
	defer func() { end() }()
	announce := func(file string) {
		end()
		place = strings.TrimSuffix(file, bareSuffix) + ": loading"
		end = doing.begin(place)
	}
	if err := errors.Join(vm.Set("__loading", announce), defineBuiltins(vm)); err != nil {
		return nil, err
	}
	value, err := vm.RunProgram(program)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", place, describe(err))
	}
	switch loaded := value.Export().(*goja.Promise); loaded.State() {
	case goja.PromiseStateRejected:
		return nil, fmt.Errorf("%s: it threw %s", place, loaded.Result())
	case goja.PromiseStatePending:
		return nil, fmt.Errorf("%s: %w", place, errNeverSettles)
	case goja.PromiseStateFulfilled:
	}
	return &sandbox{vm: vm, driver: vm.Get("sandbox").ToObject(vm), fix: f, outcomes: map[run]*outcome{}, activity: doing}, nil
}

func describe(err error) string {
	if _, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return fmt.Sprintf("recursion went past %d calls", maxCallDepth)
	}
	return err.Error()
}

// run calls the fix's function on a probe, once. suffix selects a copy of its file.
func (s *sandbox) run(p *probe, suffix string) *outcome {
	key := run{s.fix.export + suffix, p}
	if s.outcomes[key] == nil {
		defer s.activity.begin(p.place(s.fix))()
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
