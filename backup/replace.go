package backup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// ErrChanged means that someone else wrote to a file since it was read.
var ErrChanged = errors.New("changed while the guard was working on it")

// A temporary file is named .NAME.channel-guard-RANDOM.tmp, and lies beside the file NAME.
const tempInfix, tempSuffix = ".channel-guard-", ".tmp"

var tempName = regexp.MustCompile(`^\..+\.channel-guard-\d+\.tmp$`)

// Tests replace these, to make an operation fail, to die at it, or to see that it was done.
var (
	beforeOperation = func(operation, path string) error { return nil }
	flush           = (*os.File).Sync
)

// A change puts new in place of old, at one path. old is nil for a file that does not exist yet.
type change struct {
	old, new *disk.File
}

// A transaction is the changes of one apply or restore, in the order that they are made.
type transaction struct {
	// records are what the next run needs if this one is killed: backups and a receipt, or a hold.
	records []change
	// files are the changes to the package.
	files []change
	// done marks the records as finished.
	done []change
	// verify, unless it is nil, can call the transaction off just before its first change.
	verify func() error
}

// commit makes all the changes, or takes back those that it made.
func (t transaction) commit() (err error) {
	changes := slices.Concat(t.records, t.files, t.done)
	temps, renamed := make([]string, len(changes)), 0
	defer func() {
		for _, temp := range temps[renamed:] {
			_ = os.Remove(temp) // Whatever stays is swept up by the next run.
		}
		if err != nil {
			err = takeBack(changes[:renamed], err)
		}
	}()

	// Make the directories that new records go in.
	var parents []string
	for _, record := range t.records {
		made, err := disk.MakeDir(filepath.Dir(record.new.Path))
		if err != nil {
			return err
		}
		for _, dir := range made {
			parents = append(parents, filepath.Dir(dir))
		}
	}

	// Write every new file under a temporary name, so that a full disk stops the run before it has
	// changed anything. The writes go side by side, because nearly all their time is spent waiting for the disk.
	var writes errgroup.Group
	writes.Go(func() error { return syncDirs(parents) })
	for i, c := range changes {
		writes.Go(func() (err error) {
			temps[i], err = writeTemp(c.new)
			return err
		})
	}
	if err := writes.Wait(); err != nil {
		return err
	}

	// That took a while, so this is the moment to see that nobody else has changed the package.
	if t.verify != nil {
		if err := t.verify(); err != nil {
			return err
		}
	}

	// Rename each file into place and read it back. A group is on disk before the next one begins.
	for _, group := range [][]change{t.records, t.files, t.done} {
		var dirs []string
		for _, c := range group {
			if err := renameOver(temps[renamed], c); err != nil {
				return err
			}
			renamed++
			if err := expectContent(c.new.Path, c.new); err != nil {
				return err
			}
			dirs = append(dirs, filepath.Dir(c.new.Path))
		}
		// Nothing waits for the last group. If a power cut loses it, the next run recovers as after a kill.
		if renamed == len(changes) {
			break
		}
		if err := syncDirs(dirs); err != nil {
			return err
		}
	}
	return nil
}

// takeBack reverses changes that were made, the last first, and returns the error to report.
func takeBack(made []change, cause error) error {
	keepRecords := false
	for _, c := range slices.Backward(made) {
		var err error
		if c.old != nil {
			err = putBack(c)
		} else if !keepRecords {
			err = os.Remove(c.new.Path)
		}
		_ = syncDirs([]string{filepath.Dir(c.new.Path)}) // The cause may be that syncs fail.
		if errors.Is(err, ErrChanged) {
			// Someone else's version of the file stays, and so does our backup of the one before.
			keepRecords = true
		} else if err != nil {
			return fmt.Errorf("%w; undoing that failed too (%w), and the next run will recover", cause, err)
		}
	}
	return cause
}

// putBack reverses one change, unless the file has changed again since.
func putBack(c change) error {
	if err := expectContent(c.new.Path, c.new); err != nil {
		return err
	}
	temp, err := writeTemp(c.old)
	if err == nil {
		err = renameOver(temp, change{old: c.new, new: c.old})
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}

// writeTemp writes a file to disk under a temporary name, which it returns even after an error.
// Files are never written in place: pnpm installs hard links to a store that all profiles share.
func writeTemp(file *disk.File) (temp string, err error) {
	if err := beforeOperation("create", file.Path); err != nil {
		return "", err
	}
	handle, err := os.CreateTemp(filepath.Dir(file.Path), "."+filepath.Base(file.Path)+tempInfix+"*"+tempSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s %w", file.Path, ErrChanged)
	} else if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, handle.Close()) }()
	temp = handle.Name()

	if err := beforeOperation("write", file.Path); err != nil {
		return temp, err
	}
	if _, err := handle.Write(file.Data); err != nil {
		return temp, err
	}
	// The owner is set before the mode, because changing it clears the setuid and setgid bits.
	if file.Owner == nil {
		disk.Adopt(temp)
	} else if err := setOwner(handle, *file.Owner, file.Mode); err != nil {
		return temp, fmt.Errorf("cannot keep the owner and group of %s (%v); run as its owner, or give it to your own user and group with `chown USER:GROUP`", file.Path, err)
	}
	if err := handle.Chmod(file.Mode); err != nil {
		return temp, err
	}
	if err := beforeOperation("sync", file.Path); err != nil {
		return temp, err
	}
	return temp, flush(handle)
}

// renameOver puts temp in the place of c.old, and tries again for a moment if the file is busy.
// An upgrade that swaps the package's directory after the check takes temp away with it. The rename
// then fails, so an old version's bytes can never land in the new version.
func renameOver(temp string, c change) error {
	for wait := 10 * time.Millisecond; ; wait *= 2 {
		err := beforeOperation("rename", c.new.Path)
		if err == nil {
			err = expectContent(c.new.Path, c.old)
		}
		if err == nil {
			err = os.Rename(temp, c.new.Path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s %w", c.new.Path, ErrChanged)
		}
		if !isBusy(err) || wait > time.Second {
			return err
		}
		time.Sleep(wait)
	}
}

// expectContent checks that path has the content of want, or that nothing is there if want is nil.
func expectContent(path string, want *disk.File) error {
	file, err := disk.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	bothAbsent := file == nil && want == nil
	sameContent := file != nil && want != nil && bytes.Equal(file.Data, want.Data)
	if bothAbsent || sameContent {
		return nil
	}
	return fmt.Errorf("%s %w", path, ErrChanged)
}

// syncDirs puts on disk the names that were added to some directories.
func syncDirs(dirs []string) error {
	var syncs errgroup.Group
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(dirs))) {
		syncs.Go(func() error {
			if err := beforeOperation("sync", dir); err != nil {
				return err
			}
			return syncDir(dir)
		})
	}
	return syncs.Wait()
}

func isTempFile(path string) bool { return tempName.MatchString(filepath.Base(path)) }

// ownFile describes a file in the guard's own directories, which only its user may read.
func ownFile(path string, data []byte) *disk.File {
	return &disk.File{Path: path, Data: data, Mode: 0o600}
}

// withData describes a file with new content, and the mode and owner that it has.
func withData(file *disk.File, data []byte) *disk.File {
	return &disk.File{Path: file.Path, Data: data, Mode: file.Mode, Owner: file.Owner}
}
