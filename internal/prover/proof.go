package prover

import (
	"fmt"
	"maps"
	"path/filepath"

	"github.com/dsh-channel-guard/dsh-channel-guard/backup"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

// UsualFiles are in every report where they exist, in this order, since programs that read the JSON expect them.
var UsualFiles = []string{"lib/wire.js", "lib/messages.js", "lib/vendors/kimi.js"}

// A Proof is a verdict on a package, what it rests on, and what it calls for.
type Proof struct {
	patch.Verdict
	// Inputs has every file that was read or could not be read, by its slash-separated path.
	Inputs map[string]Input
	// Sources has the SHA-256 of each JavaScript file that was proven, without patch blocks or a byte order mark.
	Sources map[string]string
	// Edits are the files that differ from what they should be, in the order to write them.
	Edits []Edit
	// Damaged is set if a fix is unsupported because a file could not be read.
	// Incomplete is set too if that file is missing, as it may be during an install.
	Damaged, Incomplete bool
}

// An Input is one file as the proof saw it. It has either a Hash or an Error.
type Input struct {
	Hash    string
	Stamp   disk.Stamp
	Error   string
	Missing bool
}

// An Edit names a file that must change, and its SHA-256 afterwards.
type Edit struct {
	File, AfterHash string
}

// KimiProblem says why Kimi is wrong even with the proof's patch blocks, or is "" if it is right.
func (p *Proof) KimiProblem() string {
	if fault := p.KimiFault(); fault != nil && p.Problem == "" {
		return fault.Detail
	}
	return p.Problem
}

// ReadEdits returns the content of each file in Edits, as it is and as it should be.
func (p *Proof) ReadEdits(root string) (edits []backup.Edit, err error) {
	for _, edit := range p.Edits {
		file, err := disk.ReadInside(root, edit.File)
		if err != nil || disk.Hash(file.Data) != p.Inputs[edit.File].Hash {
			return nil, fmt.Errorf("%s %w", edit.File, backup.ErrChanged)
		}
		edits = append(edits, backup.Edit{Relative: edit.File, Old: file, Data: patch.WithBlock(file.Data, p.BlockFor(edit.File))})
	}
	return edits, nil
}

// AfterEdits returns the proof of the package once its Edits are made. They give the very bytes that were proven.
func (p *Proof) AfterEdits() *Proof {
	after := *p
	after.Edits, after.Inputs, after.Verdict = nil, maps.Clone(p.Inputs), p.WithBlocksIn(func(*patch.Block) bool { return true })
	for _, edit := range p.Edits {
		after.Inputs[edit.File] = Input{Hash: edit.AfterHash}
	}
	return &after
}

// Describes reports whether the package at root is still what was proven.
func (p *Proof) Describes(root string) bool {
	unchanged, _ := p.compare(root)
	return unchanged
}

// compare reads only the inputs whose stamp does not match. It gives those with the same content
// their new stamp, and says whether there was any.
func (p *Proof) compare(root string) (unchanged, restamped bool) {
	for relative, proven := range p.Inputs {
		if proven.Stamp.Matches(filepath.Join(root, relative)) {
			continue
		}
		now := newInput(disk.ReadInside(root, relative))
		if now.Hash != proven.Hash || now.Error != proven.Error {
			return false, false
		}
		restamped = restamped || now.Stamp != proven.Stamp
		p.Inputs[relative] = now
	}
	return true, restamped
}
