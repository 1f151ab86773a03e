// Package sandbox runs a package's code in the JavaScript engine goja, which is quick and can touch nothing.
//
// It has only as much of Node as Subscriptions uses today. Touching anything else, or anything that goja is known to
// get wrong, ends the run with driver.ErrCannotTell in a way that no code can catch. docs/sidecar.md says more.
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

// A Program is a driver.Program.
type Program struct {
	pkg     *source.Package
	excerpt *source.Excerpt
	added   driver.Added
	// together has each root with the others of its group, and alone has it by itself.
	together, alone map[string]compilation
	// idle has the realms that have been closed.
	idle sync.Pool
}

type compilation = func() (*goja.Program, error)

// NewProgram returns the program in which any file of the groups can be loaded. Each group is compiled as one bundle.
func NewProgram(pkg *source.Package, excerpt *source.Excerpt, added driver.Added, groups ...[]string) *Program {
	p := &Program{pkg: pkg, excerpt: excerpt, added: added, together: map[string]compilation{}, alone: map[string]compilation{}}
	for _, roots := range groups {
		together := sync.OnceValues(func() (*goja.Program, error) { return p.compile(roots) })
		go func() { _, _ = together() }()
		for _, root := range roots {
			p.together[root], p.alone[root] = together, sync.OnceValues(func() (*goja.Program, error) { return p.compile([]string{root}) })
		}
	}
	return p
}

// Prepare compiles the sandbox's own code ahead of the first Start.
func Prepare() { _, _ = ownCode() }

// Start gives the modules new instances, and takes away the globals that earlier ones have made.
func (p *Program) Start(file string) (driver.Realm, error) {
	code, err := p.together[file]()
	if err != nil {
		// The fault may be in a file that this one does not lead to.
		code, err = p.alone[file]()
	}
	if err != nil {
		return nil, err
	}
	r, isUsed := p.idle.Get().(*realm)
	if !isUsed {
		if r, err = newRealm(p); err != nil {
			return nil, err
		}
	}
	return r, r.run(code)
}

// A realm is a driver.Realm. Its runtime serves one load after another, since making one costs more than most loads.
type realm struct {
	program *Program
	vm      *goja.Runtime
	host    *goja.Object
	// lack is the first thing that was touched and that the sandbox does not have.
	lack error
	// isSpoilt is set once a call has been cut short.
	isSpoilt bool
}

func newRealm(p *Program) (*realm, error) {
	own, err := ownCode()
	if err != nil {
		return nil, err
	}
	r := &realm{program: p, vm: goja.New()}
	r.vm.SetMaxCallStackSize(maxCallDepth)
	r.host = r.newHost()
	return r, r.run(own)
}

// run runs a bundle, which is a function that is given the host and leaves there what it offers.
func (r *realm) run(bundle *goja.Program) error {
	_, err := r.withinLimits(func() (string, error) {
		function, err := r.vm.RunProgram(bundle)
		if err == nil {
			_, err = call(function, r.host)
		}
		return "", err
	})
	return err
}

// call calls a JavaScript function, and then runs the promise jobs.
func call(function goja.Value, arguments ...goja.Value) (goja.Value, error) {
	callable, _ := goja.AssertFunction(function)
	return callable(goja.Undefined(), arguments...)
}

func (r *realm) Call(handler, argument string) (string, error) {
	return r.withinLimits(func() (string, error) {
		_, err := call(r.host.Get("begin"), r.vm.ToValue(handler), r.vm.ToValue(argument), r.host.Get("load"))
		for err == nil {
			var answer goja.Value
			if answer, err = call(r.host.Get("whenIdle")); err == nil && answer.ToBoolean() {
				return answer.String(), nil
			}
		}
		return "", err
	})
}

func (r *realm) Close() {
	if !r.isSpoilt {
		r.program.idle.Put(r)
	}
}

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
	onWorker(func() {
		var err error
		defer func() {
			if fault := recover(); fault != nil {
				err = fmt.Errorf("%v", fault)
			}
			done <- r.explain(err)
		}()
		answer, err = run()
	})

	// Time in which the process is suspended, or in which other programs have the processor, does not count.
	const tick = 50 * time.Millisecond
	ticks := time.Tick(tick)
	for running, used := time.Duration(0), cpuTime(); running < timeLimit; {
		select {
		case err := <-done:
			r.isSpoilt = err != nil
			return answer, err
		case <-ticks:
			usedBefore := used
			used = cpuTime()
			running += min(tick, used-usedBefore)
		}
	}
	// It is not waited for, since goja cannot be interrupted inside a regular expression that backtracks.
	r.vm.Interrupt(driver.ErrTimeLimit)
	r.isSpoilt = true
	return "", driver.ErrTimeLimit
}

// idleWorkers is read by the goroutines that have finished their work.
var idleWorkers = make(chan func())

// onWorker runs work on another goroutine. It reuses an idle one, whose stack has already grown to what goja needs.
func onWorker(work func()) {
	select {
	case idleWorkers <- work:
	default:
		go func() {
			for ; ; work = <-idleWorkers {
				work()
			}
		}()
	}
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
