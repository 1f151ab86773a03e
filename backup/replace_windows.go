package backup

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// Windows cannot sync a directory; NTFS journals the rename itself.
func syncDir(string) error { return nil }

func setOwner(*os.File, disk.Owner, os.FileMode) error { return nil }

// Antivirus and indexers open a new file for a moment, and a rename fails while they do.
func isBusy(err error) bool {
	return errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}
