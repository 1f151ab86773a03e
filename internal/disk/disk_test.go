package disk

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
)

// Users' backups and holds are stored under these keys.
func TestTheKeyOfAPackageNeverChanges(t *testing.T) {
	const root = "/tmp/fixture/dsh/profiles/web/node_modules/@goodandready/dsh-subscriptions"
	if got := Key(root); got != "6048d65ee229773b873b9cf1" {
		t.Errorf("got %s", got)
	}
}

// settled reads a file once it is old enough to have a stamp.
func settled(t *testing.T, path string) *File {
	for {
		file, err := Read(path)
		standin.Must(t, err)
		if file.Stamp != (Stamp{}) {
			return file
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestAStampSeesAChangeThatKeepsTheSizeAndTheTime(t *testing.T) {
	changes := map[string]func(path string){
		"replaced": func(path string) {
			standin.Write(t, "new", path+".new")
			standin.Must(t, os.Rename(path+".new", path))
		},
		"rewritten": func(path string) { standin.Write(t, "new", path) },
	}
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no time of change that programs cannot set")
	}
	for name, change := range changes {
		path := filepath.Join(t.TempDir(), "file")
		standin.Write(t, "old", path)
		stamp := settled(t, path).Stamp
		if !stamp.Matches(path) {
			t.Errorf("%s: it does not match the unchanged file", name)
		}
		change(path)
		standin.Must(t, os.Chtimes(path, time.Time{}, time.Unix(0, stamp.Modified)))
		if stamp.Matches(path) {
			t.Errorf("%s: it still matches", name)
		}
	}
}

func TestOnlyAPackagesOwnScriptsMayChange(t *testing.T) {
	for path, want := range map[string]bool{
		"index.js": true, "a/b.mjs": true, "a/b.cjs": true, "包/a b.js": true,
		"package.json": false, "../a.js": false, "a/../../b.js": false, "/a.js": false, `a\..\..\b.js`: false, "node_modules/a/b.js": false, "": false,
	} {
		if IsPackageScript(path) != want {
			t.Errorf("%q: want %v", path, want)
		}
	}
}
