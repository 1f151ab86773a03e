package patch

import (
	"cmp"
	"errors"
	"slices"
)

// verdict sums up a proof whose last round has proven the blocks.
func (p *proof) verdict(pkg *installed, blocks []Block) Verdict {
	v := Verdict{Blocks: blocks, KimiGetsReasoning: p.kimiGetsReasoning(), LoadsLive: true}
	for _, a := range p.attempts {
		// A path is a check of the fixes, and is worth a line only if it found something that they did not.
		if !a.isPath() || (a.leftOut != nil && !slices.ContainsFunc(a.needs, p.isRefuted)) {
			v.Findings = append(v.Findings, a.finding(pkg, v.BlockFor(a.function.File)))
		}
		if a.leftOut == nil {
			v.LoadsLive = v.LoadsLive && !a.needsRestart
			continue
		}

		nothingProven := len(blocks) == 0
		if reasonOf(a.leftOut) == TimedOut {
			// A busy machine must neither make the package unsupported nor cost it a wrapper that it has.
			if nothingProven || p.hasWrapperOnDisk(pkg) {
				return Verdict{Failure: a.leftOut.Error()}
			}
			v.Unsettled = true
		}
		if a.essential && (nothingProven || errors.Is(a.leftOut, errUnloadable)) {
			v.Problem = cmp.Or(v.Problem, a.leftOut.Error())
		}
	}
	if v.Problem != "" {
		return Verdict{Findings: v.Findings, Problem: v.Problem, KimiGetsReasoning: v.KimiGetsReasoning && len(blocks) == 0}
	}
	return v
}

// kimiGetsReasoning goes by Kimi's path, or by the chat builder in a release whose Kimi cannot be found.
func (p *proof) kimiGetsReasoning() bool {
	if p.named(kimiReasoningPath) == nil {
		return p.named(chatHistory).wraps()
	}
	return !p.isRefuted(kimiReasoningPath)
}

// hasWrapperOnDisk reports whether a fix that is left out would lose a wrapper that it has on disk.
func (p *proof) hasWrapperOnDisk(pkg *installed) bool {
	return slices.ContainsFunc(p.attempts, func(a *attempt) bool {
		return !a.isPath() && a.leftOut != nil && a.function.File != "" && pkg.wraps(a.function)
	})
}

// finding gives the fix's state on disk. block is the one that its file should have, or nil.
func (a *attempt) finding(pkg *installed, block *Block) Finding {
	finding := Finding{ID: a.id, Fix: a.name, File: cmp.Or(a.function.File, a.file), State: AlreadyFixed, Families: a.families}
	if a.leftOut != nil {
		finding.State, finding.Reason, finding.Detail = Unsupported, reasonOf(a.leftOut), a.leftOut.Error()
	} else if a.wraps() && !pkg.has(block) {
		finding.State = NeedsPatch
		if a.fault != nil {
			finding.Detail = a.fault.Error()
		}
	}
	return finding
}
