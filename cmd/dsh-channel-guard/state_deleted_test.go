//go:build unix

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/watch"
)

// The plugin runs the sidecar from the state directory, so deleting that takes the program's own file too.
func TestTheWatcherOutlivesItsStateDirectory(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	standin.Must(t, err)
	state, pkg := filepath.Join(home, "state", "kimi-channel-guard"), filepath.Join(home, "profiles", "web", "node_modules", locate.Name)
	sidecar := filepath.Join(state, "bin", "sidecar")
	standin.Must(t, os.MkdirAll(filepath.Dir(sidecar), 0o700))
	standin.Must(t, os.Link(filepath.Join(binDir, "dsh-channel-guard"), sidecar))
	standin.Must(t, unpack("ce9d25e/installed", home, pkg))

	watcher := exec.Command(sidecar, "watch", "--profile", "web")
	watcher.Env = []string{"HOME=" + home, "DSH_HOME=" + home}
	stdout, err := watcher.StdoutPipe()
	standin.Must(t, err)
	standin.Must(t, watcher.Start())
	defer func() { _, _ = watcher.Process.Kill(), watcher.Wait() }()
	lines := json.NewDecoder(stdout)
	nextState := func() watch.State {
		var status watch.Status
		for status.Type != "status" {
			if lines.Decode(&status) != nil {
				return ""
			}
		}
		return status.State
	}
	if got := nextState(); got != watch.StateApplied {
		t.Fatalf("the first state is %q", got)
	}

	upgrade := t.TempDir()
	standin.Must(t, unpack("ce9d25e/installed", upgrade, pkg))
	standin.Must(t, os.Rename(state, filepath.Join(upgrade, "deleted")))
	standin.Must(t, os.RemoveAll(filepath.Join(upgrade, "deleted")))
	standin.Must(t, os.Rename(pkg, filepath.Join(upgrade, "replaced")))
	standin.Must(t, os.Rename(filepath.Join(upgrade, "profiles", "web", "node_modules", locate.Name), pkg))
	got := nextState()
	if runtime.GOOS != "linux" {
		if _ = watcher.Wait(); watcher.ProcessState.ExitCode() != int(startAgainExit) {
			t.Errorf("it did not ask to be started again: state %q, %v", got, watcher.ProcessState)
		}
	} else if got != watch.StateApplied {
		t.Errorf("after the upgrade the state is %q", got)
	}
}
