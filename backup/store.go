// Package backup owns every write to the package: receipts, the lock, the hold, durable replacement
// of files, restore and recovery. It never looks inside JavaScript. docs/sidecar.md states its
// formats and invariants.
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

// ErrLocked means that another process kept the package's lock for too long.
var ErrLocked = errors.New("another dsh-channel-guard has been working on Subscriptions for a minute")

// A Store is what is kept about one package. Its methods that write need the lock.
type Store struct {
	// Package is the package's name, Root its real path, and Version what its package.json says now.
	Package, Root, Version string
	// Aliases are other paths to Root. A hold names them too, since an upgrade may point them elsewhere.
	Aliases []string
	// StateDirs are searched for a hold. The first takes a new one, and has the lock.
	StateDirs []string
	// BackupDirs are searched for receipts. The first takes new ones.
	BackupDirs []string
	// HasBlock and Cut find and remove patch blocks.
	HasBlock func([]byte) bool
	Cut      func([]byte) []byte

	// recovered names the files that Recover gave back, which a restore reports as its own.
	recovered []string
}

// Lock waits for a lock of the operating system, which is released even if its process is killed.
func (s *Store) Lock() (unlock func(), err error) {
	path := filepath.Join(s.StateDirs[0], "locks", disk.Key(s.Root))
	if _, err := disk.MakeDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%w, and has the lock %s", ErrLocked, path)
	} else if err != nil {
		return nil, err
	}
	disk.Adopt(path)
	return func() { _ = lock.Close() }, nil
}
