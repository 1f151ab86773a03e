// Package prover owns running the proof within its limits, and remembering what it found.
package prover

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

// A proof that was stopped may only have met a busy machine, so it is tried again after this long.
const retryStopped = 10 * time.Minute

// A Proof is a verdict and what it rests on.
type Proof struct {
	patch.Verdict
	// Inputs has a fingerprint of every file that the proof read or failed to read.
	Inputs map[string]string
	// Stopped is set if the proof hit a limit, and Incomplete if it failed with a file missing.
	Stopped, Incomplete bool
	// Guard is the release that made a remembered proof.
	Guard string
}

// fingerprint is a file's SHA-256, or why it could not be read.
func fingerprint(file *disk.File, err error) string {
	if err != nil {
		return "!" + err.Error()
	}
	return disk.Hash(file.Data)
}

// Hash returns the SHA-256 of a file as it was proven, or "" if it could not be read.
func (p *Proof) Hash(relative string) string {
	if hash := p.Inputs[relative]; hash != "" && hash[0] != '!' {
		return hash
	}
	return ""
}

// Holds reports whether the package is still what was proven. It compares content, because pnpm
// gives every version of a file the store's mtime.
func (p *Proof) Holds(root string) bool {
	for relative, proven := range p.Inputs {
		if fingerprint(disk.ReadInside(root, relative)) != proven {
			return false
		}
	}
	return len(p.Inputs) > 0
}

// A Prover proves packages, and remembers its verdicts in a state directory.
type Prover struct {
	StateDir  string
	stopped   *Proof
	stoppedAt time.Time
}

// Prove returns the verdict on the package at root.
func (p *Prover) Prove(root string) *Proof {
	if p.stopped != nil && time.Since(p.stoppedAt) < retryStopped && p.stopped.Holds(root) {
		return p.stopped
	}
	known := &Proof{}
	if disk.ReadJSON(p.memoryPath(root), known) == nil && known.Guard == release() && len(known.Patched) == 0 && known.Holds(root) {
		return known
	}
	proof := proveInChild(root)
	if proof.Stopped {
		p.stopped, p.stoppedAt = proof, time.Now()
	} else if len(proof.Patched) == 0 { // What is written always comes from a fresh proof.
		p.remember(root, proof)
	}
	return proof
}

// Written remembers that the proof's patched files are now in place: they are the bytes that it ran.
func (p *Prover) Written(root string, proof *Proof) {
	written := &Proof{Verdict: proof.Written(), Inputs: maps.Clone(proof.Inputs)}
	for relative, data := range proof.Patched {
		written.Inputs[relative] = disk.Hash(data)
	}
	p.remember(root, written)
}

// remember may fail or be cut short: all that is lost is time.
func (p *Prover) remember(root string, proof *Proof) {
	proof.Guard = release()
	path := p.memoryPath(root)
	data, _ := json.Marshal(proof)
	if _, err := disk.MakeDir(filepath.Dir(path)); err == nil && os.WriteFile(path, data, 0o600) == nil {
		disk.Adopt(path)
	}
}

func (p *Prover) memoryPath(root string) string {
	return filepath.Join(p.StateDir, "verdicts", disk.Key(root)+".json")
}

// release tells builds apart too, since unreleased commits share a version but not their probes.
func release() string {
	self, _ := os.Executable()
	var size int64
	if info, err := os.Stat(self); err == nil {
		size = info.Size()
	}
	return fmt.Sprint(buildinfo.Version, " ", patch.Sum(), " ", size)
}
