package backup

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// A Request says what to restore. The zero value takes out the patch blocks or, if there are none,
// undoes dsh-kimi-channel-guard's apply. A hold stores it while the restore is under way.
type Request struct {
	// Receipt is the absolute path of the one apply to undo.
	Receipt string `json:"receipt,omitempty"`
	// Cut takes out the patch blocks and nothing else, and keeps a copy of each file, whatever the receipts say.
	Cut bool `json:"cut,omitempty"`
	// OursOnly leaves alone an apply that dsh-kimi-channel-guard made before ours.
	OursOnly bool `json:"oursOnly,omitempty"`
}

// Restored says what a restore did.
type Restored struct {
	// Files were written, and Receipts are those whose apply was undone.
	Files, Receipts []string
	// CopyDir has a copy of each file that was cut though no receipt vouched for it. It is "" if there was none.
	CopyDir string
	// Skipped says what could not be looked at or undone, and why.
	Skipped []error
}

// files maps slash-separated paths in the package to their content.
type files map[string]*disk.File

// A plan is what a restore will do.
type plan struct {
	current, wanted files
	// copied are the files of which a copy is kept first.
	copied []string
	// undone are the receipts to mark as restored.
	undone []*Receipt
	// resume is the request that finishes this restore after a crash, and undoes no more than it.
	resume  Request
	skipped []error
}

// Restore takes the patch out, and keeps the guard off with a hold.
func (s *Store) Restore(request Request) (Restored, error) {
	p, err := s.plan(request)
	if err != nil {
		return Restored{}, err
	}
	var t transaction
	result := Restored{Skipped: p.skipped}
	for _, relative := range p.copied {
		t.records, result.CopyDir = append(t.records, s.keepCopy(relative, p.current[relative])), s.cutDir()
	}
	// In this order lib/wire.js comes before lib/messages.js. Its patch block, left alone by a crash,
	// would let through tool calls that Kimi then refuses to see in the history.
	for _, relative := range slices.Backward(slices.Sorted(maps.Keys(p.wanted))) {
		if current, wanted := p.current[relative], p.wanted[relative]; !bytes.Equal(wanted.Data, current.Data) {
			t.files, result.Files = append(t.files, change{old: current, new: wanted}), append(result.Files, relative)
		}
	}
	for _, receipt := range p.undone {
		t.done, result.Receipts = append(t.done, receipt.withState(restored)), append(result.Receipts, receipt.file.Path)
	}
	s.addHold(&t, p.resume)
	result.Files = slices.Compact(slices.Sorted(slices.Values(append(result.Files, s.recovered...))))
	return result, t.commit()
}

func (s *Store) plan(request Request) (plan, error) {
	if request.Receipt != "" {
		return s.planNamed(request.Receipt)
	}
	receipts := s.receipts()
	p := plan{wanted: files{}, resume: Request{Cut: request.Cut, OursOnly: !request.Cut}}
	p.current, p.skipped = s.readScripts()
	for relative, file := range p.current {
		if s.HasBlock(file.Data) {
			p.wanted[relative] = withData(file, s.Cut(file.Data))
			// Unless an apply wrote this very file, someone may have edited inside the patch block.
			if request.Cut || !wasWrittenByAnApply(receipts, file.Data) {
				p.copied = append(p.copied, relative)
			}
		}
	}
	for _, r := range receipts {
		if r.isOurs() && !r.isUndone() && r.Version == s.Version {
			p.undone = append(p.undone, r)
		}
	}
	if !request.Cut {
		unfinished := s.unfinishedRestore()
		isRemovingOurs := request.OursOnly || len(p.wanted) > 0 || len(s.recovered) > 0 || (unfinished != nil && unfinished.Receipt == "")
		s.addRivalsApply(&p, receipts, isRemovingOurs)
	}
	return p, nil
}

// readScripts reads every JavaScript file of the package, since a patch block may be in any of them.
func (s *Store) readScripts() (scripts files, unreadable []error) {
	scripts = files{}
	for _, relative := range disk.PackageScripts(s.Root) {
		if file, err := disk.Read(filepath.Join(s.Root, relative)); err == nil {
			scripts[relative] = file
		} else if neverPatched := errors.Is(err, disk.ErrTooLarge); !neverPatched {
			unreadable = append(unreadable, fmt.Errorf("%s was left as it is: %w", relative, err))
		}
	}
	return scripts, unreadable
}

func (s *Store) cutDir() string { return filepath.Join(s.StateDirs[0], "cut", disk.Key(s.Root)) }

// keepCopy is the change that saves a file as it is before patch blocks are cut from it. The copy is named
// after its content, so that it never replaces one that has someone's only record of an edit.
func (s *Store) keepCopy(relative string, file *disk.File) change {
	path := filepath.Join(s.cutDir(), fmt.Sprintf("%s.%.12s.patched", relative, disk.Hash(file.Data)))
	earlier, _ := disk.Read(path)
	return change{old: earlier, new: ownFile(path, file.Data)}
}
