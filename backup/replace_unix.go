//go:build unix

package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

func syncDir(dir string) error {
	handle, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s %w", dir, ErrChanged)
	} else if err != nil {
		return err
	}
	defer func() { _ = handle.Close() }()
	// Some network and FUSE file systems cannot sync a directory.
	if err := flush(handle); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// setOwner asks only for a real change, since some file systems refuse every chown.
func setOwner(handle *os.File, owner disk.Owner, mode fs.FileMode) error {
	info, err := handle.Stat()
	if err != nil || *disk.OwnerOf(info) == owner {
		return err
	}
	err = handle.Chown(owner.UID, owner.GID)
	// After `chown -R USER`, a file of root's keeps a group that its user cannot give to a new file.
	groupMakesNoDifference := mode&0o070>>3 == mode&0o007 && mode&fs.ModeSetgid == 0
	if disk.OwnerOf(info).UID == owner.UID && groupMakesNoDifference {
		return nil
	}
	return err
}

func isBusy(err error) bool { return errors.Is(err, syscall.EBUSY) }
