package patch

import (
	"bytes"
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
}

// A Verdict is the result of a proof.
type Verdict struct {
	Findings []Finding
	// Problem says why nothing may be written. It is empty for a package that can be patched or needs no patch.
	Problem string
	States  map[string]State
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

func newVerdict(attempts []*attempt, current, proven map[string][]byte) Verdict {
	v := Verdict{States: map[string]State{}, Patched: map[string][]byte{}}
	for _, file := range Files {
		v.States[file] = AlreadyFixed
		if !bytes.Equal(current[file], proven[file]) {
			v.States[file], v.Patched[file] = NeedsPatch, proven[file]
		}
	}
	for _, a := range attempts {
		finding := Finding{Fix: a.name, File: a.file, State: AlreadyFixed}
		switch {
		case len(a.candidates) == 0:
			finding.State, finding.Detail = Unsupported, a.rejected.Error()
		case a.candidates[0] != "":
			finding.State = NeedsPatch
			if a.fault != nil {
				finding.Detail = a.fault.Error()
			}
		}
		v.Findings = append(v.Findings, finding)
		if finding.State == Unsupported && a.core {
			v.States[a.file], v.Patched = Unsupported, nil
			if v.Problem == "" {
				v.Problem = finding.Detail
			}
		}
	}
	return v
}
