package disk

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
)

// Read and List both go through open. Another program acts here at the worst moment, while they have their handle.
func TestAReadBlocksNoDeleteOrRename(t *testing.T) {
	rename := func(path string) error { return os.Rename(path, path+".moved") }
	for name, c := range map[string]struct {
		isDir bool
		act   func(string) error
	}{
		"delete a file":      {false, syscall.Unlink},
		"rename a file":      {false, rename},
		"delete a directory": {true, syscall.Rmdir},
		"rename a directory": {true, rename},
	} {
		path := filepath.Join(t.TempDir(), "package.json.lock")
		if c.isDir {
			standin.Must(t, os.Mkdir(path, 0o755))
		} else {
			standin.Write(t, "1234", path)
		}
		handle, err := open(path)
		standin.Must(t, err)
		if err := c.act(path); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		standin.Must(t, handle.Close())
		if _, err := os.Stat(path); !os.IsNotExist(err) {
			t.Errorf("%s: it is still there", name)
		}
	}
}
