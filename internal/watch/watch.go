// Package watch owns the sidecar's loop: noticing that the package changed, waiting until it has
// settled, running the guard and reporting each new state once. One such round is a pass.
package watch

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/guard"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/prover"
)

const (
	// DefaultRescan is how often the package is looked at with no event to prompt it.
	DefaultRescan = 10 * time.Second
	// quietPeriod is how long file events must pause before a pass.
	quietPeriod = 25 * time.Millisecond
	// pollInterval is how often a package is looked at while it may be half installed, since nothing inside it is watched.
	pollInterval = 100 * time.Millisecond
	// An install passes through bad states, so one is acted on and reported only after it has lasted this long.
	badStateGrace, missingFilesGrace = time.Second, 5 * time.Second
	// longestInstall bounds the wait for an installer, whose lock may name a recycled process id.
	longestInstall = 2 * time.Minute
	// longestRetry is the longest pause between attempts that keep failing.
	longestRetry = time.Minute
)

// A Watcher keeps one package patched.
type Watcher struct {
	Guard  *guard.Guard
	Rescan time.Duration
	// Requests are the plugin's lines. Closing the channel stops the watcher. It may be nil.
	Requests <-chan Request
	// Send is given each line for the plugin.
	Send func(line any)
	Log  *Log

	events events
	// installer is how long DSH's installer has been running, and state how long the last pass's outcome has stood.
	installer streak[bool]
	state     streak[string]
	// reported is the identity of the last outcome that was sent, and logged the last message that was logged.
	reported, logged string
}

// A streak measures how long something has kept the same value.
type streak[T comparable] struct {
	value T
	since time.Time
}

// observe notes the present value, and returns for how long it has been so.
func (s *streak[T]) observe(value T) time.Duration {
	if s.since.IsZero() || value != s.value {
		*s = streak[T]{value: value, since: time.Now()}
	}
	return time.Since(s.since)
}

// Run watches until ctx ends or Requests is closed. A pass that is under way always finishes.
// Its only error is prover.ErrProgramGone, which a new process will not have.
func (w *Watcher) Run(ctx context.Context) error {
	w.events = events{changed: make(chan struct{}, 1), stop: func() {}}
	defer func() { w.events.stop() }()
	w.Send(Hello{Protocol: buildinfo.Protocol, Type: "hello", Version: buildinfo.Version})

	nextPass := time.NewTimer(w.Rescan)
	pass := func(asked bool) error {
		wait, err := w.pass(asked)
		nextPass.Reset(wait)
		return err
	}
	err := pass(false)
	for err == nil {
		select {
		case <-ctx.Done():
			return nil
		case <-w.events.changed:
			nextPass.Reset(quietPeriod)
		case <-nextPass.C:
			err = pass(false)
		case request, open := <-w.Requests:
			switch {
			case !open:
				return nil
			case request.Type == Ping:
				w.Send(Pong{Type: "pong"})
			case request.Type == Scan:
				err = pass(true)
			case request.Type == Identify:
				w.Send(newIdentified(request.Texts))
			case request.Type == LogLine:
				w.Log.addPluginLine(request.Message)
			}
		}
	}
	return err
}

// pass looks at the package once, and returns how long to wait for the next look. If the plugin
// asked for it, it waits for nothing and always reports.
func (w *Watcher) pass(asked bool) (wait time.Duration, err error) {
	// Watches come first, so that a change during the pass prompts another.
	where := w.events.follow(w.Guard.Query)
	isInstalling := slices.ContainsFunc(where.packages, isBeingInstalled)
	installLasted := w.installer.observe(isInstalling)
	if isInstalling && installLasted < longestInstall && !asked {
		return pollInterval, nil
	}

	isFirstPass := w.state.since.IsZero()
	found := newOutcome(w.Guard.Maintain(true))
	identity := found.identity()
	lasted := w.state.observe(identity)
	// At boot the plugin waits for a first word, and an install can be under way only if files are missing.
	mustAnswerNow := asked || (isFirstPass && !found.lacksFiles())
	mayBePassing := lasted < found.gracePeriod() && identity != w.reported
	if mayBePassing && !mustAnswerNow {
		return pollInterval, nil
	}
	if found.isPostponed() {
		found = newOutcome(w.Guard.Maintain(false))
	}
	if errors.Is(found.err, prover.ErrProgramGone) {
		return 0, found.err
	}
	w.report(found, asked)
	return w.waitAfter(found, lasted), nil
}

// report tells the plugin of an outcome that is new or was asked for, and logs a message that is new.
func (w *Watcher) report(found outcome, asked bool) {
	identity := found.identity()
	isNew := found.wrote() || identity != w.reported
	if !isNew && !asked {
		return
	}
	status := found.status(w.Guard.Query)
	status.Scanned, w.reported = asked, identity
	if isNew && status.Message != w.logged {
		w.logged = status.Message
		w.Log.addStatus(status)
	}
	w.Send(status)
	debug.FreeOSMemory() // The sidecar now idles, perhaps for days.
}

// waitAfter returns the pause before the next pass, given how long the outcome has stood.
func (w *Watcher) waitAfter(found outcome, lasted time.Duration) time.Duration {
	switch {
	case found.state() == StateFailed && !found.lacksFiles():
		// Each attempt may cost a proof, so the pause doubles.
		return min(max(lasted, pollInterval), longestRetry)
	case found.isBad() || found.isUnsettled():
		// A slow install may yet finish, so polling slows down only gradually.
		return min(max(lasted/4, pollInterval), w.Rescan)
	}
	return w.Rescan
}
