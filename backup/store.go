// Package backup owns every write to the package: receipts, the lock, the hold, durable replacement
// of files, restore and recovery. It knows no JavaScript. docs/backups.md states its invariants.
package backup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

const lockWait = time.Minute

// A Store is what is kept about one package. All methods but Lock and Held need the lock.
type Store struct {
	// Package is the package's name, Root its real path, and Version what its package.json says now.
	Package, Root, Version string
	// Aliases are other paths to Root. A hold names them too, since an upgrade may point them elsewhere.
	Aliases []string
	// Files are the only files that may change, in the order that they are written.
	Files []string
	// StateDir holds the lock and the hold.
	StateDir string
	// BackupDirs are searched for receipts. The first takes new ones.
	BackupDirs []string
	// HasBlock and Cut find and remove the guard's marked blocks.
	HasBlock func([]byte) bool
	Cut      func([]byte) []byte

	// rolledBack names the files that Recover gave back, which a restore reports as its own.
	rolledBack []string
}

// Lock waits for an OS lock, which dies with its holder.
func (s *Store) Lock() (unlock func(), err error) {
	path := filepath.Join(s.StateDir, "locks", disk.Key(s.Root))
	if _, err := disk.MakeDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another dsh-channel-guard has held %s for %v; wait for it or end it", path, lockWait)
	} else if err != nil {
		return nil, err
	}
	disk.Adopt(path)
	return func() { _ = lock.Close() }, nil
}

// readable returns those of Files that can be read.
func (s *Store) readable() map[string]*disk.File {
	files := map[string]*disk.File{}
	for _, relative := range s.Files {
		if file, err := disk.ReadInside(s.Root, relative); err == nil {
			files[relative] = file
		}
	}
	return files
}
