package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/dsh-channel-guard/dsh-channel-guard/backup"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/prover"
)

// A Cause is a code for why a flow failed, which the page puts into its own words.
type Cause string

// The causes.
const (
	CauseProver     Cause = "prover"     // The proof could not start, was killed, or hit a limit.
	CauseDiskFull   Cause = "disk-full"  // There is no room for the backups or the patched files.
	CausePermission Cause = "permission" // A directory cannot be written to.
	CauseIncomplete Cause = "incomplete" // The package has no readable package.json.
	CauseChanged    Cause = "changed"    // The package kept changing.
	CauseLocked     Cause = "locked"     // Another guard has the lock.
	CauseOther      Cause = "other"
)

// CauseOf sorts an error of any flow.
func CauseOf(err error) Cause {
	switch {
	case errors.Is(err, prover.ErrFailed):
		return CauseProver
	case disk.IsFull(err):
		return CauseDiskFull
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return CausePermission
	case errors.Is(err, locate.ErrIncomplete):
		return CauseIncomplete
	case errors.Is(err, backup.ErrChanged):
		return CauseChanged
	case errors.Is(err, backup.ErrLocked):
		return CauseLocked
	}
	return CauseOther
}

var remedies = map[Cause]string{
	CauseProver:     "try again, and report this message if it comes back",
	CauseDiskFull:   "free some disk space and try again",
	CausePermission: "run as the user who owns that directory, or make it writable",
	CauseChanged:    "try again once the install has finished",
	CauseLocked:     "wait for that program or end it",
}

// withRemedy adds to an error what the user can do about it.
func withRemedy(err error) error {
	if remedy := remedies[CauseOf(err)]; remedy != "" {
		return fmt.Errorf("%w; %s", err, remedy)
	}
	if errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("%w; check DSH_HOME and --backup-dir", err)
	}
	return err
}
