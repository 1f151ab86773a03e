//go:build unix

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
)

func TestAUserRestoresWhatRootApplied(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give files away")
	}
	const user, keepGroup = 1234, -1
	for name, group := range map[string]int{"chown -R USER:GROUP": user, "chown -R USER": keepGroup} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			pkg := filepath.Join(home, "profiles", "web", "node_modules", locate.Name)
			standin.Must(t, unpack("ce9d25e/installed", home, pkg))
			original := standin.Read(t, pkg, "lib/wire.js")
			runAs := func(id uint32, command string) {
				guard := exec.Command(filepath.Join(binDir, "dsh-channel-guard"), command, "--profile", "web")
				guard.Dir, guard.Env = home, []string{"HOME=" + home, "DSH_HOME=" + home}
				guard.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}}
				if output, err := guard.CombinedOutput(); err != nil {
					t.Fatalf("%s: %v\n%s", command, err, output)
				}
			}

			runAs(0, "apply")
			standin.Must(t, os.Chmod(binDir, 0o755))
			standin.Must(t, filepath.WalkDir(filepath.Dir(home), func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, user, group) }))
			runAs(user, "restore")
			if standin.Read(t, pkg, "lib/wire.js") != original {
				t.Error("the patch is still there")
			}
		})
	}
}
