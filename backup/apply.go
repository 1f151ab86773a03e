package backup

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// An Edit gives one file of the package new content.
type Edit struct {
	// Relative is the file's slash-separated path in the package.
	Relative string
	// Old is the file as it was read.
	Old *disk.File
	// Data is what the file should contain.
	Data []byte
}

// Apply backs the files up, makes the edits in their order, and returns the path of the receipt.
// protectsKimi says whether Kimi is right afterwards. Apply calls stillProven
// just before the first edit, and changes nothing if that fails.
func (s *Store) Apply(edits []Edit, protectsKimi bool, stillProven func() error) (string, error) {
	now := time.Now().UTC()
	run := filepath.Join(s.BackupDirs[0], disk.Key(s.Root), newRunName(now))
	receipt := &Receipt{
		Format: 1, Root: s.Root, Package: s.Package, Version: s.Version, CreatedAt: now, Guard: buildinfo.Version,
		KimiUnprotected: !protectsKimi,
	}
	earlierReceipts := sync.OnceValue(s.receipts)
	var records, files []change
	for i, edit := range edits {
		name := fmt.Sprint(i, backupSuffix)
		receipt.Files = append(receipt.Files, entry{
			Relative: edit.Relative, BeforeHash: disk.Hash(edit.Old.Data), AfterHash: disk.Hash(edit.Data),
			Mode: edit.Old.Mode.Perm(), Backup: name,
		})
		records = append(records, change{new: ownFile(filepath.Join(run, name), edit.Old.Data)})
		// Someone may have edited inside the patch block that is replaced, and this backup will be pruned one day.
		if s.HasBlock(edit.Old.Data) && !wasWrittenByAnApply(earlierReceipts(), edit.Old.Data) {
			records = append(records, s.keepCopy(edit.Relative, edit.Old))
		}
		files = append(files, change{old: edit.Old, new: withData(edit.Old, edit.Data)})
	}
	receipt.State = prepared
	begun := ownFile(filepath.Join(run, receiptName), encode(receipt))
	receipt.State = applied
	finished := ownFile(begun.Path, encode(receipt))

	err := transaction{
		records: append(records, change{new: begun}),
		verify:  stillProven,
		files:   files,
		done:    []change{{old: begun, new: finished}},
	}.commit()
	if err != nil {
		_ = os.Remove(run) // This fails if the run has a receipt that the next run must recover from.
		return "", err
	}
	s.prune()
	return finished.Path, nil
}

// wasWrittenByAnApply reports whether some receipt says that its apply left a file with exactly this content.
func wasWrittenByAnApply(receipts []*Receipt, data []byte) bool {
	hash := disk.Hash(data)
	return slices.ContainsFunc(receipts, func(r *Receipt) bool {
		return slices.ContainsFunc(r.Files, func(e entry) bool { return e.AfterHash == hash })
	})
}
