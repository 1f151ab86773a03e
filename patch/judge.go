package patch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// noWrapper is the candidate that leaves a function as it is. A row lists it first if the blocks of the
// functions that it calls may be all that it needs.
const noWrapper wrapper = ""

// A choice says where the search for wrappers stands, for each row of this release by its id.
type choice map[string]standing

// A standing is what is left to try for one row. A row with no candidates is left out.
type standing struct {
	*fix
	// candidates are the wrappers that have not been ruled out, best first.
	candidates []wrapper
	// refusal is what to report if the row is left out.
	refusal error
}

// judge returns the choice that follows from a round's failures, which are by row. If it has the same wrappers as the
// one that was tried, the round has proven them.
//
// A wrong wrapper also fails the probes of every function that calls it. The table lists inner functions first, so
// the first failure that changes a wrapper is the one to act on. Later ones wait for the next round.
func judge(table []*fix, tried choice, failures map[string]error) choice {
	next := maps.Clone(tried)
	for _, row := range table {
		switch failure := failures[row.id]; {
		case failure == nil || next.isLeftOut(row.id):
		case reasonOf(failure) == TimedOut:
			// It is not run again, or the whole proof would run out of time.
			next[row.id] = standing{fix: row, refusal: failure}
		case !next.hasWrappersOf(tried):
		case next.hasWrapperToSpare(row.mendedBy):
			next[row.mendedBy] = next[row.mendedBy].without(noWrapper)
		default:
			next[row.id] = next[row.id].afterFailure(next.candidate(row.id), failure)
		}
		next = withoutUnmetNeeds(table, next)
	}
	return next
}

// afterFailure rules a candidate out. The failure of the best real wrapper is the one that is worth reporting.
func (s standing) afterFailure(candidate wrapper, failure error) standing {
	s = s.without(candidate)
	if candidate != noWrapper || len(s.candidates) == 0 {
		s.refusal = cmp.Or(s.refusal, failure)
	}
	return s
}

func (s standing) without(ruledOut wrapper) standing {
	s.candidates = slices.DeleteFunc(slices.Clone(s.candidates), func(w wrapper) bool { return w == ruledOut })
	return s
}

// withoutUnmetNeeds leaves out every row whose wrapper needs a row that is left out, until there is none.
func withoutUnmetNeeds(table []*fix, c choice) choice {
	c = maps.Clone(c)
	lacksNeed := func(row *fix) bool { return c.wraps(row.id) && slices.ContainsFunc(row.needs, c.isRefuted) }
	for at := slices.IndexFunc(table, lacksNeed); at >= 0; at = slices.IndexFunc(table, lacksNeed) {
		row := table[at]
		need := c[row.needs[slices.IndexFunc(row.needs, c.isRefuted)]]
		refusal := leftOut(NeedsOtherFix, fmt.Errorf("%s needs %q, which could not be proven", row.export, need.name))
		rest := standing{fix: row, refusal: refusal}
		// A function that may be right by itself goes without its wrapper.
		if slices.Contains(c[row.id].candidates, noWrapper) {
			rest.candidates = []wrapper{noWrapper}
		}
		c[row.id] = rest
	}
	return c
}

// candidate returns the wrapper that a row has now, or noWrapper.
func (c choice) candidate(id string) wrapper {
	row := c[id]
	if len(row.candidates) == 0 {
		return noWrapper
	}
	if slices.ContainsFunc(row.wrapsWith, c.wraps) {
		return cmp.Or(row.candidates...) // The first that is a real wrapper.
	}
	return row.candidates[0]
}

func (c choice) wraps(id string) bool { return c.candidate(id) != noWrapper }

// wrapperOf returns a row's candidate, inside those of its fallbacks that are called for.
func (c choice) wrapperOf(id string) wrapper {
	if !c.wraps(id) {
		return noWrapper
	}
	wrapped := c.candidate(id)
	for _, fallback := range c[id].fallbacks {
		if !c.wraps(fallback.without) {
			wrapped = wrapper(fmt.Sprintf("%s(%s)", fallback.function, wrapped))
		}
	}
	return wrapped
}

func (c choice) hasWrappersOf(other choice) bool {
	for id := range c {
		if c.wrapperOf(id) != other.wrapperOf(id) {
			return false
		}
	}
	return true
}

// hasWrapperToSpare reports whether a row goes without a wrapper, and has one that has not been ruled out.
func (c choice) hasWrapperToSpare(id string) bool {
	return !c.wraps(id) && cmp.Or(c[id].candidates...) != noWrapper
}

// isLeftOut is false for a row that this release has no use for.
func (c choice) isLeftOut(id string) bool {
	row, isInRelease := c[id]
	return isInRelease && len(row.candidates) == 0
}

// isRefuted reports whether the rows that need this one must go without it. A path that could not be followed to its
// end is taken to be right if the fixes along it were proven alone.
func (c choice) isRefuted(id string) bool {
	if !c.isLeftOut(id) {
		return false
	}
	if row := c[id]; row.isPath() && reasonOf(row.refusal) != Bypassed {
		return slices.ContainsFunc(row.needs, c.isLeftOut)
	}
	return true
}
