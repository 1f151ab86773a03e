package watch

import (
	"context"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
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

// While DSH_HOME has a file of this name, the prover dies as it starts.
const proverFailsFile = "prover-fails"

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == prover.ChildCommand {
		if _, err := os.Stat(filepath.Join(locate.Home(), proverFailsFile)); err == nil {
			log.Fatal("the prover fails")
		}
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
	requests chan Request
}

func newProfile(t *testing.T) *profile {
	home, err := filepath.EvalSymlinks(t.TempDir())
	standin.Must(t, err)
	t.Setenv("DSH_HOME", home)
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	dir := filepath.Join(home, "profiles", "web")
	return &profile{T: t, dir: dir, pkg: filepath.Join(dir, "node_modules", locate.Name), statuses: make(chan Status, 100), requests: make(chan Request)}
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
		watcher := Watcher{Guard: g, Rescan: rescan, Requests: p.requests, Log: NewLog(io.Discard, false), Send: func(line any) {
			if status, isStatus := line.(Status); isStatus {
				p.statuses <- status
			}
		}}
		if err := watcher.Run(ctx); err != nil {
			p.Error(err)
		}
	}()
	p.Cleanup(func() {
		cancel()
		<-done
		if len(p.statuses) > 0 {
			p.Errorf("one report too many: %s", (<-p.statuses).Message)
		}
	})
}

// install swaps a new directory in, as pnpm does.
func (p *profile) install() {
	standin.Install(p, p.pkg+"_tmp")
	standin.Must(p, os.RemoveAll(p.pkg))
	standin.Must(p, os.Rename(p.pkg+"_tmp", p.pkg))
}

func (p *profile) next(state State) Status {
	p.Helper()
	select {
	case status := <-p.statuses:
		if status.State != state || (state == StateApplied && !p.patched()) {
			p.Fatalf("got %s (%s), want %s", status.State, status.Message, state)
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
func settle() { time.Sleep(5 * pollInterval) }

func TestInstallUpgradeRemovalAndReinstall(t *testing.T) {
	p := newProfile(t)
	p.watch(time.Hour)
	p.next(StateMissing)
	for range 2 {
		p.install()
		p.next(StateApplied)
	}
	standin.Must(t, os.RemoveAll(filepath.Join(p.dir, "node_modules")))
	p.next(StateMissing)
	p.install()
	p.next(StateApplied)
	settle()
}

func TestAHalfFinishedInstallIsWaitedOut(t *testing.T) {
	p := newProfile(t)
	p.install()
	standin.Must(t, os.Remove(filepath.Join(p.pkg, "lib/sse.js")))
	p.watch(time.Hour)
	settle()
	standin.Write(t, standin.Read(t, standin.Dir(), "lib/sse.js"), p.pkg, "lib/sse.js")
	p.next(StateApplied)
}

func TestOnlyALiveInstallerIsWaitedFor(t *testing.T) {
	p := newProfile(t)
	p.install()
	standin.Write(t, strconv.Itoa(os.Getpid())+"\n", p.dir, installLock)
	p.watch(time.Hour)
	time.Sleep(2 * badStateGrace)
	if p.patched() {
		t.Error("patched during the install")
	}
	standin.Write(t, "2147483644\n", p.dir, installLock)
	p.next(StateApplied)
}

func TestUnsupportedIsReportedOnceAndTheRescanSeesARepair(t *testing.T) {
	p := newProfile(t)
	p.install()
	standin.Write(t, "export {", p.pkg, "lib/wire.js")
	p.watch(pollInterval)
	if status := p.next(StateUnsupported); !strings.Contains(status.Message, "lib/wire.js line 1") || status.Trouble != Unsupported {
		t.Error(status.Trouble, status.Message)
	}
	time.Sleep(2 * badStateGrace)
	standin.Write(t, standin.Read(t, standin.Dir(), "lib/wire.js"), p.pkg, "lib/wire.js")
	p.next(StateApplied)
	settle()
}

func TestAHoldOutlastsAnUpgradeUntilApply(t *testing.T) {
	p := newProfile(t)
	p.install()
	p.watch(time.Hour)
	p.next(StateApplied)
	_, err := p.guard().Restore(backup.Request{})
	standin.Must(t, err)
	p.next(StateHeld)
	p.install()
	settle()
	if p.patched() {
		t.Error("patched while held")
	}
	_, err = p.guard().Apply()
	standin.Must(t, err)
	if status := p.next(StateOK); status.PatchedAt == 0 {
		t.Error("the plugin cannot tell that a restart is due")
	}
}

func TestNothingInsideThePackageIsWatched(t *testing.T) {
	p := newProfile(t)
	p.install()
	t.Chdir(filepath.Join(p.pkg, "lib"))
	dirs := findPlaces(locate.Query{}).dirs
	for _, dir := range dirs {
		if within(dir, p.pkg) || (pollsPackages && within(dir, filepath.Join(p.dir, "node_modules"))) {
			t.Errorf("%s is watched", dir)
		}
	}
	if !pollsPackages && !slices.Contains(dirs, filepath.Dir(p.pkg)) {
		t.Errorf("the package's parent is not among %q", dirs)
	}
}

func TestEachNewFailureIsReportedOnce(t *testing.T) {
	p := newProfile(t)
	p.install()
	standin.Write(t, `{"name": "other"}`, p.pkg, "package.json")
	standin.Write(t, "a file, where the backups should go", locate.StateDir(), disk.Key(p.pkg))
	p.watch(time.Hour)
	p.next(StateFailed)
	p.install()
	if status := p.next(StateFailed); !strings.Contains(status.Message, "the patch was not applied") {
		t.Error(status.Message)
	}
	time.Sleep(2 * badStateGrace)
}

func TestAFailedProverIsOurFailureAndIsTriedAgain(t *testing.T) {
	p := newProfile(t)
	p.install()
	standin.Write(t, "", locate.Home(), proverFailsFile)
	p.watch(time.Hour)
	if status := p.next(StateFailed); status.Cause != guard.CauseProver || status.Version == "" || strings.Contains(status.Message, "unsupported") {
		t.Errorf("%s: %s", status.Cause, status.Message)
	}
	standin.Must(t, os.Remove(filepath.Join(locate.Home(), proverFailsFile)))
	p.next(StateApplied)
}

func TestAStatusHasWhatThePluginNeedsToLoadThePatch(t *testing.T) {
	p := newProfile(t)
	p.install()
	source := standin.Read(t, p.pkg, "lib/wire.js")
	standin.Write(t, "\uFEFF"+source, p.pkg, "lib/wire.js")
	p.watch(time.Hour)
	applied := p.next(StateApplied)
	if !strings.Contains(applied.Message, "Restart DSH") || strings.Contains(applied.Summary, "estart") {
		t.Errorf("message %q, summary %q", applied.Message, applied.Summary)
	}
	// The answer to a scan comes from the remembered verdict, even while an installer is running.
	standin.Write(t, strconv.Itoa(os.Getpid()), p.dir, installLock)
	p.requests <- Request{Type: Scan}
	scanned := p.next(StateOK)
	if !scanned.Scanned || applied.Scanned {
		t.Error("the answer to a scan cannot be told from other statuses")
	}
	for _, status := range []Status{applied, scanned} {
		if status.Sources["lib/wire.js"] != disk.Hash([]byte(source)) || !status.KimiGetsReasoning || status.LastPatchedVersion != status.Version || status.Profile != "web" {
			t.Errorf("%s: sources %v, last version %q, profile %q", status.State, status.Sources, status.LastPatchedVersion, status.Profile)
		}
		if len(status.Blocks) == 0 || !slices.ContainsFunc(status.Fixes, func(fix guard.FixReport) bool { return fix.Patched }) {
			t.Errorf("%s: nothing is patched", status.State)
		}
		if status.Protection != Protected || status.Trouble != "" || len(status.Families) != 5 {
			t.Errorf("%s: protection %q, trouble %q, families %v", status.State, status.Protection, status.Trouble, status.Families)
		}
		for _, block := range status.Blocks {
			if block.Code == "" || !strings.Contains(standin.Read(t, p.pkg, block.File), block.Code) {
				t.Errorf("%s: %s does not have the code that was sent", status.State, block.File)
			}
		}
		if slices.ContainsFunc(status.Fixes, func(fix guard.FixReport) bool { return fix.State == patch.NeedsPatch }) {
			t.Errorf("%s: the fixes are from before the pass", status.State)
		}
	}
}

func TestAHoldFromAShellWithAnotherHomeReachesTheWatcher(t *testing.T) {
	p := newProfile(t)
	p.install()
	watchersHome := locate.Home()
	t.Setenv("DSH_HOME", t.TempDir())
	_, err := p.guard().Restore(backup.Request{})
	standin.Must(t, err)
	t.Setenv("DSH_HOME", watchersHome)
	p.watch(time.Hour)
	p.next(StateHeld)
}
