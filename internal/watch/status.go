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

const (
	stateApplied     = "applied"
	stateOK          = "ok"
	stateHeld        = "held"
	stateUnsupported = "unsupported"
	stateMissing     = "missing"
	stateFailed      = "failed"
)

// A Status is one report to the user. Its JSON is a line of the protocol.
type Status struct {
	Type      string `json:"type"`
	State     string `json:"state"`
	Level     string `json:"level"`
	Message   string `json:"message"`
	Root      string `json:"root,omitempty"`
	Version   string `json:"version,omitempty"`
	Receipt   string `json:"receipt,omitempty"`
	PatchedAt int64  `json:"patchedAt,omitempty"`
	Rival     bool   `json:"rival,omitempty"`
	Partial   bool   `json:"partial,omitempty"`

	// identity is the same for two statuses that tell the user the same thing.
	identity string
	// grace is how long the state must last to be believed, if an install under way could explain it.
	grace time.Duration
}

func newStatus(result *guard.Applied, err error) Status {
	s := Status{Type: "status", Level: "warn"}
	if err != nil {
		s.State, s.Message, s.grace = stateFailed, text.Line(err.Error()), grace
		if errors.Is(err, locate.ErrMissing) {
			s.State = stateMissing
		} else if errors.Is(err, locate.ErrIncomplete) {
			s.grace = graceIncomplete
		}
		// The text of a failed write names temporary files, which differ each time.
		s.identity = s.Message
		if errno, ok := errors.AsType[syscall.Errno](err); ok {
			s.identity = fmt.Sprint(s.grace, errno)
		}
		return s
	}

	s.Message = strings.Join(append([]string{result.Summary()}, result.Warnings...), " ")
	s.Root, s.Version, s.Receipt, s.Rival, s.Partial = result.Root, result.Version, result.Receipt, result.Rival, result.Partial
	s.PatchedAt = result.PatchedAt()
	s.identity = fmt.Sprint(s.Root, s.Version, s.PatchedAt, result.Held, result.Problem, result.Warnings)
	switch {
	case result.Held:
		s.State = stateHeld
	case result.Proof.Incomplete:
		s.State, s.grace = stateUnsupported, graceIncomplete
	case !result.Compatible:
		s.State, s.grace = stateUnsupported, grace
	case result.Changed:
		s.State = stateApplied
	case len(result.Warnings) > 0:
		s.State = stateOK
	default:
		s.State, s.Level = stateOK, "info"
	}
	return s
}
