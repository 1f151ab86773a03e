package patch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/driver"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/node"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/sandbox"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

// A Reader returns the file at a slash-separated path inside the package. It must be safe for concurrent use.
type Reader = source.Reader

// Prove works out which blocks the package at root should have, by running its own code on the probes: first
// without the guard's blocks, and then with the very blocks that would be written.
//
// If ctx ends first, the package's code may still be running when Prove returns. So the caller should be
// a process that is about to exit.
func Prove(ctx context.Context, root string, read Reader) Verdict {
	go sandbox.Prepare()
	engine := node.New(ctx, root)
	defer engine.Close()
	done := make(chan Verdict, 1)
	go func() { done <- proveInstalled(&installed{read: read}, engine) }()
	select {
	case verdict := <-done:
		return verdict
	case <-ctx.Done():
		return Verdict{Failure: context.Cause(ctx).Error()}
	}
}

func proveInstalled(disk *installed, engine *node.Engine) Verdict {
	verdict := prove(disk, source.Open(disk.withoutBlocks, nil), engine)
	newer := disk.newerBlocks()
	if len(newer) == 0 {
		return verdict
	}

	// A newer guard's blocks stay unless this one can do better, so that two releases do not undo each other.
	kept := prove(disk, source.Open(disk.withNewerBlocksOnly, nil), engine)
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
	kept.Blocks = append(slices.DeleteFunc(slices.Clone(verdict.Blocks), hasNewerBlock), newer...)
	kept.Precedent = nil
	return kept
}

// prove runs the table in the sandbox. The sandbox may say yes, but only Node may say no: if a row is left out, the
// table is run again with that row in Node.
func prove(disk *installed, pkg *source.Package, engine *node.Engine) Verdict {
	rows := locate(pkg)
	inNode := map[string]bool{}
	for {
		p := &proof{pkg: pkg, node: engine, inNode: inNode}
		if err := p.run(rows); err != nil {
			return Verdict{Failure: err.Error()}
		}
		doubted := p.refusedBySandbox()
		if len(doubted) == 0 {
			return p.verdict(disk, rows)
		}
		if err := engine.Find(); err != nil {
			for _, row := range doubted {
				row.refusal = fmt.Errorf("%w; %w: %w", row.refusal, errSandboxOnly, err)
				p.chosen[row.id] = row
			}
			return p.verdict(disk, rows)
		}
		for _, row := range doubted {
			inNode[row.id] = true
		}
	}
}

var errSandboxOnly = errors.New("only the sandbox has tested this")

// A proof is one run of the table of fixes on one package.
type proof struct {
	pkg  *source.Package
	node *node.Engine
	// inNode has the ids of the rows that Node runs. The sandbox runs the others.
	inNode map[string]bool

	// attempts are in the order of the table, and are those whose function was found.
	attempts []*attempt
	chosen   choice
	// unpatched is the package in the sandbox.
	unpatched *sandbox.Program
	// blocks and loadsLive are those of the last round.
	blocks    []Block
	loadsLive bool
}

// run goes on until a round has proven its blocks.
func (p *proof) run(rows []located) error {
	p.chosen = choice{}
	for _, row := range rows {
		if row.err != nil {
			p.chosen[row.id] = standing{fix: row.fix, refusal: row.err}
		} else {
			p.attempts = append(p.attempts, &attempt{fix: row.fix, function: row.function})
		}
	}
	p.unpatched = sandbox.NewProgram(p.pkg, p.roots(), nil)
	programOf := p.programs(p.unpatched, nil)
	maps.Copy(p.chosen, forEachOpen(p, func(a *attempt) standing { return a.examine(programOf(a), p.pkg) }))
	p.chosen = withoutUnmetNeeds(fixes, p.chosen)

	// Each round tries every fix's best wrapper together. Most packages need one round.
	for {
		tried := p.chosen
		failures, err := p.runRound()
		if err != nil {
			return err
		}
		if p.chosen = judge(fixes, tried, failures); p.chosen.hasWrappersOf(tried) {
			return nil
		}
	}
}

// runRound builds the chosen blocks and probes every function with them.
func (p *proof) runRound() (failures map[string]error, err error) {
	if p.blocks, err = p.buildBlocks(); err != nil {
		return nil, err
	}
	added := driver.Added{}
	for _, block := range p.blocks {
		added[block.File] = block.statement()
	}
	programOf := p.programs(sandbox.NewProgram(p.pkg, p.roots(), added), added)
	results := forEachOpen(p, func(a *attempt) result { return a.try(programOf(a), len(p.blocks) > 0, p.chosen.wraps(a.id)) })
	failures, p.loadsLive = map[string]error{}, true
	for id, got := range results {
		failures[id], p.loadsLive = got.failure, p.loadsLive && !got.needsRestart
	}
	return failures, nil
}

// roots lists the files that the sandbox is to load.
func (p *proof) roots() (files []string) {
	for _, a := range p.attempts {
		if !p.inNode[a.id] && !p.chosen.isLeftOut(a.id) && !slices.Contains(files, a.function.File) {
			files = append(files, a.function.File)
		}
	}
	return files
}

// programs returns a function that gives each attempt the package in its own engine.
func (p *proof) programs(inSandbox *sandbox.Program, added driver.Added) func(*attempt) driver.Program {
	return func(a *attempt) driver.Program {
		if p.inNode[a.id] {
			return p.node.NewProgram(p.pkg, added)
		}
		return inSandbox
	}
}

// refusedBySandbox lists the rows that are left out on the sandbox's word. A file that is missing or does not parse
// is no matter of an engine. One endless loop stalls every row that calls it, so Node gets only the innermost at a time.
func (p *proof) refusedBySandbox() (rows []standing) {
	hasMetTimeout := false
	for _, a := range p.attempts {
		row := p.chosen[a.id]
		if !p.chosen.isLeftOut(a.id) || damagedFile(row.refusal) != "" {
			continue
		}
		timedOut := reasonOf(row.refusal) == TimedOut
		if !p.inNode[a.id] && (!timedOut || !hasMetTimeout) {
			rows = append(rows, row)
		}
		hasMetTimeout = hasMetTimeout || timedOut
	}
	return rows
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
