package patch

import (
	"bytes"
	"cmp"
	"slices"
)

// A State says what a file or a fix needs.
type State string

// The states, from behaviour alone.
const (
	AlreadyFixed State = "already-fixed" // passes as it is, whoever fixed it
	NeedsPatch   State = "needs-patch"   // passes with our block
	Unsupported  State = "unsupported"   // neither
)

// A Finding is the state of one fix. Detail names the file, the probe and what happened.
type Finding struct {
	Fix    string `json:"fix"`
	File   string `json:"file"`
	State  State  `json:"state"`
	Detail string `json:"detail,omitempty"`
	// Reason says why an unsupported fix is left out.
	Reason Reason `json:"reason,omitempty"`
	// Families are the providers that the fix serves.
	Families []Family `json:"families"`
}

// A Reason is a code for why a fix is left out.
type Reason string

// A Family is a group of providers that Subscriptions serves with the same code.
type Family string

// A Verdict is the result of a proof.
type Verdict struct {
	Findings []Finding
	// Problem says why nothing may be written. It is empty for a package that can be patched or needs no patch.
	Problem string
	// Blocks are all the blocks that the package should have, in the order to write them.
	Blocks []Block
	// Failure says why the proof itself did not finish.
	Failure string
	// Unsettled is set if a fix ran out of time.
	Unsettled, KimiGetsReasoning, LoadsLive bool
	States                                  map[string]State
	// Patched holds the proven content of each file to write.
	Patched map[string][]byte
}

// Unproven is the verdict on a package whose code could not be probed at all.
func Unproven(problem string) Verdict {
	v := Verdict{Problem: problem, States: map[string]State{}}
	for _, f := range fixes {
		v.Findings = append(v.Findings, Finding{Fix: f.name, File: f.file, State: Unsupported})
		v.States[f.file] = Unsupported
	}
	return v
}

// Written is the verdict on the package once Patched is in place.
func (v Verdict) Written() Verdict {
	written := Verdict{Findings: slices.Clone(v.Findings), States: map[string]State{}}
	for i, finding := range written.Findings {
		if finding.State == NeedsPatch {
			written.Findings[i].State, written.Findings[i].Detail = AlreadyFixed, ""
		}
		written.States[finding.File] = AlreadyFixed
	}
	return written
}

func newVerdict(attempts []*attempt, current map[string][]byte, blocks []Block) Verdict {
	proven := map[string][]byte{}
	for _, file := range Files {
		proven[file] = Cut(current[file])
	}
	for _, b := range blocks {
		proven[b.File] = WithBlock(current[b.File], &b)
	}
	v := Verdict{Blocks: blocks, KimiGetsReasoning: true, LoadsLive: true, States: map[string]State{}, Patched: map[string][]byte{}}
	for _, file := range Files {
		v.States[file] = AlreadyFixed
		if !bytes.Equal(current[file], proven[file]) {
			v.States[file], v.Patched[file] = NeedsPatch, proven[file]
		}
	}
	for _, a := range attempts {
		finding := Finding{Fix: a.name, File: a.file, State: AlreadyFixed, Families: familiesOf(a.name)}
		switch {
		case len(a.candidates) == 0:
			finding.State, finding.Detail, finding.Reason = Unsupported, a.rejected.Error(), "probe-failed"
		case a.candidates[0] != "" && v.Patched[a.file] != nil:
			finding.State = NeedsPatch
			if a.fault != nil {
				finding.Detail = a.fault.Error()
			}
		}
		v.Findings = append(v.Findings, finding)
		if finding.State == Unsupported && a.core {
			v.States[a.file], v.Problem = Unsupported, cmp.Or(v.Problem, finding.Detail)
		}
	}
	if v.Problem != "" {
		v.Patched, v.Blocks, v.KimiGetsReasoning = nil, nil, false
	}
	return v
}
