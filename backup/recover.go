package backup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// Recover clears up after a killed run. An unfinished apply is rolled back, so that the next one
// starts from the true original and its receipt covers every file.
func (s *Store) Recover() error {
	sweep(s.holdPath())
	files := s.readable()
	for relative, file := range files {
		sweep(file.Path)
		sweep(s.cutPath(relative))
	}
	for _, run := range s.ownRuns() {
		if _, err := os.Lstat(filepath.Join(run, receiptName)); errors.Is(err, fs.ErrNotExist) {
			_ = os.RemoveAll(run) // With no receipt, no file of the package was changed.
		}
	}
	receipts, _ := s.receipts()
	for _, receipt := range receipts {
		sweep(receipt.file.Path)
		// dsh-kimi-channel-guard does not take our lock, so its apply may still be under way.
		if receipt.State != prepared || receipt.Guard == "" {
			continue
		}
		if err := s.rollBack(receipt, files); err != nil {
			return err
		}
		files = s.readable()
	}
	return nil
}

func (s *Store) rollBack(receipt *Receipt, files map[string]*disk.File) error {
	var changes []*change
	for _, relative := range slices.Backward(s.Files) {
		current := files[relative]
		if current == nil || !receipt.made(relative, disk.Hash(current.Data)) {
			continue
		}
		original, err := receipt.original(receipt.entry(relative), current)
		if err != nil {
			return nil //nolint:nilerr // Without its backups the apply cannot go back, but the next one can still finish it.
		}
		changes = append(changes, &change{old: current, new: original})
		s.rolledBack = append(s.rolledBack, relative)
	}
	return replace(append(changes, receipt.become(rolledBack)), nil)
}

func (s *Store) ownRuns() []string {
	return slices.DeleteFunc(s.runs(s.BackupDirs[0]), func(run string) bool { return !strings.HasPrefix(filepath.Base(run), runPrefix) })
}
