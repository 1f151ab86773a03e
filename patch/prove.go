package patch

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/sandbox"
)

// A Reader returns the file at a slash-separated path inside the package. It must be safe for concurrent use.
type Reader = sandbox.Reader

//go:embed driver/*.js
var driverSources embed.FS

// Prove works out which blocks the package should have, by running its own code on the probes: first
// without the guard's blocks, and then with the very blocks that would be written.
//
// If ctx ends first, the package's code may still be running when Prove returns. So the caller should be
// a process that is about to exit.
func Prove(ctx context.Context, read Reader) Verdict {
	done := make(chan Verdict, 1)
	go func() { done <- proveInstalled(&installed{read: read}) }()
	select {
	case verdict := <-done:
		return verdict
	case <-ctx.Done():
		return Verdict{Failure: context.Cause(ctx).Error()}
	}
}

func proveInstalled(pkg *installed) Verdict {
	verdict := prove(pkg, pkg.withoutBlocks)
	newer := pkg.newerBlocks()
	if len(newer) == 0 {
		return verdict
	}

	// A newer guard's blocks stay unless this one can do better, so that two releases do not undo each other.
	kept := prove(pkg, pkg.withNewerBlocksOnly)
	needsMore := slices.ContainsFunc(newer, func(block Block) bool { return kept.BlockFor(block.File) != nil })
	breaksPackage := kept.Problem != "" && verdict.Problem == ""
	if needsMore || breaksPackage {
		return verdict
	}
	hasNewerBlock := func(ours Block) bool {
		return slices.ContainsFunc(newer, func(block Block) bool { return block.File == ours.File })
	}
	kept.Blocks = append(slices.DeleteFunc(verdict.Blocks, hasNewerBlock), newer...)
	return kept
}

// A proof is the state of one run of the table of fixes on one package.
type proof struct {
	program *sandbox.Program
	// attempts are in the order of the table.
	attempts []*attempt
}

func prove(pkg *installed, read Reader) Verdict {
	driver, _ := fs.Sub(driverSources, "driver") // An embedded directory is always there.
	program, err := sandbox.Compile(read, driver, usualFiles())
	if err != nil {
		return Verdict{Failure: err.Error()}
	}
	p := &proof{program: program}
	p.findFunctions(read)
	p.forEachOpen(func(a *attempt) { a.examine(program, read) })

	// Each round tries every fix's best wrapper together. Most packages need one round.
	for {
		p.leaveOutUnmetNeeds()
		p.dropNeedlessFixes()
		blocks, err := p.buildBlocks()
		if err != nil {
			return Verdict{Failure: err.Error()}
		}
		p.forEachOpen(func(a *attempt) { a.try(program, blocks) })
		if p.judge() {
			return p.verdict(pkg, blocks)
		}
	}
}

func (p *proof) findFunctions(read Reader) {
	walk := newImportWalk(read, usualFiles())
	for _, f := range fixes {
		function, err := findFunction(p.program, walk, f)
		if !errors.Is(err, errNotInThisRelease) {
			p.attempts = append(p.attempts, &attempt{fix: f, function: function, leftOut: err})
		}
	}
}

// forEachOpen works on the fixes that are not left out, a few at a time. With all at once, each
// would spend its time limit waiting for the others. With one for each core, an endless loop would stall the rest.
func (p *proof) forEachOpen(work func(*attempt)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0) + 2)
	for _, a := range p.attempts {
		if a.leftOut == nil {
			group.Go(func() error { work(a); return nil })
		}
	}
	_ = group.Wait() // Each attempt keeps its own error.
}

// buildBlocks makes one block for each file in which a function is to be wrapped.
func (p *proof) buildBlocks() ([]Block, error) {
	var byFile [][]choice
	for _, a := range p.attempts {
		if !a.wraps() {
			continue
		}
		at := slices.IndexFunc(byFile, func(choices []choice) bool { return choices[0].function.File == a.function.File })
		if at < 0 {
			at, byFile = len(byFile), append(byFile, nil)
		}
		byFile[at] = append(byFile[at], choice{fix: a.fix, function: a.function, wrapper: p.wrapperOf(a)})
	}

	return newBlocks(byFile)
}

// wrapperOf returns the candidate that is being tried, inside the row's fallback if that is called for.
func (p *proof) wrapperOf(a *attempt) wrapper {
	if a.fallback != nil && p.isRefuted(a.fallback.without) {
		return wrapper(fmt.Sprintf("%s(%s)", a.fallback.function, a.candidates[0]))
	}
	return a.candidates[0]
}

// dropNeedlessFixes lets a row stand aside if none of the wrappers that it makes up for is in use.
func (p *proof) dropNeedlessFixes() {
	wraps := func(name string) bool { return p.named(name).wraps() }
	for _, a := range p.attempts {
		if a.makesUpFor != nil && a.wraps() && !slices.ContainsFunc(a.makesUpFor, wraps) {
			a.probes, a.fault, a.candidates = suite{}, nil, []wrapper{noWrapper}
		}
	}
}

// judge reports whether the round has proven its blocks. If not, it has changed the choice of wrappers.
//
// A wrong wrapper also fails the probes of every fix whose function calls it. The table lists inner functions
// first, so the first failure that changes a block is the one to act on. Later ones wait for the next round.
func (p *proof) judge() (proven bool) {
	proven = true
	for _, a := range p.attempts {
		// A probe that ran out of time is not run again, or the whole proof would run out of it.
		if a.leftOut != nil || a.failure == nil || (!proven && reasonOf(a.failure) != TimedOut) {
			continue
		}
		if a.id == kimiReasoningPath && reasonOf(a.failure) != TimedOut && p.wrapAnyway(chatHistory) {
			proven = false
			continue
		}
		wrappedBefore := a.wraps()
		a.reject()
		droppedOthers := p.leaveOutUnmetNeeds()
		if wrappedBefore || a.wraps() || droppedOthers {
			proven = false
		}
	}
	return proven
}

// wrapAnyway gives a function that is right by itself a wrapper, and reports whether there was one left to give.
// It is for a chat builder that upstream has fixed, whose wrapper can still send Kimi its reasoning.
func (p *proof) wrapAnyway(name string) bool {
	a := p.named(name)
	if a.leftOut != nil || a.wraps() || len(a.candidates) == 1 {
		return false
	}
	a.candidates = a.candidates[1:]
	return true
}

// named returns the attempt at a row, or nil if this release has no use for that row.
func (p *proof) named(name string) *attempt {
	for _, a := range p.attempts {
		if a.id == name {
			return a
		}
	}
	return nil
}

// leaveOutUnmetNeeds takes the wrapper from every fix that needs one that is left out, and reports whether there was any.
func (p *proof) leaveOutUnmetNeeds() bool {
	for _, a := range p.attempts {
		if at := slices.IndexFunc(a.needs, p.isRefuted); a.wraps() && at >= 0 {
			a.leftOut = leftOut(NeedsOtherFix, fmt.Errorf("%s: it needs %q, which could not be proven", a.function.File, p.named(a.needs[at]).name))
			p.leaveOutUnmetNeeds() // Another fix may have needed this one.
			return true
		}
	}
	return false
}

// isRefuted reports whether the named fix is left out. A path that could not be followed to its end
// is taken to be right if the fixes along it were proven alone.
func (p *proof) isRefuted(name string) bool {
	a := p.named(name)
	if a == nil || a.leftOut == nil {
		return false
	}
	if a.isPath() && reasonOf(a.leftOut) != Bypassed {
		return slices.ContainsFunc(a.needs, p.isRefuted)
	}
	return true
}
