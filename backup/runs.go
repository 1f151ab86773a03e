package backup

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// A run is the directory with one apply's receipt and backups. ourRunName tells ours from
// dsh-kimi-channel-guard's and from a user's folders, which we never remove.
var ourRunName = regexp.MustCompile(`^run-\d{8}-\d{6}-[A-Z2-7]{6}$`)

func newRunName(now time.Time) string { return now.Format("run-20060102-150405-") + rand.Text()[:6] }

// keptRuns is how many of a package's newest runs stay. A restore needs none of them, and an edit that only
// a backup would have is also saved by keepCopy.
const keptRuns = 10

func (s *Store) runsIn(backupDir string) (runs []string) {
	parent := filepath.Join(backupDir, disk.Key(s.Root))
	for _, entry := range disk.List(parent) {
		if entry.IsDir() {
			runs = append(runs, filepath.Join(parent, entry.Name()))
		}
	}
	return runs
}

// ownRuns returns our runs in the directory that takes new backups.
func (s *Store) ownRuns() []string {
	isForeign := func(run string) bool { return !ourRunName.MatchString(filepath.Base(run)) }
	return slices.DeleteFunc(s.runsIn(s.BackupDirs[0]), isForeign)
}

// removeRun deletes the backups of a run that has no receipt, and its directory unless someone has put more in it.
func removeRun(run string) {
	for _, entry := range disk.List(run) {
		if isBackupName(entry.Name()) || isTempFile(entry.Name()) {
			_ = os.Remove(filepath.Join(run, entry.Name()))
		}
	}
	_ = os.Remove(run)
}

// receipts returns all the package's receipts that can be read, newest first.
func (s *Store) receipts() []*Receipt {
	var runs []string
	for _, dir := range s.BackupDirs {
		runs = append(runs, s.runsIn(dir)...)
	}
	return readReceipts(runs)
}

func readReceipts(runs []string) (receipts []*Receipt) {
	for _, run := range runs {
		if receipt, err := ReadReceipt(filepath.Join(run, receiptName)); err == nil {
			receipts = append(receipts, receipt)
		}
	}
	slices.SortStableFunc(receipts, func(a, b *Receipt) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return receipts
}

// ProtectedVersions returns the versions of the package on which the guard's patch has put Kimi right here, the latest first.
func (s *Store) ProtectedVersions() (versions []string) {
	for _, r := range protecting(s.receipts()) {
		versions = append(versions, r.Version)
	}
	return versions
}

// protecting returns our latest receipt for each version, unless its apply left Kimi unprotected. Both lists are newest first.
func protecting(receipts []*Receipt) (found []*Receipt) {
	seen := map[string]bool{}
	for _, r := range receipts {
		if !r.isOurs() || r.State == rolledBack || seen[r.Version] {
			continue
		}
		seen[r.Version] = true
		if !r.KimiUnprotected {
			found = append(found, r)
		}
	}
	return found
}

// prune removes the oldest runs, but never the one that names the version to go back to.
// One that cannot be removed is tried again after the next apply.
func (s *Store) prune() {
	runs := s.ownRuns()
	if len(runs) <= keptRuns {
		return
	}
	receipts := readReceipts(runs)
	protected := protecting(receipts)
	for i, receipt := range receipts {
		if isWayBack := len(protected) > 0 && receipt == protected[0]; i < keptRuns || isWayBack {
			continue
		}
		// The receipt goes first, so that none outlives its backups.
		if os.Remove(receipt.file.Path) == nil {
			removeRun(filepath.Dir(receipt.file.Path))
		}
	}
}
