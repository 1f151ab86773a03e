package backup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// ErrChanged means that someone else wrote to a file since it was read.
var ErrChanged = errors.New("changed while the guard was working on it")

// step is called before each operation that can fail or be cut short. Tests make it do either.
var step = func(operation, path string) error { return nil }

// A change replaces old with new at one path. old is nil for a file that does not exist yet.
type change struct {
	old, new *disk.File
	// staged and undo are temporary files beside the path, holding new and old.
	staged, undo string
}

// private describes a file of our own.
func private(path string, data []byte) *disk.File {
	return &disk.File{Path: path, Data: data, Mode: 0o600}
}

// replace makes the changes in order, or none of them. Both versions of every file are staged
// first, so neither finishing nor undoing needs disk space. ready, if not nil, has the last word.
func replace(changes []*change, ready func() error) error {
	defer func() {
		for _, c := range changes {
			_ = os.Remove(c.staged) // Whatever stays is swept by the next run.
			_ = os.Remove(c.undo)
		}
	}()
	if err := stageAll(changes); err != nil {
		return err
	}
	if ready != nil {
		if err := ready(); err != nil {
			return err
		}
	}
	for i, c := range changes {
		if err := move(c.staged, c.old, c.new); err != nil {
			return undo(changes[:i], err)
		}
		err := expect(c.new.Path, c.new)
		// A run of files in one directory is synced once, before anything that depends on it.
		if dir := filepath.Dir(c.new.Path); err == nil && (i+1 == len(changes) || filepath.Dir(changes[i+1].new.Path) != dir) {
			err = syncDir(dir)
		}
		if err != nil {
			return undo(changes[:i+1], err)
		}
	}
	return nil
}

func stageAll(changes []*change) error {
	var group errgroup.Group
	for _, c := range changes {
		var made []string
		var err error
		if c.old == nil {
			made, err = disk.MakeDir(filepath.Dir(c.new.Path))
		}
		for _, dir := range made {
			group.Go(func() error { return syncDir(filepath.Dir(dir)) })
		}
		if err != nil {
			return errors.Join(err, group.Wait())
		}
		group.Go(func() error { return stage(c.new, &c.staged) })
		if c.old != nil {
			group.Go(func() error { return stage(c.old, &c.undo) })
		}
	}
	return group.Wait()
}

func tempPrefix(path string) string { return "." + filepath.Base(path) + ".channel-guard-" }

// stage writes a new inode, so that other hard links to the path keep their bytes.
func stage(file *disk.File, temp *string) (err error) {
	if err := step("create", file.Path); err != nil {
		return err
	}
	handle, err := os.CreateTemp(filepath.Dir(file.Path), tempPrefix(file.Path)+"*.tmp")
	if err != nil {
		return err
	}
	*temp = handle.Name()
	defer func() { err = errors.Join(err, handle.Close()) }()
	if err := step("write", file.Path); err != nil {
		return err
	}
	if _, err := handle.Write(file.Data); err != nil {
		return err
	}
	if file.Owner == nil {
		disk.Adopt(*temp)
	} else if err := setOwner(handle, *file.Owner); err != nil {
		return fmt.Errorf("cannot keep the owner and group of %s (%v); give it to your own user and group with chown", file.Path, err)
	}
	if err := handle.Chmod(file.Mode); err != nil {
		return err
	}
	if err := step("sync", file.Path); err != nil {
		return err
	}
	return handle.Sync()
}

// expect checks that path holds want, or that nothing is there if want is nil.
func expect(path string, want *disk.File) error {
	file, err := disk.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if (file == nil) != (want == nil) || (file != nil && !bytes.Equal(file.Data, want.Data)) {
		return fmt.Errorf("%s %w", path, ErrChanged)
	}
	return nil
}

// move renames temp over from. An upgrade that swaps the directory after the check takes temp
// with it, so the rename fails and cannot put an old version's bytes in the new one.
func move(temp string, from, to *disk.File) error {
	for wait := 10 * time.Millisecond; ; wait *= 2 {
		err := step("rename", to.Path)
		if err == nil {
			err = expect(to.Path, from)
		}
		if err == nil {
			err = os.Rename(temp, to.Path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s %w", to.Path, ErrChanged)
		}
		if !isBusy(err) || wait > time.Second {
			return err
		}
		time.Sleep(wait)
	}
}

// undo takes back what was done, last first. If a file cannot be taken back, the records made
// before it stay, for the next run to recover from.
func undo(done []*change, cause error) error {
	stuck := false
	for _, c := range slices.Backward(done) {
		var err error
		if c.old != nil {
			err = move(c.undo, c.new, c.old)
		} else if !stuck {
			err = os.Remove(c.new.Path)
		}
		_ = syncDir(filepath.Dir(c.new.Path)) // The cause may be that syncs fail.
		if err != nil && !errors.Is(err, ErrChanged) {
			return fmt.Errorf("%w; undoing that failed too (%w), and the next run will recover", cause, err)
		}
		stuck = stuck || err != nil
	}
	return cause
}

// sweep removes the temporary files that a killed run left beside path.
func sweep(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), tempPrefix(path)) && strings.HasSuffix(entry.Name(), ".tmp") {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}
