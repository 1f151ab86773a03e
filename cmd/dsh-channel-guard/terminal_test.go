//go:build unix

package main

import (
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
)

func TestATerminalGetsATableInColourUnlessNoColorIsSet(t *testing.T) {
	root := standin.Install(t, t.TempDir())
	for _, noColor := range []string{"", "1"} {
		cmd := exec.Command(filepath.Join(binDir, "dsh-channel-guard"), "--target", root)
		cmd.Env = []string{"HOME=" + t.TempDir(), "TERM=xterm", "NO_COLOR=" + noColor}
		terminal, err := pty.Start(cmd)
		standin.Must(t, err)
		out, _ := io.ReadAll(terminal) // Linux reports the end as an error.
		standin.Must(t, cmd.Wait())
		standin.Must(t, terminal.Close())
		if !strings.Contains(string(out), "needs the patch") || strings.Contains(string(out), "\x1b[") != (noColor == "") {
			t.Errorf("NO_COLOR=%s: %q", noColor, out)
		}
	}
}
