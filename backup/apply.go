package backup

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// runPrefix tells our run directories from dsh-kimi-channel-guard's, which we never remove.
const runPrefix = "run-"

// Apply backs up and replaces the files in patched, and returns the path of the receipt.
// stillProven is called after the files are read and before the first is replaced.
func (s *Store) Apply(patched map[string][]byte, stillProven func() error) (string, error) {
	files := s.readable()
	now := time.Now().UTC()
	run := filepath.Join(s.BackupDirs[0], disk.Key(s.Root), runPrefix+now.Format("20060102-150405-")+rand.Text()[:6])
	receipt := &Receipt{Format: 1, Root: s.Root, Package: s.Package, Version: s.Version, State: prepared, CreatedAt: now, Guard: buildinfo.Version}
	var backups, edits []*change
	for _, relative := range s.Files {
		old := files[relative]
		if patched[relative] == nil {
			continue
		} else if old == nil {
			return "", fmt.Errorf("%s %w", relative, ErrChanged)
		}
		name := fmt.Sprintf("%d.original", len(backups))
		receipt.Files = append(receipt.Files, entry{
			Relative: relative, BeforeHash: disk.Hash(old.Data), AfterHash: disk.Hash(patched[relative]),
			Mode: unixMode(old.Mode), Backup: name, Owner: old.Owner,
		})
		backups = append(backups, &change{new: private(filepath.Join(run, name), old.Data)})
		edits = append(edits, &change{old: old, new: withData(old, patched[relative])})
	}
	receipt.file = private(filepath.Join(run, receiptName), encode(receipt))
	begin := &change{new: receipt.file}
	receipt.State = applied
	end := &change{old: begin.new, new: private(begin.new.Path, encode(receipt))}

	if err := replace(slices.Concat(backups, []*change{begin}, edits, []*change{end}), stillProven); err != nil {
		_ = os.Remove(run) // It is empty unless the next run needs it.
		return "", err
	}
	s.prune()
	return receipt.file.Path, nil
}

func withData(file *disk.File, data []byte) *disk.File {
	return &disk.File{Path: file.Path, Data: data, Mode: file.Mode, Owner: file.Owner}
}
