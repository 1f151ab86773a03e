package patch

import (
	"context"
	"errors"
	"fmt"
	"slices"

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
		// The end of ctx also ends Node, which must not count against the package.
		if ctx.Err() == nil {
			return verdict
		}
	case <-ctx.Done():
	}
	return Verdict{Failure: context.Cause(ctx).Error()}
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
	p := newProof(pkg, engine)
	for {
		if err := p.run(); err != nil {
			return Verdict{Failure: err.Error()}
		}
		doubted := p.refusedBySandbox()
		if len(doubted) == 0 {
			return p.verdict(disk)
		}
		if err := engine.Find(); err != nil {
			for _, a := range doubted {
				p.chosen[a.id] = standing{fix: a.fix, refusal: fmt.Errorf("%w; %w: %w", p.chosen[a.id].refusal, errSandboxOnly, err)}
			}
			return p.verdict(disk)
		}
		for _, a := range doubted {
			a.inNode = true
		}
	}
}

var errSandboxOnly = errors.New("only the sandbox has tested this")

// refusedBySandbox lists the rows that are left out on the sandbox's word. A file that is missing or does not parse
// is no matter of an engine. One endless loop stalls every row that calls it, so Node gets only the innermost at a time.
func (p *proof) refusedBySandbox() (rows []*attempt) {
	hasMetTimeout := false
	for _, a := range p.found() {
		row := p.chosen[a.id]
		if !p.chosen.isLeftOut(a.id) || damagedFile(row.refusal) != "" {
			continue
		}
		timedOut := reasonOf(row.refusal) == TimedOut
		if !a.inNode && (!timedOut || !hasMetTimeout) {
			rows = append(rows, a)
		}
		hasMetTimeout = hasMetTimeout || timedOut
	}
	return rows
}
