//go:build unix

package backup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

func TestModeOwnerAndHardLinksAreKept(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	s := newStore(t)
	original := s.contents()
	wire, home := filepath.Join(s.Root, scripts[0]), filepath.Dir(s.Root)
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
	if standin.Read(t, home, "store") != original[scripts[0]] {
		t.Error("the other hard link changed")
	}
	s.mustRestore(t, Request{}, original)
	check(wire, mode)

	// What the user changed after the apply stays too.
	for _, isNamed := range []bool{false, true} {
		request := Request{Receipt: s.mustPatch(t, "1")}
		if !isNamed {
			request = Request{}
		}
		if os.Geteuid() == 0 {
			owner.UID++
		}
		standin.Must(t, errors.Join(os.Chown(wire, owner.UID, owner.GID), os.Chmod(wire, 0o600)))
		s.mustRestore(t, request, original)
		check(wire, 0o600)
		standin.Must(t, os.Chmod(wire, mode))
	}
}

func TestABusyRenameIsRetriedAFewTimes(t *testing.T) {
	defer func(was func(string, string) error) { beforeOperation = was }(beforeOperation)
	for _, busy := range []int{2, 1000} {
		s, tries := newStore(t), 0
		beforeOperation = func(operation, path string) error {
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

// No kill can show a missing sync, so this test watches the syncs themselves.
func TestEverythingIsOnDiskBeforeWhatDependsOnIt(t *testing.T) {
	s := newStore(t)
	original := s.contents()
	closed, err := os.Open(s.Root)
	standin.Must(t, errors.Join(err, closed.Close()))
	if !errors.Is(flush(closed), os.ErrClosed) {
		t.Fatal("flush does not reach the file")
	}
	standin.Must(t, os.Mkdir(s.StateDirs[0], 0o700))

	// syncs has what was synced since the last rename. Each entry of log is a rename, or all the syncs between two.
	var mutex sync.Mutex
	var log, syncs []string
	short := func(path string) string {
		name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(path), "."), tempInfix)
		if ourRunName.MatchString(name) {
			return "RUN"
		}
		return strings.Replace(name, disk.Key(s.Root), "KEY", 1)
	}
	defer func(before func(string, string) error, was func(*os.File) error) {
		beforeOperation, flush = before, was
	}(beforeOperation, flush)
	flush = func(file *os.File) error {
		mutex.Lock()
		defer mutex.Unlock()
		syncs = append(syncs, short(file.Name()))
		return nil
	}
	beforeOperation = func(operation, path string) error {
		if operation == "rename" {
			if len(syncs) > 0 {
				log = append(log, "sync "+strings.Join(slices.Sorted(slices.Values(syncs)), " "))
			}
			log, syncs = append(log, short(path)), nil
		}
		return nil
	}

	s.mustPatch(t, "1")
	s.mustRestore(t, Request{}, original)
	want := []string{
		"sync 0.original 1.original 2.original KEY kimi.js messages.js receipt.json receipt.json state wire.js",
		"0.original", "1.original", "2.original", "receipt.json", "sync RUN",
		"wire.js", "kimi.js", "messages.js", "sync lib vendors",
		"receipt.json",

		"sync KEY.json KEY.json kimi.js messages.js receipt.json state wire.js",
		"KEY.json", "sync holds",
		"wire.js", "kimi.js", "messages.js", "sync lib vendors",
		"receipt.json", "KEY.json",
	}
	if !slices.Equal(log, want) {
		t.Errorf("got\n%s", strings.Join(log, "\n"))
	}
}
