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
	sweepTree(s.Root)
	sweepTree(s.cutDir())
	// Other packages keep their holds in the same directory, and may be writing them now.
	for _, stateDir := range s.StateDirs {
		sweepBeside(s.holdPath(stateDir))
	}
	for _, run := range s.ownRuns() {
		if _, err := os.Lstat(filepath.Join(run, receiptName)); errors.Is(err, fs.ErrNotExist) {
			removeRun(run) // The run was killed before it changed any file of the package.
		}
	}
	for _, receipt := range s.receipts() {
		if receipt.isUndone() {
			continue
		}
		sweepBeside(receipt.file.Path)
		// dsh-kimi-channel-guard does not take our lock, so its apply may still be under way.
		if receipt.State == prepared && receipt.isOurs() {
			if err := s.rollBack(receipt); err != nil {
				return err
			}
		}
	}
	return nil
}

// rollBack gives back each file that is still as a killed apply left it.
func (s *Store) rollBack(receipt *Receipt) error {
	var files []change
	var names []string
	for _, e := range slices.Backward(receipt.Files) {
		current, err := disk.ReadInside(s.Root, e.Relative)
		if err != nil || disk.Hash(current.Data) != e.AfterHash {
			continue
		}
		original, err := s.beforeApply(receipt, e, current.Data)
		if err != nil {
			return nil //nolint:nilerr // Without its backups the apply cannot go back, but the next one can still finish it.
		}
		files, names = append(files, change{old: current, new: withData(current, original)}), append(names, e.Relative)
	}
	s.recovered = append(s.recovered, names...)
	return transaction{files: files, done: []change{receipt.withState(rolledBack)}}.commit()
}

// sweepTree removes our temporary files from a directory and those below it.
func sweepTree(dir string) {
	for _, relative := range disk.PackageFiles(dir) {
		if isTempFile(relative) {
			_ = os.Remove(filepath.Join(dir, relative))
		}
	}
}

// sweepBeside removes the temporary files that were meant to replace path.
func sweepBeside(path string) {
	dir, name := filepath.Split(path)
	for _, entry := range disk.List(dir) {
		if isTempFile(entry.Name()) && strings.HasPrefix(entry.Name(), "."+name) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
