package watch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/dsh-channel-guard/dsh-channel-guard/backup"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
)

// On Windows a watch keeps its directory open, and the directories above it can then be neither
// renamed nor, on some disks, deleted. So nothing in node_modules is watched there, and the
// packages' directories are polled instead, which keeps nothing open.
const (
	pollsPackages       = runtime.GOOS == "windows"
	packagePollInterval = 250 * time.Millisecond
)

// places are the paths that a pass depends on.
type places struct {
	// packages are where the package is, and where an install would put it.
	packages []string
	// targets are the packages, their profiles' own files and the directories of holds.
	targets []string
	// dirs are those to watch. None is inside a package, where a watch would die with each upgrade
	// and would see the guard's own writes.
	dirs []string
	// stamps are those of the packages and the dirs. A directory that is made anew needs a new watch.
	stamps map[string]disk.Stamp
}

func findPlaces(query locate.Query) places {
	where, stateDirs := places{packages: query.Expected(), stamps: map[string]disk.Stamp{}}, []string{locate.StateDir()}
	if pkg, err := query.Find(); err == nil {
		where.packages, stateDirs = append(where.packages, pkg.Path, pkg.Root), pkg.StateDirs()
	}
	where.packages = slices.Compact(slices.Sorted(slices.Values(where.packages)))
	for _, stateDir := range stateDirs {
		holds := backup.HoldDir(stateDir)
		_, _ = disk.MakeDir(holds) // If this fails, so will the pass, and it says why.
		where.targets, where.dirs = append(where.targets, holds), append(where.dirs, holds)
	}
	for _, path := range where.packages {
		where.targets = append(where.targets, path)
		if !pollsPackages {
			where.dirs = append(where.dirs, nearestDir(filepath.Dir(path)))
		}
		if profile, isInstalled := profileOf(path); isInstalled {
			where.targets = append(where.targets, filepath.Join(profile, "package.json"), filepath.Join(profile, installLock))
			where.dirs = append(where.dirs, nearestDir(profile))
		}
	}
	where.dirs = slices.DeleteFunc(where.dirs, func(dir string) bool {
		return slices.ContainsFunc(where.packages, func(path string) bool { return within(dir, path) })
	})
	for _, path := range slices.Concat(where.packages, where.dirs) {
		where.stamps[path] = disk.StampNow(path)
	}
	return where
}

// events signals that the package, its profile or a hold may have changed.
type events struct {
	changed chan struct{}
	// watched are the places as they were when their watches began, and stop ends those watches.
	watched places
	stop    context.CancelFunc
}

// follow begins the watches anew if the places are not as they were, and returns the places.
func (e *events) follow(query locate.Query) places {
	where := findPlaces(query)
	if reflect.DeepEqual(where, e.watched) {
		return where
	}
	e.stop()
	ctx, stop := context.WithCancel(context.Background())
	e.watched, e.stop = where, stop
	if pollsPackages {
		go e.poll(ctx, where)
	}
	// If the system has no watches to spare, the rescan does the work, and tries again.
	if e.watch(ctx, where) != nil {
		e.watched = places{}
	}
	// A directory that appeared between the look and the watch sent no event.
	if !slices.Equal(findPlaces(query).dirs, where.dirs) {
		e.signal()
	}
	return where
}

// watch signals each event that is on the way to a target, or inside one.
func (e *events) watch(ctx context.Context, where places) error {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = notify.Close() })
	go func() {
		for event := range notify.Events {
			if slices.ContainsFunc(where.targets, func(target string) bool { return within(target, event.Name) || within(event.Name, target) }) {
				e.signal()
			}
		}
	}()
	go func() {
		for range notify.Errors {
			e.signal() // Events were lost, so any of them may have mattered.
		}
	}()
	for _, dir := range where.dirs {
		err = errors.Join(err, notify.Add(dir))
	}
	return err
}

// poll signals while a package's directory is not as the last pass found it.
func (e *events) poll(ctx context.Context, where places) {
	for ticks := time.Tick(packagePollInterval); ctx.Err() == nil; <-ticks {
		if slices.ContainsFunc(where.packages, func(path string) bool { return disk.StampNow(path) != where.stamps[path] }) {
			e.signal()
		}
	}
}

// signal asks for a pass, unless one is asked for already.
func (e *events) signal() {
	select {
	case e.changed <- struct{}{}:
	default:
	}
}

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, dir+string(filepath.Separator))
}

func nearestDir(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			break
		}
	}
	return dir
}
