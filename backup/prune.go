package backup

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// Keep is how many of a package's newest backups stay, besides any that a restore could need.
const Keep = 10

func (s *Store) prune() {
	runs := s.ownRuns()
	if len(runs) <= Keep {
		return
	}
	receipts, _ := s.receipts()
	needed := map[*Receipt]bool{}
	for relative, file := range s.readable() {
		for _, receipt := range lineage(receipts, relative, disk.Hash(file.Data)) {
			needed[receipt] = true
		}
	}
	kept := 0
	for _, receipt := range receipts {
		run := filepath.Dir(receipt.file.Path)
		if !slices.Contains(runs, run) {
			continue
		}
		// The receipt goes first, so that none outlives its backups. A run that stays is pruned next time.
		if kept++; kept > Keep && !needed[receipt] && os.Remove(receipt.file.Path) == nil {
			_ = os.RemoveAll(run)
		}
	}
}
