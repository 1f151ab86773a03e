// Package sandbox runs a package's code in the JavaScript engine goja, which is quick and can touch nothing.
//
// It has only as much of Node as Subscriptions uses today. Touching anything else, or anything that goja is known to
// get wrong, ends the run with driver.ErrCannotTell in a way that no code can catch. docs/sandbox.md says more.
package sandbox

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dop251/goja"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/driver"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

const (
	maxCallDepth = 2000
	timeLimit    = time.Second
)

// A Program is a driver.Program. It is compiled when it is first started.
type Program struct {
	pkg   *source.Package
	added driver.Added
	whole func() (*goja.Program, error)
	// files has the name of every file that has been compiled.
	files sync.Map
}

// NewProgram returns the program in which any of the roots can be loaded.
func NewProgram(pkg *source.Package, roots []string, added driver.Added) *Program {
	p := &Program{pkg: pkg, added: added}
	p.whole = sync.OnceValues(func() (*goja.Program, error) { return p.compile(roots) })
	return p
}

// Files lists the files of the package whose code may have run.
func (p *Program) Files() (files []string) {
	for file := range p.files.Range {
		files = append(files, file.(string))
	}
	return files
}

// Prepare compiles the sandbox's own code ahead of the first Start.
func Prepare() { _, _ = ownCode() }

// Start returns a new goja runtime.
func (p *Program) Start(file string) (driver.Realm, error) {
	code, err := p.whole()
	if err != nil {
		// The fault may be in a file that this one does not lead to.
		code, err = p.compile([]string{file})
	}
	if err != nil {
		return nil, err
	}
	own, err := ownCode()
	if err != nil {
		return nil, err
	}
	r := &realm{vm: goja.New()}
	r.vm.SetMaxCallStackSize(maxCallDepth)
	_, err = r.withinLimits(func() (string, error) { return "", r.setUp(own, code) })
	return r, err
}

// A realm is a driver.Realm.
type realm struct {
	vm              *goja.Runtime
	begin, whenIdle goja.Callable
	load            goja.Value
	// lack is the first thing that was touched and that the sandbox does not have.
	lack error
}

// setUp runs the two bundles. Each is a function that is given the host, and leaves there what it offers.
func (r *realm) setUp(bundles ...*goja.Program) error {
	host := r.newHost()
	for _, code := range bundles {
		function, err := r.vm.RunProgram(code)
		if err != nil {
			return err
		}
		run, _ := goja.AssertFunction(function)
		if _, err := run(goja.Undefined(), host); err != nil {
			return err
		}
	}
	r.begin, _ = goja.AssertFunction(host.Get("begin"))
	r.whenIdle, _ = goja.AssertFunction(host.Get("whenIdle"))
	r.load = host.Get("load")
	return nil
}

func (r *realm) Call(handler, argument string) (string, error) {
	return r.withinLimits(func() (string, error) {
		// goja runs the promise jobs before each of these calls returns.
		_, err := r.begin(goja.Undefined(), r.vm.ToValue(handler), r.vm.ToValue(argument), r.load)
		for err == nil {
			var answer goja.Value
			if answer, err = r.whenIdle(goja.Undefined()); err == nil && answer.ToBoolean() {
				return answer.String(), nil
			}
		}
		return "", err
	})
}

func (*realm) Close() {}

// refuse ends the run.
func (r *realm) refuse(what string) {
	if r.lack == nil {
		r.lack = lacks(what)
	}
	r.vm.Interrupt(r.lack)
}

func lacks(what string) error {
	return fmt.Errorf("%w: the guard's sandbox lacks %s", driver.ErrCannotTell, what)
}

// withinLimits runs JavaScript under the time limit, and survives a panic of goja's.
func (r *realm) withinLimits(run func() (string, error)) (string, error) {
	var answer string
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if fault := recover(); fault != nil {
				err = fmt.Errorf("%v", fault)
			}
			done <- r.explain(err)
		}()
		answer, err = run()
	}()

	// Time in which the process is suspended, or in which other programs have the processor, does not count.
	const tick = 50 * time.Millisecond
	ticks := time.Tick(tick)
	for running, used := time.Duration(0), cpuTime(); running < timeLimit; {
		select {
		case err := <-done:
			return answer, err
		case <-ticks:
			usedBefore := used
			used = cpuTime()
			running += min(tick, used-usedBefore)
		}
	}
	// It is not waited for, since goja cannot be interrupted inside a regular expression that backtracks.
	r.vm.Interrupt(driver.ErrTimeLimit)
	return "", driver.ErrTimeLimit
}

// explain words an error that ended a run. The driver catches all that the package throws, so this is goja's own.
func (r *realm) explain(err error) error {
	if _, overflowed := errors.AsType[*goja.StackOverflowError](err); overflowed {
		return lacks(fmt.Sprintf("room for more than %d nested calls", maxCallDepth))
	}
	if r.lack != nil || err == nil {
		return r.lack
	}
	return fmt.Errorf("%w: the guard's sandbox failed: %w", driver.ErrCannotTell, err)
}
