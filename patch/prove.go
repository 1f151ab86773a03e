package patch

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"sync"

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
	breaksPackage := slices.ContainsFunc(kept.Findings, func(finding Finding) bool {
		isProvenWithout := func(other Finding) bool { return other.ID == finding.ID && other.State != Unsupported }
		return finding.State == Unsupported && slices.ContainsFunc(verdict.Findings, isProvenWithout)
	})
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
	// attempts are in the order of the table.
	attempts []*attempt
	chosen   choice
}

func prove(pkg *installed, read Reader) Verdict {
	driver, _ := fs.Sub(driverSources, "driver") // An embedded directory is always there.
	program, err := sandbox.Compile(read, driver, usualFiles())
	if err != nil {
		return Verdict{Failure: err.Error()}
	}
	p := findFunctions(program, read)
	maps.Copy(p.chosen, forEachOpen(p, func(a *attempt) standing { return a.examine(program, read) }))
	p.chosen = withoutUnmetNeeds(fixes, p.chosen)

	// Each round tries every fix's best wrapper together. Most packages need one round.
	for {
		blocks, err := p.buildBlocks()
		if err != nil {
			return Verdict{Failure: err.Error()}
		}
		tried, failures, loadsLive := p.chosen, map[string]error{}, true
		for id, got := range forEachOpen(p, func(a *attempt) result { return a.try(program, blocks, tried.wraps(a.id)) }) {
			failures[id], loadsLive = got.failure, loadsLive && !got.needsRestart
		}
		if p.chosen = judge(fixes, tried, failures); p.chosen.hasWrappersOf(tried) {
			return p.verdict(pkg, blocks, loadsLive)
		}
	}
}

func findFunctions(program *sandbox.Program, read Reader) *proof {
	p, walk := &proof{chosen: choice{}}, newImportWalk(read, usualFiles())
	for _, f := range fixes {
		function, err := findFunction(program, walk, f)
		if errors.Is(err, errNotInThisRelease) {
			continue
		}
		p.attempts = append(p.attempts, &attempt{fix: f, function: function})
		if err != nil {
			p.chosen[f.id] = standing{fix: f, refusal: err}
		}
	}
	return p
}

// forEachOpen works on the rows that are not left out, a few at a time, and returns the results by row. With all at
// once, each would spend its time limit waiting for the others. With one for each core, an endless loop would stall the rest.
func forEachOpen[T any](p *proof, work func(*attempt) T) map[string]T {
	var group errgroup.Group
	var mutex sync.Mutex
	results := map[string]T{}
	group.SetLimit(runtime.GOMAXPROCS(0) + 2)
	for _, a := range p.attempts {
		if p.chosen.isLeftOut(a.id) {
			continue
		}
		group.Go(func() error {
			got := work(a)
			mutex.Lock()
			defer mutex.Unlock()
			results[a.id] = got
			return nil
		})
	}
	_ = group.Wait() // The results carry their own errors.
	return results
}

// buildBlocks makes one block for each file in which a function is to be wrapped.
func (p *proof) buildBlocks() ([]Block, error) {
	var byFile [][]wrapping
	for _, a := range p.attempts {
		if !p.chosen.wraps(a.id) {
			continue
		}
		at := slices.IndexFunc(byFile, func(others []wrapping) bool { return others[0].function.File == a.function.File })
		if at < 0 {
			at, byFile = len(byFile), append(byFile, nil)
		}
		byFile[at] = append(byFile[at], wrapping{fix: a.fix, function: a.function, wrapper: p.chosen.wrapperOf(a.id)})
	}
	return newBlocks(byFile)
}
