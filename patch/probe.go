package patch

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// A suite is everything that is asked of one function.
type suite struct {
	// faults must pass. The function is wrapped only if one does not.
	faults []*probe
	// controls compare the wrapped function with the unwrapped one.
	controls []*probe
}

// A probe is one call. A fault has want; a control has same.
type probe struct {
	name  string
	input input
	want  func(got *outcome) error
	same  func(before, after *outcome) error
}

// input and outcome cross into driver/calls.js as JSON.
type input struct {
	Call        string            `json:"call"`
	SSE         string            `json:"sse"`
	Body        string            `json:"body"`
	Request     json.RawMessage   `json:"request"`
	GlobalFetch bool              `json:"globalFetch"`
	Scripts     []json.RawMessage `json:"scripts"`
}

type outcome struct {
	Settled   bool             `json:"settled"`
	Error     string           `json:"error,omitempty"`
	Chunks    []map[string]any `json:"chunks,omitempty"`
	Request   any              `json:"request,omitempty"`
	Via       any              `json:"via,omitempty"`
	Cancelled bool             `json:"cancelled,omitempty"`
	Rested    bool             `json:"rested,omitempty"`
	Waited    float64          `json:"waited,omitempty"`
}

var errNeverSettles = errors.New("it waits for a promise that never settles")

func (o *outcome) failure() error {
	if !o.Settled {
		return errNeverSettles
	}
	if o.Error != "" {
		return errors.New(o.Error)
	}
	return nil
}

// unchanged allows one difference: the block-start chunks that a wrapper supplies.
func unchanged(before, after *outcome) error {
	return differs(after.without("block-start"), before.without("block-start"))
}

// unchangedOrEndsAs also lets a wrapper give a reply its right ending, where the parser does not.
func unchangedOrEndsAs(kind string) func(before, after *outcome) error {
	return func(before, after *outcome) error {
		if len(after.Chunks) > 0 {
			if ending, _ := after.Chunks[len(after.Chunks)-1]["reason"].(map[string]any); ending["kind"] == kind {
				return unchanged(before.without("finish"), after.without("finish"))
			}
		}
		return unchanged(before, after)
	}
}

// without returns the outcome with no chunk of one type.
func (o *outcome) without(chunkType string) *outcome {
	rest := *o
	rest.Chunks = slices.DeleteFunc(slices.Clone(o.Chunks), func(chunk map[string]any) bool { return chunk["type"] == chunkType })
	return &rest
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // Only plain data is passed.
	return string(text)
}

// differs compares two values as JSON, and quotes them from just before the first difference.
func differs(got, want any) error {
	a, b := asJSON(got), asJSON(want)
	if a == b {
		return nil
	}
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	if at -= 60; at > 0 {
		return fmt.Errorf("got ...%.140s, want ...%.140s", a[at:], b[at:])
	}
	return fmt.Errorf("got %.140s, want %.140s", a, b)
}
