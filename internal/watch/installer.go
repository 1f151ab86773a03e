package watch

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
)

// installLock is a file in the profile while DSH 0.2.x installs, with DSH's process id inside. We only read it.
const installLock = "package.json.lock"

// profileOf returns the directory whose node_modules has the package, or "".
func profileOf(path string) string {
	if profile, ok := strings.CutSuffix(path, filepath.FromSlash("/node_modules/"+locate.Name)); ok {
		return profile
	}
	return ""
}

// installing reports whether a live DSH is installing into the profile of any of the packages.
func installing(packages []string) bool {
	return slices.ContainsFunc(packages, func(path string) bool {
		profile := profileOf(path)
		if profile == "" {
			return false
		}
		lock, err := disk.Read(filepath.Join(profile, installLock))
		if err != nil {
			return false
		}
		pid, err := strconv.Atoi(string(bytes.TrimSpace(lock.Data)))
		return err == nil && pid > 0 && alive(pid)
	})
}

func alive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	// On Windows, finding a process is the test, and there is no signal 0.
	return runtime.GOOS == "windows" || !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
