package patch

import (
	"cmp"
	"errors"
	"slices"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/driver"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/node"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

// verdict sums up a proof whose last round has proven the blocks.
func (p *proof) verdict(disk *installed) Verdict {
	v := Verdict{Blocks: p.blocks, KimiGetsReasoning: p.kimiGetsReasoning(), Findings: p.findings()}
	v.LoadsLive = !slices.ContainsFunc(p.attempts, func(a *attempt) bool { return a.needsRestart })
	nothingProven := len(p.blocks) == 0
	for _, row := range p.attempts {
		if !p.chosen.isLeftOut(row.id) {
			continue
		}
		refusal := p.chosen[row.id].refusal
		timedOut, isUntested := reasonOf(refusal) == TimedOut, errors.Is(refusal, driver.ErrCannotTell)
		// A busy machine must not make the package unsupported, and no test that did not end may cost it a wrapper that it has.
		if (timedOut && nothingProven) || ((timedOut || isUntested) && p.wouldLoseWrapper(disk)) {
			return Verdict{Failure: refusal.Error()}
		}
		// Node may have been killed, or may lack a dependency that is still being installed.
		v.Unsettled = v.Unsettled || timedOut || (isUntested && row.inNode)
		if row.notFound == nil {
			v.NodeSetting = node.Setting()
		}

		damaged := damagedFile(refusal)
		isUnloadable := damaged != "" && reasonOf(refusal) == CannotRun
		isProblem := row.essential && (nothingProven || isUnloadable)
		if isProblem {
			v.Problem = cmp.Or(v.Problem, refusal.Error())
		}
		if isUnloadable || (isProblem && damaged != "") {
			v.DamagedFiles = append(v.DamagedFiles, damaged)
		}
	}

	usedNode := slices.ContainsFunc(p.attempts, func(a *attempt) bool { return a.inNode })
	if !usedNode && v.NodeSetting == "" && v.Problem == "" {
		v.Precedent = &Precedent{Verdict: v, Places: placesOf(p.attempts), Excerpt: p.excerpt(), Outlines: p.outlines}
	}
	v = v.WithBlocksIn(disk.has)
	if v.Problem != "" {
		v.Blocks, v.LoadsLive, v.KimiGetsReasoning = nil, false, v.KimiGetsReasoning && nothingProven
	}
	return v
}

// damagedFile returns the file that an error blames for being missing, unreadable or malformed, or "".
func damagedFile(err error) string {
	if damaged, ok := errors.AsType[*source.FileError](err); ok {
		return damaged.File
	}
	return ""
}

// kimiGetsReasoning goes by Kimi's path, or by the chat builder in a release whose Kimi cannot be found.
func (p *proof) kimiGetsReasoning() bool {
	if _, hasPath := p.chosen[kimiReasoningPath]; !hasPath {
		return p.chosen.wraps(chatHistory)
	}
	return !p.chosen.isRefuted(kimiReasoningPath)
}

// wouldLoseWrapper reports whether a fix that is left out has a wrapper on disk.
func (p *proof) wouldLoseWrapper(disk *installed) bool {
	return slices.ContainsFunc(p.found(), func(a *attempt) bool {
		return !a.isPath() && p.chosen.isLeftOut(a.id) && disk.wraps(a.function.File, a.function.Local)
	})
}

// findings gives each fix's state in a package that has no block yet.
func (p *proof) findings() (findings []Finding) {
	for _, row := range p.attempts {
		finding := Finding{ID: row.id, Fix: row.name, File: cmp.Or(row.function.File, row.file), State: AlreadyFixed, Families: row.families, IsPath: row.isPath()}
		switch refusal := p.chosen[row.id].refusal; {
		case p.chosen.isLeftOut(row.id):
			finding.State, finding.Reason, finding.Detail = Unsupported, reasonOf(refusal), refusal.Error()
			finding.SandboxOnly = errors.Is(refusal, errSandboxOnly)
		case p.chosen.wraps(row.id):
			finding.State, finding.NeedsBlock = NeedsPatch, true
			if row.fault != nil {
				finding.Detail = row.fault.Error()
			}
		}
		// A path is a check of the fixes, and is worth a line only if it found something that they did not.
		if !row.isPath() || (finding.State == Unsupported && !slices.ContainsFunc(row.needs, p.chosen.isRefuted)) {
			findings = append(findings, finding)
		}
	}
	return findings
}
