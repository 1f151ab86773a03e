package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/mod/semver"

	"github.com/dsh-channel-guard/dsh-channel-guard/backup"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/prover"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/text"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

// A Report is the state of a package. Its JSON is a public interface.
type Report struct {
	Root    string `json:"root"`
	Package string `json:"package"`
	Version string `json:"version"`
	// Compatible is false if Kimi is wrong even with the patch, and Problem then says why.
	Compatible bool         `json:"compatible"`
	Files      []FileReport `json:"files"`
	Fixes      []FixReport  `json:"fixes"`
	Held       bool         `json:"held"`
	// Partial is set if some fix is unsupported, but not the whole package. Kimi's may be among them.
	Partial  bool     `json:"partial,omitempty"`
	Problem  string   `json:"problem,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Diff     string   `json:"diff,omitempty"`

	// Rival is set if dsh-kimi-channel-guard is installed beside the package.
	Rival bool          `json:"-"`
	Proof *prover.Proof `json:"-"`

	found        installation
	applyCommand string
}

// A FileReport is the state of one file, with its SHA-256 now and after an apply.
type FileReport struct {
	File       string      `json:"file"`
	State      patch.State `json:"state"`
	BeforeHash string      `json:"beforeHash"`
	AfterHash  string      `json:"afterHash"`
}

// A FixReport is the state of one fix.
type FixReport struct {
	patch.Finding
	// Patched tells a fix that one of our patch blocks makes from one that Subscriptions does not need.
	Patched bool `json:"patched"`
}

// Applied is the result of an apply. Its Report describes the package as the apply found it.
type Applied struct {
	*Report
	Changed         bool   `json:"changed"`
	RestartRequired bool   `json:"restartRequired"`
	Receipt         string `json:"receipt,omitempty"`
	// Postponed is set if there is something to write, but Maintain was told to be cautious.
	Postponed bool `json:"-"`
}

// Restored is the result of a restore.
type Restored struct {
	Restored        bool     `json:"restored"`
	Root            string   `json:"root"`
	RestartRequired bool     `json:"restartRequired"`
	Held            bool     `json:"held"`
	Files           []string `json:"files"`
	Receipts        []string `json:"receipts,omitempty"`
	Cut             bool     `json:"cut,omitempty"`
	Warnings        []string `json:"warnings,omitempty"`

	copyDir, applyCommand string
}

func (g *Guard) newReport(found installation, proof *prover.Proof, held bool) *Report {
	problem := proof.KimiProblem()
	r := &Report{
		Root: found.Root, Package: locate.Name, Version: text.Line(found.Version), Compatible: problem == "",
		Files: fileReports(proof), Fixes: fixReports(proof), Held: held, Problem: text.Line(problem),
		Rival: found.HasRival(), Proof: proof, found: found, applyCommand: g.command("apply", g.Query),
	}
	for _, fix := range r.Fixes {
		if !r.IsUnsupported() && fix.State == patch.Unsupported {
			r.Partial, r.Warnings = true, append(r.Warnings, unsupportedFixWarning(fix.Finding))
		}
	}
	if r.Rival {
		r.Warnings = append(r.Warnings, rivalWarning(found.Package))
	}
	return r
}

// IsUnsupported reports whether the package gets no patch block at all, though Kimi needs one.
func (r *Report) IsUnsupported() bool { return r.Proof.Problem != "" }

// KimiTimedOut reports whether Kimi is unprotected only because a test ran out of time, which is no verdict on the package.
func (r *Report) KimiTimedOut() bool {
	fault := r.Proof.KimiFault()
	return fault != nil && fault.Reason == patch.TimedOut
}

// fileReports lists the usual files that exist, and then any other that has, needs or loses a patch block.
func fileReports(proof *prover.Proof) []FileReport {
	files := slices.Clone(prover.UsualFiles)
	for _, block := range proof.Blocks {
		files = append(files, block.File)
	}
	afterHashes := map[string]string{}
	for _, edit := range proof.Edits {
		files, afterHashes[edit.File] = append(files, edit.File), edit.AfterHash
	}
	reports := []FileReport{}
	for i, file := range files {
		input, wasRead := proof.Inputs[file]
		if isRepeat := slices.Index(files, file) < i; isRepeat || !wasRead || input.Missing {
			continue
		}
		report := FileReport{File: file, State: patch.AlreadyFixed, BeforeHash: input.Hash, AfterHash: input.Hash}
		if afterHash := afterHashes[file]; afterHash != "" {
			report.State, report.AfterHash = patch.NeedsPatch, afterHash
		}
		hasUnsupportedFix := slices.ContainsFunc(proof.Findings, func(finding patch.Finding) bool {
			return finding.File == file && finding.State == patch.Unsupported
		})
		if hasUnsupportedFix && proof.BlockFor(file) == nil {
			report.State = patch.Unsupported
		}
		reports = append(reports, report)
	}
	return reports
}

func fixReports(proof *prover.Proof) []FixReport {
	wrapped := map[string]bool{}
	for _, block := range proof.Blocks {
		for _, wrap := range block.Wraps {
			wrapped[wrap.Fix] = true
		}
	}
	reports := []FixReport{}
	for _, finding := range proof.Findings {
		finding.Detail = text.Line(finding.Detail)
		finding.Families = append([]patch.Family{}, finding.Families...) // JSON gets a list even if it is empty.
		reports = append(reports, FixReport{Finding: finding, Patched: wrapped[finding.Fix] && finding.State == patch.AlreadyFixed})
	}
	return reports
}

func newRestored(pkg locate.Package, done backup.Restored, applyCommand string) *Restored {
	r := &Restored{
		Restored: true, Root: pkg.Root, RestartRequired: len(done.Files) > 0, Held: true,
		Files: append([]string{}, done.Files...), Receipts: done.Receipts, Cut: done.CopyDir != "",
		copyDir: done.CopyDir, applyCommand: applyCommand,
	}
	for _, skipped := range done.Skipped {
		r.Warnings = append(r.Warnings, text.Line(skipped.Error())+".")
	}
	if pkg.HasRival() {
		r.Warnings = append(r.Warnings, rivalWarning(pkg))
	}
	return r
}

// FixesNow returns the state of each fix after the apply.
func (a *Applied) FixesNow() []FixReport {
	if a.Changed {
		return fixReports(a.Proof.AfterEdits())
	}
	return a.Fixes
}

// AddDiff fills Diff from the same proven bytes that an apply writes.
func (r *Report) AddDiff() error {
	edits, err := r.Proof.ReadEdits(r.Root)
	var diff strings.Builder
	for _, edit := range edits {
		diff.WriteString(udiff.Unified("a/"+edit.Relative, "b/"+edit.Relative, string(edit.Old.Data), string(edit.Data)))
	}
	r.Diff = diff.String()
	return withRemedy(err)
}

// PatchedAt returns when one of the patch blocks was last written, in Unix milliseconds, or 0.
func (r *Report) PatchedAt() (latest int64) {
	for _, block := range r.Proof.Blocks {
		if info, err := os.Stat(filepath.Join(r.Root, block.File)); err == nil {
			latest = max(latest, info.ModTime().UnixMilli())
		}
	}
	return latest
}

// LastPatchedVersion returns the version of Subscriptions that was last patched here with Kimi protected, or "".
// While Kimi is unprotected it is never the installed version, since going back to that would change nothing.
func (r *Report) LastPatchedVersion() string {
	for _, version := range r.found.store.ProtectedVersions() {
		if semver.IsValid("v"+version) && (r.Compatible || version != r.found.Version) {
			return version
		}
	}
	return ""
}

// Profile returns the name of the package's profile, or "" if it is not known.
func (r *Report) Profile() string { return r.found.Profile() }
