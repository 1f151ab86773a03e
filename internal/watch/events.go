package watch

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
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

// events signals that the package, its profile or a hold may have changed.
//
// It watches only directories above the package. A watch inside would die with each upgrade,
// and would see the guard's own writes.
type events struct {
	changed chan struct{}
	notify  *fsnotify.Watcher
	// watched is each directory as it was when its watch began.
	watched map[string]os.FileInfo
	// targets are the paths that matter. So does anything on the way to one, or inside one.
	targets atomic.Pointer[[]string]
	// polled has each package's directory as it was before the last pass, if pollsPackages is set.
	polled atomic.Pointer[map[string]disk.Stamp]
	closed chan struct{}
}

// newEvents never signals if the system has no watches to spare; the rescan then does the work.
func newEvents() *events {
	e := &events{changed: make(chan struct{}, 1), watched: map[string]os.FileInfo{}, closed: make(chan struct{})}
	e.targets.Store(&[]string{})
	e.polled.Store(&map[string]disk.Stamp{})
	if pollsPackages {
		go e.poll()
	}
	if notify, err := fsnotify.NewWatcher(); err == nil {
		e.notify = notify
		go e.forward()
	}
	return e
}

func (e *events) close() {
	close(e.closed)
	if e.notify != nil {
		_ = e.notify.Close()
	}
}

// forward turns the system's events into signals, if they concern a target.
func (e *events) forward() {
	for {
		select {
		case event, open := <-e.notify.Events:
			if !open {
				return
			}
			related := func(target string) bool { return within(target, event.Name) || within(event.Name, target) }
			if !slices.ContainsFunc(*e.targets.Load(), related) {
				continue
			}
		case <-e.notify.Errors: //nolint:errcheck // Events were lost, so any of them may have mattered.
		}
		e.signal()
	}
}

// poll signals while a package's directory is not as the last pass found it.
func (e *events) poll() {
	for ticks := time.Tick(packagePollInterval); ; {
		select {
		case <-e.closed:
			return
		case <-ticks:
		}
		for path, was := range *e.polled.Load() {
			if disk.StampNow(path) != was {
				e.signal()
			}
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

// places are the paths that a pass depends on.
type places struct {
	// packages are where the package is, and where an install would put it.
	packages []string
	// stateDirs may have a hold for it.
	stateDirs []string
}

func findPlaces(query locate.Query) places {
	found := places{packages: query.Expected(), stateDirs: []string{locate.StateDir()}}
	if pkg, err := query.Find(); err == nil {
		found = places{packages: append(found.packages, pkg.Path, pkg.Root), stateDirs: pkg.StateDirs()}
	}
	slices.Sort(found.packages)
	found.packages = slices.Compact(found.packages)
	return found
}

// follow moves the watches to the directories of holds, and to the nearest directories that exist above the packages.
func (e *events) follow(where places) {
	if pollsPackages {
		stamps := map[string]disk.Stamp{}
		for _, path := range where.packages {
			stamps[path] = disk.StampNow(path)
		}
		e.polled.Store(&stamps)
	}
	if e.notify == nil {
		return
	}
	var targets, dirs []string
	for _, stateDir := range where.stateDirs {
		holds := backup.HoldDir(stateDir)
		_, _ = disk.MakeDir(holds) // If this fails, so will the pass, and it says why.
		targets, dirs = append(targets, holds), append(dirs, holds)
	}
	for _, path := range where.packages {
		targets = append(targets, path)
		if !pollsPackages {
			dirs = append(dirs, nearestDir(filepath.Dir(path)))
		}
		if profile := profileOf(path); profile != "" {
			targets = append(targets, filepath.Join(profile, "package.json"), filepath.Join(profile, installLock))
			dirs = append(dirs, nearestDir(profile))
		}
	}
	e.targets.Store(&targets)
	e.watchOnly(dirs, where.packages)

	// A directory that appeared between the look and the watch sent no event.
	for _, path := range where.packages {
		if !pollsPackages && !slices.Contains(dirs, nearestDir(filepath.Dir(path))) {
			e.follow(where)
			return
		}
	}
}

// watchOnly watches each of dirs that is outside the packages, and nothing else.
func (e *events) watchOnly(dirs, packages []string) {
	alive := e.notify.WatchList()
	for dir, was := range e.watched {
		now, err := os.Stat(dir)
		stillWorks := err == nil && os.SameFile(was, now) && slices.Contains(alive, dir)
		if !stillWorks || !slices.Contains(dirs, dir) {
			_ = e.notify.Remove(dir)
			delete(e.watched, dir)
		}
	}
	for _, dir := range dirs {
		isInPackage := slices.ContainsFunc(packages, func(path string) bool { return within(dir, path) })
		if isInPackage || e.watched[dir] != nil {
			continue
		}
		if info, err := os.Stat(dir); err == nil && e.notify.Add(dir) == nil {
			e.watched[dir] = info
		}
	}
}

func nearestDir(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			break
		}
	}
	return dir
}
