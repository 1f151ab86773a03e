package patch

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// An attempt is the search for one fix's wrapper.
type attempt struct {
	*fix
	suite
	// candidates are the wrappers still to try, of which "" leaves the function as it is.
	// None left means that the fix cannot be proven.
	candidates []string
	// fault is why the function fails as it is, and rejected why the first candidate did.
	fault, rejected error
}

// probe runs the controls first, so that a function with state of its own, such as a counter for
// call ids, meets them in the same state in every trial. The first fault that shows ends the run.
func (a *attempt) probe(s *sandbox) {
	for _, control := range a.controls {
		s.run(control, "")
	}
	_ = a.firstFault(s, "")
}

// examine looks at how the unpatched function did and chooses the candidates.
func (a *attempt) examine(before *sandbox, source []byte) {
	a.fault = a.firstFault(before, "")
	a.candidates = slices.Clone(a.wrappers)
	if a.apart != "" && !errors.Is(a.fault, errReasoningLeaks) {
		a.candidates = []string{a.apart}
	} else if slices.ContainsFunc(a.ownFields, func(field string) bool { return bytes.Contains(source, []byte(field)) }) {
		a.candidates = a.candidates[1:]
	}
	if a.fault == nil {
		a.candidates = slices.Insert(a.candidates, 0, "")
	}
}

func (a *attempt) firstFault(s *sandbox, suffix string) error {
	for _, probe := range a.faults {
		if err := probe.want(s.run(probe, suffix)); err != nil {
			return fmt.Errorf("%s: %w", probe.place(a.fix), err)
		}
	}
	return nil
}

// check judges the current candidate. A function that is not wrapped must still pass beside those that are.
func (a *attempt) check(before, after *sandbox) error {
	if err := a.firstFault(after, ""); err != nil || a.candidates[0] == "" {
		return err
	}
	for _, control := range a.controls {
		if err := control.same(before.run(control, ""), after.run(control, "")); err != nil {
			return fmt.Errorf("%s: %w", control.place(a.fix), err)
		}
	}
	return nil
}

func (a *attempt) reject(err error) {
	a.candidates = a.candidates[1:]
	if a.rejected == nil {
		a.rejected = err
	}
}
