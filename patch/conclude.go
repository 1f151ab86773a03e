package patch

import (
	"cmp"
	"errors"
	"slices"
)

// verdict sums up a proof whose last round has proven the blocks.
func (p *proof) verdict(pkg *installed, blocks []Block, loadsLive bool) Verdict {
	v := Verdict{Blocks: blocks, KimiGetsReasoning: p.kimiGetsReasoning(), LoadsLive: loadsLive}
	for _, a := range p.attempts {
		isLeftOut, refusal := p.chosen.isLeftOut(a.id), p.chosen[a.id].refusal
		// A path is a check of the fixes, and is worth a line only if it found something that they did not.
		if !a.isPath() || (isLeftOut && !slices.ContainsFunc(a.needs, p.chosen.isRefuted)) {
			v.Findings = append(v.Findings, p.finding(a, pkg, v.BlockFor(a.function.File)))
		}
		if !isLeftOut {
			continue
		}

		nothingProven := len(blocks) == 0
		if reasonOf(refusal) == TimedOut {
			// A busy machine must neither make the package unsupported nor cost it a wrapper that it has.
			if nothingProven || p.hasWrapperOnDisk(pkg) {
				return Verdict{Failure: refusal.Error()}
			}
			v.Unsettled = true
		}
		if a.essential && (nothingProven || errors.Is(refusal, errUnloadable)) {
			v.Problem = cmp.Or(v.Problem, refusal.Error())
		}
	}
	if v.Problem != "" {
		return Verdict{Findings: v.Findings, Problem: v.Problem, KimiGetsReasoning: v.KimiGetsReasoning && len(blocks) == 0}
	}
	return v
}

// kimiGetsReasoning goes by Kimi's path, or by the chat builder in a release whose Kimi cannot be found.
func (p *proof) kimiGetsReasoning() bool {
	if _, hasPath := p.chosen[kimiReasoningPath]; !hasPath {
		return p.chosen.wraps(chatHistory)
	}
	return !p.chosen.isRefuted(kimiReasoningPath)
}

// hasWrapperOnDisk reports whether a fix that is left out would lose a wrapper that it has on disk.
func (p *proof) hasWrapperOnDisk(pkg *installed) bool {
	return slices.ContainsFunc(p.attempts, func(a *attempt) bool {
		return !a.isPath() && p.chosen.isLeftOut(a.id) && a.function.File != "" && pkg.wraps(a.function)
	})
}

// finding gives the fix's state on disk. block is the one that its file should have, or nil.
func (p *proof) finding(a *attempt, pkg *installed, block *Block) Finding {
	finding := Finding{ID: a.id, Fix: a.name, File: cmp.Or(a.function.File, a.file), State: AlreadyFixed, Families: a.families, IsPath: a.isPath()}
	if refusal := p.chosen[a.id].refusal; p.chosen.isLeftOut(a.id) {
		finding.State, finding.Reason, finding.Detail = Unsupported, reasonOf(refusal), refusal.Error()
	} else if p.chosen.wraps(a.id) && !pkg.has(block) {
		finding.State = NeedsPatch
		if a.fault != nil {
			finding.Detail = a.fault.Error()
		}
	}
	return finding
}
