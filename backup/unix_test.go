//go:build unix

package backup

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

func TestModeOwnerAndHardLinksAreKept(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	s := newStore(t)
	original := s.contents()
	wire, home := filepath.Join(s.Root, files[0]), filepath.Dir(s.Root)
	owner := disk.Owner{UID: os.Geteuid(), GID: os.Getegid()}
	if owner.UID == 0 {
		owner = disk.Owner{UID: 1234, GID: 5678}
	}
	const mode = 0o774 | fs.ModeSetuid
	standin.Must(t, os.Chown(home, owner.UID, owner.GID))
	standin.Must(t, os.Chown(wire, owner.UID, owner.GID))
	standin.Must(t, os.Chmod(wire, mode))
	standin.Must(t, os.Link(wire, filepath.Join(home, "store")))
	check := func(path string, want fs.FileMode) {
		t.Helper()
		if info, err := os.Stat(path); err != nil || info.Mode() != want || *disk.OwnerOf(info) != owner {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}

	receipt := s.mustPatch(t, "1")
	check(wire, mode)
	check(receipt, 0o600)
	check(filepath.Dir(receipt), fs.ModeDir|0o700)
	if standin.Read(t, home, "store") != original[files[0]] {
		t.Error("the other hard link changed")
	}
	standin.Must(t, os.Chmod(wire, 0o600))
	s.mustRestore(t, Request{}, original)
	check(wire, mode)
}

func TestABusyRenameIsRetriedAFewTimes(t *testing.T) {
	defer func(was func(string, string) error) { step = was }(step)
	for _, busy := range []int{2, 1000} {
		s, tries := newStore(t), 0
		step = func(operation, path string) error {
			if operation == "rename" && strings.HasSuffix(path, "kimi.js") {
				if tries++; tries <= busy {
					return syscall.EBUSY
				}
			}
			return nil
		}
		if _, err := s.patch("1"); (err == nil) != (busy == 2) || tries > 10 {
			t.Errorf("busy %d times: %v after %d tries", busy, err, tries)
		}
	}
}
