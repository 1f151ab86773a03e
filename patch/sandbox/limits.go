package sandbox

import (
	"errors"
	"fmt"
	"time"
)

const (
	maxCallDepth = 2000
	// maxTimers ends a call that only ever waits for another timer.
	maxTimers = 2000
	timeLimit = 1500 * time.Millisecond
	// timeToStop is how long a call that was interrupted may take to end.
	timeToStop = 500 * time.Millisecond
)

var (
	// ErrNeverSettles means that a call waits for something that will not happen.
	ErrNeverSettles = errors.New("it waits for something that never happens")
	// ErrTimeLimit means that a call was stopped because it ran for too long.
	ErrTimeLimit = errors.New("it ran past the time limit")
)

// withinLimits runs JavaScript under the time limit, and survives a panic of goja's.
func (s *Sandbox) withinLimits(run func() (string, error)) (string, error) {
	if s.broken != nil {
		return "", s.broken
	}
	done := make(chan result, 1)
	s.vm.ClearInterrupt()
	onWorker(func() {
		defer func() {
			if fault := recover(); fault != nil {
				done <- result{err: fmt.Errorf("the JavaScript engine failed: %v", fault), breaksRuntime: true}
			}
		}()
		// A module that an earlier call left waiting must not make this call count as loading.
		clear(s.loading)
		text, err := run()
		done <- result{text: text, err: s.explain(err)}
	})

	got, ended := waitWhileRunning(done, timeLimit)
	if !ended {
		s.vm.Interrupt(ErrTimeLimit)
		got, ended = waitWhileRunning(done, timeToStop)
	}
	if !ended {
		// goja cannot be interrupted inside a built-in function, such as a regular expression that backtracks.
		got = result{err: ErrTimeLimit, breaksRuntime: true}
	}
	if got.breaksRuntime {
		s.broken = got.err
	}
	return got.text, got.err
}

type result struct {
	text          string
	err           error
	breaksRuntime bool
}

// waitWhileRunning waits for a result until the process has been running for the limit. Time in which it is
// suspended, or in which other programs have the processor, does not count.
func waitWhileRunning(done <-chan result, limit time.Duration) (got result, ended bool) {
	const tick = 50 * time.Millisecond
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for running, used := time.Duration(0), cpuTime(); running < limit; {
		select {
		case got = <-done:
			return got, true
		case <-ticker.C:
			usedBefore := used
			used = cpuTime()
			running += min(tick, used-usedBefore)
		}
	}
	return result{}, false
}

// idleWorkers is read by the goroutines that have finished their work.
var idleWorkers = make(chan func())

// onWorker runs work on another goroutine. It reuses an idle one, whose stack has already grown to what goja needs.
func onWorker(work func()) {
	select {
	case idleWorkers <- work:
	default:
		go func() {
			work()
			for next := range idleWorkers {
				next()
			}
		}()
	}
}
