// Package watch owns the sidecar's loop: noticing that the package changed, waiting until it has
// settled, running the guard and reporting each new state once.
package watch

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/guard"
)

const (
	// DefaultRescan is how often the package is looked at with no event to prompt it.
	DefaultRescan = 10 * time.Second
	// quiet is how long events must pause before a pass. pnpm's own pauses are waited out as bad states.
	quiet = 25 * time.Millisecond
	// poll is how often a package is looked at while it may be half installed; nothing inside it is watched.
	poll = 100 * time.Millisecond
	// A bad state must last this long to be reported, and longer if files are missing.
	grace, graceIncomplete = time.Second, 5 * time.Second
	// maxInstall bounds the wait for an installer whose lock may name a recycled process id.
	maxInstall = 2 * time.Minute
	// maxRetry is the longest pause between attempts at a write that keeps failing.
	maxRetry = 5 * time.Minute
)

type watcher struct {
	guard  *guard.Guard
	events *events
	rescan time.Duration
	report func(Status)

	// seen is the identity of the last pass's status, which has stood since since. reported is the last that was told.
	seen, reported  string
	since           time.Time
	installingSince time.Time
}

// Run keeps the package patched until ctx ends. A pass that is under way always finishes.
func Run(ctx context.Context, g *guard.Guard, rescan time.Duration, report func(Status)) {
	w := &watcher{guard: g, events: newEvents(), rescan: rescan, report: report}
	defer w.events.close()
	timer := time.NewTimer(w.pass())
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.events.changed:
			timer.Reset(quiet)
		case <-timer.C:
			timer.Reset(w.pass())
		}
	}
}

// pass looks at the package once, and returns how long to wait for the next look.
func (w *watcher) pass() time.Duration {
	// Watches come first, so that a change during the pass prompts another.
	paths := packagePaths(w.guard.Query)
	w.events.follow(paths)
	if !installing(paths) {
		w.installingSince = time.Time{}
	} else if w.installingSince.IsZero() {
		w.installingSince = time.Now()
	}
	if time.Since(w.installingSince) < maxInstall {
		return poll
	}

	first := w.since.IsZero()
	status := newStatus(w.guard.Maintain())
	if status.identity != w.seen {
		w.since = time.Now()
	}
	w.seen = status.identity
	lasted := time.Since(w.since)
	// At boot the plugin waits for a first word, and an install is under way only if files are missing.
	if lasted < status.grace && (!first || status.grace == graceIncomplete) && status.identity != w.reported {
		return poll
	}
	if status.State == stateApplied || status.identity != w.reported {
		w.reported = status.identity
		w.report(status)
		debug.FreeOSMemory() // The sidecar now idles, perhaps for days.
	}
	switch {
	case status.grace == 0:
		return w.rescan
	case status.State == stateFailed && lasted > w.rescan:
		return min(lasted, maxRetry)
	}
	// Back off from polling to the rescan: a slow install may yet finish.
	return min(max(lasted/4, poll), w.rescan)
}
