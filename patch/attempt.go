package patch

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/sandbox"
)

// noWrapper is the candidate that leaves a function as it is. A row lists it first if the blocks of the
// functions that it calls may be all that it needs.
const noWrapper wrapper = ""

// An attempt is the search for one fix's wrapper.
type attempt struct {
	*fix
	function declaration
	probes   suite
	// unpatched has what the function did with each control before it was wrapped.
	unpatched []*outcome
	// fault is the first probe that the unpatched function failed, or nil.
	fault error

	// candidates are the wrappers that have not been ruled out. The first is the one being tried.
	candidates []wrapper
	// failure is what went wrong in the latest round, or nil. firstFailure ruled out the best candidate.
	failure, firstFailure error
	// leftOut is why the fix is unsupported. It is nil while the attempt goes on, and after it has succeeded.
	leftOut error
	// needsRestart is set for a path that is right only if the blocks ran while the package loaded.
	needsRestart bool
}

// wraps reports whether the fix is part of a block, as things stand.
func (a *attempt) wraps() bool {
	return a.leftOut == nil && a.candidates[0] != noWrapper
}

// examine probes the function as upstream wrote it, and lists the wrappers that may put it right.
func (a *attempt) examine(program *sandbox.Program, read Reader) {
	a.probes, a.candidates = a.suite(), []wrapper{noWrapper}
	if a.isPath() {
		return
	}
	run, err := startTrial(program, a, nil, whileLoading)
	if err != nil {
		a.leftOut = err
		return
	}
	source, _ := read(a.function.File)
	// Looking for copies compiles every export, so it is done only for a function that its file names again.
	if bytes.Count(source, []byte(a.function.Local)) > 1 {
		a.function.Copies = nameCopies(program, a.function.File, run.copies())
	}
	a.unpatched, a.fault = run.controls(), run.firstFault()
	if a.leftOut = run.timedOut; a.leftOut != nil {
		return
	}

	// A function that passes alone may still need its wrapper once the functions that it calls have theirs.
	if a.fault != nil {
		a.candidates = nil
	}
	a.candidates = append(a.candidates, a.wrappers(evidence{fault: a.fault, source: source})...)
	if !a.function.Assignable {
		a.candidates = slices.DeleteFunc(a.candidates, func(w wrapper) bool { return w != noWrapper })
		a.firstFailure = leftOut(Constant, fmt.Errorf("%s: %s cannot be wrapped, since it is a constant", a.function.File, a.export))
	}
	if len(a.candidates) == 0 {
		a.leftOut = a.firstFailure
	}
}

// try probes the function in a package that has the blocks, and sets a.failure.
func (a *attempt) try(program *sandbox.Program, blocks []Block) {
	switch {
	case a.isPath():
		// What is right with late blocks is right with early ones, so most paths are followed only once.
		a.failure, a.needsRestart = a.probeWith(program, blocks, afterLoading), false
		if a.failure != nil && reasonOf(a.failure) == Bypassed && len(blocks) > 0 {
			a.failure = a.probeWith(program, blocks, whileLoading)
			a.needsRestart = a.failure == nil
		}
	case len(blocks) == 0:
		a.failure = a.fault
	default:
		a.failure = a.probeWith(program, blocks, whileLoading)
	}
}

func (a *attempt) probeWith(program *sandbox.Program, blocks []Block, when blockTiming) error {
	run, err := startTrial(program, a, blocks, when)
	if err != nil {
		return err
	}
	patched := run.controls()
	if err := run.firstFault(); err != nil || run.timedOut != nil {
		return cmp.Or(run.timedOut, err)
	}
	if !a.wraps() {
		return nil
	}
	for i, control := range a.probes.controls {
		if err := control.same(a.unpatched[i], patched[i]); err != nil {
			return run.describe(control, err)
		}
	}
	return nil
}

// reject rules out the candidate that has just failed, and leaves the fix out if it was the last.
func (a *attempt) reject() {
	if a.wraps() || len(a.candidates) == 1 {
		a.firstFailure = cmp.Or(a.firstFailure, a.failure)
	}
	a.candidates = slices.Delete(a.candidates, 0, 1)
	if reasonOf(a.failure) == TimedOut {
		a.leftOut = a.failure
	} else if len(a.candidates) == 0 {
		a.leftOut = a.firstFailure
	}
}
