package watch

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
)

// installLock is a file in the profile while DSH 0.2.x installs, with DSH's process id inside. We only read it.
const installLock = "package.json.lock"

// profileOf returns the directory whose node_modules has the package, if the path is of that form.
func profileOf(path string) (profile string, isInstalled bool) {
	return strings.CutSuffix(path, filepath.FromSlash("/node_modules/"+locate.Name))
}

// isBeingInstalled reports whether a live DSH is installing into the profile of the package at path.
func isBeingInstalled(path string) bool {
	profile, isInstalled := profileOf(path)
	var pid int
	return isInstalled && disk.ReadJSON(filepath.Join(profile, installLock), &pid) == nil && pid > 0 && alive(pid)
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
