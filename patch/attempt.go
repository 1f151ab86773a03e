package patch

import (
	"fmt"
	"slices"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/driver"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

// An attempt is one row of the table, with its function and what that does as upstream wrote it.
type attempt struct {
	*fix
	// function is where the function is declared, which is the only place where it can be wrapped. notFound says why there is none.
	function source.Declaration
	notFound error
	// inNode is set once the sandbox would have left the row out.
	inNode bool

	probes suite
	// copies are expressions, such as parsers["chat"], for the other places where its file has put the function.
	copies []string
	// unpatched has what the function did with each control.
	unpatched []*outcome
	// fault is the first probe that it failed, or nil.
	fault error
	// needsRestart is set for a path that, in the last round, was right only if the blocks ran while the package loaded.
	needsRestart bool
}

// examine probes the function as upstream wrote it.
func (a *attempt) examine(program driver.Program, pkg *source.Package) standing {
	a.probes = a.suite()
	if a.isPath() {
		return a.firstStanding(nil)
	}
	if a.mayDoAsConstant() {
		a.probes = a.suiteIfConstant()
	}
	run, err := startTrial(program, a, never)
	if err != nil {
		return standing{fix: a.fix, refusal: err}
	}
	defer run.Close()
	a.copies, a.unpatched, a.fault = run.copies(pkg), run.controls(), run.firstFault()
	if run.stopped != nil {
		return standing{fix: a.fix, refusal: run.stopped}
	}
	return a.firstStanding(a.fault)
}

func (a *attempt) mayDoAsConstant() bool {
	return !a.function.IsAssignable() && a.suiteIfConstant != nil
}

// firstStanding lists the wrappers that may put the function right, given the first probe that it fails, if any.
func (a *attempt) firstStanding(fault error) standing {
	if a.isPath() {
		return standing{fix: a.fix, candidates: []wrapper{noWrapper}}
	}
	first := standing{fix: a.fix, candidates: a.wrappers(fault)}
	// A function that passes alone may still need its wrapper once the functions that it calls have theirs.
	if fault == nil || a.mayDoAsConstant() {
		first.candidates = slices.Concat([]wrapper{noWrapper}, first.candidates)
	}
	if !a.function.IsAssignable() {
		first.candidates = slices.DeleteFunc(slices.Clone(first.candidates), func(w wrapper) bool { return w != noWrapper })
		first.refusal = leftOut(Constant, fmt.Errorf("%s: %s cannot be wrapped, since it is a constant", a.function.File, a.export))
	}
	return first
}

// try probes the function in a package that has the round's blocks.
func (a *attempt) try(program driver.Program, hasBlocks, isWrapped bool) error {
	switch {
	case a.isPath():
		// What is right with late blocks is right with early ones, so most paths are followed only once.
		failure := a.probeWith(program, afterLoading, false)
		if reasonOf(failure) == Bypassed && hasBlocks {
			failure = a.probeWith(program, whileLoading, false)
			a.needsRestart = failure == nil
		}
		return failure
	case !hasBlocks:
		return a.fault
	}
	return a.probeWith(program, whileLoading, isWrapped)
}

func (a *attempt) probeWith(program driver.Program, when blockTiming, isWrapped bool) error {
	run, err := startTrial(program, a, when)
	if err != nil {
		return err
	}
	defer run.Close()
	patched := run.controls()
	if err := run.firstFault(); err != nil || !isWrapped {
		return err
	}
	for i, control := range a.probes.controls {
		if err := control.same(a.unpatched[i], patched[i]); err != nil {
			return run.describe(control, err)
		}
	}
	return nil
}
