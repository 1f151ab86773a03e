package guard

import (
	"fmt"
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/dsh-channel-guard/dsh-channel-guard/backup"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/prover"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/text"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

const rivalWarning = locate.Rival + " is still installed. It rewrites the same files at every boot and ignores a restore; remove it: dsh plugin --profile NAME remove " + locate.Rival

// A Report is the state of a package. Its JSON is a public interface.
type Report struct {
	Root       string          `json:"root"`
	Package    string          `json:"package"`
	Version    string          `json:"version"`
	Compatible bool            `json:"compatible"`
	Files      []FileReport    `json:"files"`
	Fixes      []patch.Finding `json:"fixes"`
	Held       bool            `json:"held"`
	Problem    string          `json:"problem,omitempty"`
	Warnings   []string        `json:"warnings,omitempty"`
	Diff       string          `json:"diff,omitempty"`

	// Rival and Partial say which warnings there are.
	Rival, Partial bool          `json:"-"`
	Proof          *prover.Proof `json:"-"`
}

// A FileReport is the state of one file, with its SHA-256 now and after an apply.
type FileReport struct {
	File       string      `json:"file"`
	State      patch.State `json:"state"`
	BeforeHash string      `json:"beforeHash"`
	AfterHash  string      `json:"afterHash"`
}

// Applied is the result of an apply. Its Report describes the package as the apply found it.
type Applied struct {
	*Report
	Changed         bool   `json:"changed"`
	RestartRequired bool   `json:"restartRequired"`
	Receipt         string `json:"receipt,omitempty"`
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
}

func newReport(pkg locate.Package, proof *prover.Proof, held bool) *Report {
	r := &Report{
		Root: pkg.Root, Package: locate.Name, Version: text.Line(pkg.Version), Compatible: proof.Problem == "", Held: held,
		Problem: text.Line(proof.Problem), Rival: pkg.HasRival(), Proof: proof,
	}
	for _, file := range patch.Files {
		entry := FileReport{File: file, State: proof.States[file], BeforeHash: proof.Hash(file), AfterHash: proof.Hash(file)}
		if patched := proof.Patched[file]; patched != nil {
			entry.AfterHash = disk.Hash(patched)
		}
		r.Files = append(r.Files, entry)
	}
	for _, finding := range proof.Findings {
		finding.Detail = text.Line(finding.Detail)
		r.Fixes = append(r.Fixes, finding)
		if r.Compatible && finding.State == patch.Unsupported {
			r.Partial = true
			r.Warnings = append(r.Warnings, fmt.Sprintf("The %s fix is left out, since it could not be proven: %s.", finding.Fix, finding.Detail))
		}
	}
	if r.Rival {
		r.Warnings = append(r.Warnings, rivalWarning)
	}
	return r
}

func newRestored(pkg locate.Package, done backup.Restored) *Restored {
	r := &Restored{
		Restored: true, Root: pkg.Root, RestartRequired: len(done.Files) > 0, Held: true,
		Files: append([]string{}, done.Files...), Receipts: done.Receipts, Cut: done.Cut,
	}
	if pkg.HasRival() {
		r.Warnings = []string{rivalWarning}
	}
	return r
}

// NeedsPatch reports whether an apply would write.
func (r *Report) NeedsPatch() bool { return len(r.Proof.Patched) > 0 }

// AddDiff fills Diff from the same proven bytes that an apply writes.
func (r *Report) AddDiff() error {
	var diff strings.Builder
	for _, relative := range patch.Files {
		if patched := r.Proof.Patched[relative]; patched != nil {
			file, err := disk.ReadInside(r.Root, relative)
			if err != nil {
				return err
			}
			diff.WriteString(udiff.Unified("a/"+relative, "b/"+relative, string(file.Data), string(patched)))
		}
	}
	r.Diff = diff.String()
	return nil
}

// PatchedAt returns when a block of ours was last written, in Unix milliseconds, or 0.
func (r *Report) PatchedAt() (latest int64) {
	for _, relative := range patch.Files {
		if file, err := disk.ReadInside(r.Root, relative); err == nil && patch.HasBlock(file.Data) {
			if info, err := os.Stat(file.Path); err == nil {
				latest = max(latest, info.ModTime().UnixMilli())
			}
		}
	}
	return latest
}

// Summary says in one line what state the package is in, and what to do next.
func (a *Applied) Summary() string {
	name := "Subscriptions " + a.Version
	switch {
	case a.Held:
		return name + " was restored, so the guard is on hold. To resume, run `dsh-channel-guard apply` or `/channel-guard apply`."
	case !a.Compatible:
		return fmt.Sprintf("%s is unsupported, and no file was changed: %s. Update dsh-channel-guard, or reinstall Subscriptions.", name, a.Problem)
	case a.Changed:
		return fmt.Sprintf("Applied channel isolation patch to %s. Restart DSH fully to load it. Backup receipt: %s", name, text.Line(a.Receipt))
	case a.NeedsPatch():
		return name + " needs the patch. Run `dsh-channel-guard apply`, then restart DSH."
	}
	return name + " is already fixed; there is nothing to write."
}
