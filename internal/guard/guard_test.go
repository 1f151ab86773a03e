package guard

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/backup"
	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/prover"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

// The prover starts this program again for each proof.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == prover.ChildCommand {
		if err := prover.Child(os.Args[2], os.Stdout); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}

// newGuard installs the stand-in in a home of its own, and returns its directory.
func newGuard(t *testing.T) (*Guard, string) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "DSH_HOME"} {
		t.Setenv(name, home)
	}
	root := standin.Install(t, filepath.Join(home, "profiles", "web", "node_modules", locate.Name))
	g, err := New(locate.Query{Profile: "web"}, "")
	standin.Must(t, err)
	return g, root
}

func replace(t *testing.T, root, file, old, replacement string) {
	t.Helper()
	content := standin.Read(t, root, file)
	if !strings.Contains(content, old) {
		t.Fatalf("%s has no %q", file, old)
	}
	standin.Write(t, strings.Replace(content, old, replacement, 1), root, file)
}

func patchedFiles(t *testing.T, root string) (patched []string) {
	for _, file := range disk.PackageScripts(root) {
		if patch.HasBlock([]byte(standin.Read(t, root, file))) {
			patched = append(patched, file)
		}
	}
	return patched
}

// Neither file gets a patch block, so only the second look at the whole package can notice the change.
func TestNothingIsWrittenToAPackageThatChangedAfterItsProof(t *testing.T) {
	g, root := newGuard(t)
	found, err := g.find(g.Query)
	standin.Must(t, err)
	proof, err := g.prover.Prove(root)
	standin.Must(t, err)

	for _, file := range []string{"lib/sse.js", "package.json"} {
		proven := standin.Read(t, root, file)
		standin.Write(t, proven+"\n", root, file)
		if _, err := write(found, proof); !errors.Is(err, backup.ErrChanged) || len(patchedFiles(t, root)) > 0 {
			t.Fatalf("after a change to %s: %v; patched %q", file, err, patchedFiles(t, root))
		}
		standin.Write(t, proven, root, file)
	}
	if _, err := write(found, proof); err != nil || len(patchedFiles(t, root)) == 0 {
		t.Errorf("the package as it was proven is not patched: %v", err)
	}
}

func TestAFlowStartsAgainAFewTimesWhileThePackageChanges(t *testing.T) {
	g, _ := newGuard(t)
	for changes, wantError := range map[int]bool{maxAttempts - 1: false, maxAttempts: true} {
		_, err := g.untilSettled(func(installation) (*Applied, error) {
			if changes--; changes >= 0 {
				return nil, backup.ErrChanged
			}
			return &Applied{}, nil
		})
		if (CauseOf(err) == CauseChanged) != wantError {
			t.Errorf("got %v, want an error: %v", err, wantError)
		}
	}
}

func TestANewerGuardsBlockThatBreaksThePackageIsTakenOut(t *testing.T) {
	g, root := newGuard(t)
	original := standin.Read(t, root, "lib/sse.js")
	standin.Write(t, original+"\n// dsh-channel-guard:begin 99.0.0 0123456789ab\nthrow new Error('broken')\n// dsh-channel-guard:end\n", root, "lib/sse.js")
	result, err := g.Apply()
	standin.Must(t, err)
	if !result.Compatible || standin.Read(t, root, "lib/sse.js") != original || len(patchedFiles(t, root)) == 0 {
		t.Errorf("%s Patched: %q", result.Summary(), patchedFiles(t, root))
	}
}

func TestAFixWhoseBlockWasTakenOutIsNotCalledFixed(t *testing.T) {
	g, root := newGuard(t)
	_, err := g.Apply()
	standin.Must(t, err)
	standin.Write(t, "}", root, "lib/wire.js")
	result, err := g.Apply()
	standin.Must(t, err)
	remembered, err := g.Check()
	standin.Must(t, err)
	for _, chatHistory := range []FixReport{result.FixesNow()[0], remembered.Fixes[0]} {
		if chatHistory.State != patch.NeedsPatch || len(patchedFiles(t, root)) > 0 {
			t.Errorf("%s is %s; patched %q", chatHistory.Fix, chatHistory.State, patchedFiles(t, root))
		}
	}
}

func TestAnUnprotectedKimiIsNeverCalledPartlyProtected(t *testing.T) {
	for _, c := range []struct {
		constant, want string
		isKimiRight    bool
	}{
		{"anthropicStream", "is partly patched by Channel Guard", true},
		{"openaiChatStream", "Kimi is not protected", false},
	} {
		t.Run(c.constant, func(t *testing.T) {
			g, root := newGuard(t)
			replace(t, root, "lib/wire.js", "export async function* "+c.constant, "export const "+c.constant+" = async function* ")
			_, err := g.Apply()
			standin.Must(t, err)
			report, err := g.Check()
			standin.Must(t, err)
			summary := (&Applied{Report: report}).Summary()
			if !report.Partial || report.Compatible != c.isKimiRight || !strings.Contains(summary, c.want) {
				t.Errorf("partial %v, compatible %v: %s", report.Partial, report.Compatible, summary)
			}
			if isWayBack := report.LastPatchedVersion() != ""; isWayBack != c.isKimiRight {
				t.Errorf("the version to go back to is %q", report.LastPatchedVersion())
			}
		})
	}
}

func TestOnlyTheUsersApplyEndsARestore(t *testing.T) {
	g, root := newGuard(t)
	_, err := g.Restore(backup.Request{})
	standin.Must(t, err)
	if result, err := g.Maintain(false); err != nil || !result.Held || len(patchedFiles(t, root)) > 0 {
		t.Fatalf("the watcher's pass: %v; patched %q", err, patchedFiles(t, root))
	}
	_, err = g.Apply()
	standin.Must(t, err)
	if result, err := g.Maintain(false); err != nil || result.Held || result.Changed || len(patchedFiles(t, root)) == 0 {
		t.Errorf("the watcher's pass after an apply: %v; patched %q", err, patchedFiles(t, root))
	}
}
