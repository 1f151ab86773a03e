package watch

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/guard"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/text"
)

// An outcome is what one pass found.
type outcome struct {
	// result has a meaning only if err is nil.
	result *guard.Applied
	err    error
}

func newOutcome(result *guard.Applied, err error) outcome { return outcome{result, err} }

func (o outcome) state() State {
	switch {
	case errors.Is(o.err, locate.ErrMissing):
		return StateMissing
	case o.err != nil:
		return StateFailed
	case o.result.Held:
		return StateHeld
	case o.result.IsUnsupported():
		return StateUnsupported
	case o.result.Changed && len(o.result.Proof.Blocks) > 0:
		return StateApplied
	}
	return StateOK
}

func (o outcome) wrote() bool { return o.err == nil && o.result.Changed }

func (o outcome) isPostponed() bool { return o.err == nil && o.result.Postponed }

// lacksFiles reports whether the package is there but some of its files are not.
func (o outcome) lacksFiles() bool {
	return errors.Is(o.err, locate.ErrIncomplete) || (o.err == nil && o.result.Proof.Incomplete)
}

// isBad reports whether something is wrong that an install under way could explain.
func (o outcome) isBad() bool {
	return o.err != nil || o.result.IsUnsupported() || o.lacksFiles()
}

// isUnsettled reports whether a fix ran out of time, so that the prover will try it again.
func (o outcome) isUnsettled() bool { return o.err == nil && o.result.Proof.Unsettled }

// gracePeriod is how long the outcome must last before it is taken for real.
func (o outcome) gracePeriod() time.Duration {
	switch {
	case o.lacksFiles():
		return missingFilesGrace
	case o.isBad():
		return badStateGrace
	}
	return 0
}

// identity is the same for two outcomes that tell the plugin the same thing.
func (o outcome) identity() string {
	if o.err == nil {
		r := o.result
		return fmt.Sprint(r.Root, r.Version, r.PatchedAt(), r.Held, r.Problem, r.Warnings, r.Proof.Sources)
	}
	// The text of these errors names temporary files or probes, which differ each time.
	cause := guard.CauseOf(o.err)
	if errno, isSystemError := errors.AsType[syscall.Errno](o.err); isSystemError || cause == guard.CauseProver {
		return fmt.Sprint(cause, " ", uintptr(errno))
	}
	return o.err.Error()
}

// status puts the outcome into a line of the protocol. query finds the package that a failure is about.
func (o outcome) status(query locate.Query) Status {
	if o.err != nil {
		s := newStatus(o.state(), text.Line(o.err.Error()))
		if s.State == StateFailed {
			s.Cause, s.Trouble = guard.CauseOf(o.err), PatchFailed
		}
		if pkg, err := query.Find(); err == nil {
			s.Root, s.Version, s.Profile = pkg.Root, text.Line(pkg.Version), pkg.Profile()
		}
		return s
	}
	r := o.result
	withWarnings := func(sentence string) string { return strings.Join(append([]string{sentence}, r.Warnings...), " ") }
	s := newStatus(o.state(), withWarnings(r.Message()))
	if allIsWell := s.State == StateOK && !r.Changed && len(r.Warnings) == 0; allIsWell {
		s.Level = "info"
	}
	s.Summary, s.Problem = withWarnings(r.Summary()), r.Problem
	s.Root, s.Version, s.Profile, s.Receipt = r.Root, r.Version, r.Profile(), r.Receipt
	s.PatchedAt, s.Rival, s.Partial = r.PatchedAt(), r.Rival, r.Partial
	s.Fixes, s.Blocks, s.Sources = r.FixesNow(), append(s.Blocks, r.Proof.Blocks...), r.Proof.Sources
	s.KimiGetsReasoning, s.LoadsLive = r.Proof.KimiGetsReasoning, r.Proof.LoadsLive
	if !r.Held {
		s.Trouble = troubleOf(r.Report)
		s.Protection, s.Families = coverOf(s.Fixes, r.Compatible)
	}
	s.LastPatchedVersion, s.GoBack = r.LastPatchedVersion(), r.GoBackCommand()
	return s
}
