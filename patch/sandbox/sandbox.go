// Package sandbox runs the code of an npm package as Node would, but with no network, no environment and no
// file outside the package, and with the same result on every load. docs/sandbox.md says what is there.
//
// A Program is what all runs have in common: the parsed files and their compiled functions. A Sandbox is one
// run: a goja runtime with its own instance of each module and its own clock.
package sandbox

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/dop251/goja"
)

// A Sandbox is a fresh realm in which a Program runs. It must be used by one goroutine at a time.
type Sandbox struct {
	program    *Program
	vm         *goja.Runtime
	modules    map[address]*module
	namespaces map[address]*goja.Object
	// appended has the code to run at the end of each module's body.
	appended map[address]string
	// loading has the package's modules whose bodies have begun and not ended.
	loading map[*module]bool
	// asyncModules counts the modules that have had to wait for a top-level await.
	asyncModules int
	host         map[string]any
	clock        clock
	context      asyncContext
	random       *rand.ChaCha8
	// broken is set once the runtime cannot be used again.
	broken error
}

// Start returns a sandbox in which no module has been evaluated yet.
func (p *Program) Start() (*Sandbox, error) {
	s := &Sandbox{
		program:    p,
		vm:         goja.New(),
		modules:    map[address]*module{},
		namespaces: map[address]*goja.Object{},
		appended:   map[address]string{},
		loading:    map[*module]bool{},
		random:     rand.NewChaCha8([32]byte{}),
	}
	s.vm.SetMaxCallStackSize(maxCallDepth)
	s.vm.SetTimeSource(s.clock.date)
	s.vm.SetRandSource(rand.New(s.random).Float64)
	if err := s.defineGlobals(); err != nil {
		return nil, err
	}
	return s, nil
}

// Call calls an export of driver.js, and waits for the string that it returns. Whenever nothing is left to run,
// the clock jumps to the next timer. Timers that are left over stay for the next call.
func (s *Sandbox) Call(export, argument string) (string, error) {
	return s.withinLimits(func() (string, error) { return s.run(export, argument) })
}

func (s *Sandbox) run(export, argument string) (string, error) {
	var promise *goja.Promise
	err := s.task(func() {
		promise = s.callBuiltin("internal/modules.js", "callDriver", export, argument).Export().(*goja.Promise)
	})
	for timers := 0; err == nil && promise.State() == goja.PromiseStatePending; timers++ {
		callback := s.clock.advance()
		if callback == nil || timers == maxTimers {
			return "", ErrNeverSettles
		}
		err = s.task(callback)
	}
	if err != nil {
		return "", err
	}
	if promise.State() == goja.PromiseStateRejected {
		return "", errors.New(promise.Result().String())
	}
	return promise.Result().String(), nil
}

// task does one turn of Node's event loop: the work, then the callbacks of process.nextTick and the promise jobs.
func (s *Sandbox) task(work func()) error {
	for work != nil || len(s.clock.nextTicks) > 0 {
		// goja runs the promise jobs when its outermost call returns, and only a JavaScript frame counts as a call.
		enter, err := s.vm.RunProgram(outermostCall())
		if err != nil {
			return err
		}
		call, _ := goja.AssertFunction(enter)
		_, err = call(goja.Undefined(), s.vm.ToValue(func(goja.FunctionCall) goja.Value {
			if work != nil {
				work()
			}
			for callback := s.clock.nextTick(); callback != nil; callback = s.clock.nextTick() {
				callback()
			}
			return goja.Undefined()
		}))
		if err != nil {
			return err
		}
		work = nil
	}
	return nil
}

// explain turns an error that ended a task into one that says where it happened.
func (s *Sandbox) explain(err error) error {
	if interrupted, ok := errors.AsType[*goja.InterruptedError](err); ok {
		return s.abandonLoading(placed(interrupted.String(), ErrTimeLimit))
	}
	if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return s.abandonLoading(placed(overflow.String(), fmt.Errorf("recursion went past %d calls", maxCallDepth)))
	}
	if thrown, ok := errors.AsType[*goja.Exception](err); ok {
		return placed(thrown.String(), fmt.Errorf("it threw %s", s.describe(thrown.Value())))
	}
	return err
}
