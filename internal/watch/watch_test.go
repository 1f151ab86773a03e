package watch

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/backup"
	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/guard"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/prover"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == prover.ChildCommand {
		if err := prover.Child(os.Args[2], os.Stdout); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}

// A profile is watched with no rescan unless a test asks for one, so only events can prompt a pass.
type profile struct {
	*testing.T
	dir, pkg string
	statuses chan Status
}

func newProfile(t *testing.T) *profile {
	home, err := filepath.EvalSymlinks(t.TempDir())
	standin.Must(t, err)
	t.Setenv("DSH_HOME", home)
	t.Setenv("HOME", home)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	dir := filepath.Join(home, "profiles", "web")
	return &profile{T: t, dir: dir, pkg: filepath.Join(dir, "node_modules", locate.Name), statuses: make(chan Status, 100)}
}

func (p *profile) guard() *guard.Guard {
	g, err := guard.New(locate.Query{ProfileDir: p.dir}, "")
	standin.Must(p, err)
	return g
}

func (p *profile) watch(rescan time.Duration) {
	ctx, cancel := context.WithCancel(context.Background())
	done, g := make(chan struct{}), p.guard()
	go func() {
		defer close(done)
		Run(ctx, g, rescan, func(status Status) { p.statuses <- status })
	}()
	p.Cleanup(func() {
		cancel()
		<-done
		if len(p.statuses) > 0 {
			p.Errorf("one report too many: %+v", <-p.statuses)
		}
	})
}

// install swaps a new directory in, as pnpm does.
func (p *profile) install() {
	standin.Install(p, p.pkg+"_tmp")
	standin.Must(p, os.RemoveAll(p.pkg))
	standin.Must(p, os.Rename(p.pkg+"_tmp", p.pkg))
}

func (p *profile) next(state string) Status {
	p.Helper()
	select {
	case status := <-p.statuses:
		if status.State != state || (state == stateApplied && !p.patched()) {
			p.Fatalf("got %+v, want %s", status, state)
		}
		return status
	case <-time.After(time.Minute):
		p.Fatalf("no report; want %s", state)
		return Status{}
	}
}

func (p *profile) patched() bool {
	return patch.HasBlock([]byte(standin.Read(p, p.pkg, "lib/wire.js")))
}

// settle gives the watcher several passes in which to do what it should not.
func settle() { time.Sleep(5 * poll) }

func TestInstallUpgradeRemovalAndReinstall(t *testing.T) {
	p := newProfile(t)
	p.watch(time.Hour)
	p.next(stateMissing)
	for range 2 {
		p.install()
		p.next(stateApplied)
	}
	standin.Must(t, os.RemoveAll(filepath.Join(p.dir, "node_modules")))
	p.next(stateMissing)
	p.install()
	p.next(stateApplied)
	settle()
}

func TestAHalfFinishedInstallIsWaitedOut(t *testing.T) {
	p := newProfile(t)
	p.install()
	standin.Must(t, os.Remove(filepath.Join(p.pkg, "lib/sse.js")))
	p.watch(time.Hour)
	settle()
	standin.Write(t, standin.Read(t, standin.Dir(), "lib/sse.js"), p.pkg, "lib/sse.js")
	p.next(stateApplied)
}

func TestOnlyALiveInstallerIsWaitedFor(t *testing.T) {
	p := newProfile(t)
	p.install()
	standin.Write(t, strconv.Itoa(os.Getpid())+"\n", p.dir, installLock)
	p.watch(time.Hour)
	time.Sleep(2 * grace)
	if p.patched() {
		t.Error("patched during the install")
	}
	standin.Write(t, "2147483644\n", p.dir, installLock)
	p.next(stateApplied)
}

func TestUnsupportedIsReportedOnceAndTheRescanSeesARepair(t *testing.T) {
	p := newProfile(t)
	p.install()
	standin.Write(t, "export {", p.pkg, "lib/wire.js")
	p.watch(poll)
	if status := p.next(stateUnsupported); !strings.Contains(status.Message, "lib/wire.js line 1") {
		t.Error(status.Message)
	}
	time.Sleep(2 * grace)
	standin.Write(t, standin.Read(t, standin.Dir(), "lib/wire.js"), p.pkg, "lib/wire.js")
	p.next(stateApplied)
	settle()
}

func TestAHoldOutlastsAnUpgradeUntilApply(t *testing.T) {
	p := newProfile(t)
	p.install()
	p.watch(time.Hour)
	p.next(stateApplied)
	_, err := p.guard().Restore(backup.Request{})
	standin.Must(t, err)
	p.next(stateHeld)
	p.install()
	settle()
	if p.patched() {
		t.Error("patched while held")
	}
	_, err = p.guard().Apply()
	standin.Must(t, err)
	if status := p.next(stateOK); status.PatchedAt == 0 {
		t.Error("the plugin cannot tell that a restart is due")
	}
}

func TestNothingInsideThePackageIsWatched(t *testing.T) {
	p := newProfile(t)
	p.install()
	t.Chdir(filepath.Join(p.pkg, "lib"))
	e := newEvents()
	defer e.close()
	e.follow(packagePaths(locate.Query{}))
	for _, dir := range e.notify.WatchList() {
		if within(dir, p.pkg) {
			t.Errorf("%s is watched", dir)
		}
	}
	if e.watched[filepath.Dir(p.pkg)] == nil {
		t.Errorf("the package's parent is not among %q", e.notify.WatchList())
	}
}

func TestEachNewFailureIsReportedOnce(t *testing.T) {
	p := newProfile(t)
	p.install()
	standin.Write(t, `{"name": "other"}`, p.pkg, "package.json")
	standin.Write(t, "a file, where the backups should go", locate.StateDir(), disk.Key(p.pkg))
	p.watch(time.Hour)
	p.next(stateFailed)
	p.install()
	if status := p.next(stateFailed); !strings.Contains(status.Message, "the patch was not applied") {
		t.Error(status.Message)
	}
	time.Sleep(2 * grace)
}
