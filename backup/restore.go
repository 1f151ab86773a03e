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
	// Cut takes out the patch blocks and nothing else, whatever the receipts say.
	Cut bool `json:"cut,omitempty"`
	// OursOnly leaves alone an apply that dsh-kimi-channel-guard made before ours.
	OursOnly bool `json:"oursOnly,omitempty"`
}

// Restored says what a restore did.
type Restored struct {
	// Files were written, and Receipts are those whose apply was undone.
	Files, Receipts []string
	// Cut is set if patch blocks were cut off without a backup to check the result against.
	Cut bool
	// Skipped says what could not be looked at or undone, and why.
	Skipped []error
}

// files maps slash-separated paths in the package to their content.
type files map[string]*disk.File

// Restore takes the patch out, and keeps the guard off with a hold.
func (s *Store) Restore(request Request) (Restored, error) {
	var result Restored
	var current, wanted files
	var undone []*Receipt
	if request.Receipt != "" {
		receipt, err := ReadReceipt(request.Receipt)
		if err == nil {
			current, wanted, err = s.undoNamed(receipt)
		}
		if err != nil {
			return Restored{}, err
		}
		undone = []*Receipt{receipt}
	} else {
		current, result.Skipped = s.readScripts()
		wanted = maps.Clone(current)
		var skipped error
		if undone, skipped = s.undoByReceipts(wanted, &request); skipped != nil {
			result.Skipped = append(result.Skipped, skipped)
		}
	}

	var t transaction
	// In this order lib/wire.js comes before lib/messages.js. Its patch block, left alone by a crash,
	// would let through tool calls that Kimi then refuses to see in the history.
	for _, relative := range slices.Backward(slices.Sorted(maps.Keys(current))) {
		if request.Receipt == "" && s.HasBlock(wanted[relative].Data) {
			// No backup has this file as it is, and someone may have edited inside the patch block.
			t.records = append(t.records, s.keepCopy(relative, current[relative]))
			wanted[relative], result.Cut = withData(wanted[relative], s.Cut(wanted[relative].Data)), true
		}
		if !bytes.Equal(wanted[relative].Data, current[relative].Data) {
			t.files = append(t.files, change{old: current[relative], new: wanted[relative]})
			result.Files = append(result.Files, relative)
		}
	}
	for _, receipt := range undone {
		t.done = append(t.done, receipt.withState(restored))
		result.Receipts = append(result.Receipts, receipt.file.Path)
	}
	s.addHold(&t, request)
	result.Files = slices.Compact(slices.Sorted(slices.Values(append(result.Files, s.recovered...))))
	return result, t.commit()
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
