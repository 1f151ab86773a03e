package prover

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

// proofOfNewPackage returns a package with one file, and a proof that read it and looked for a second.
func proofOfNewPackage(t *testing.T) (root string, proof *Proof) {
	root, proof = t.TempDir(), &Proof{}
	standin.Write(t, "one", root, "a.js")
	files := &snapshot{root: root}
	files.reading("a.js")
	files.reading("b.js")
	files.complete(proof, nil)
	return root, proof
}

func TestAProofIsRememberedUntilAFileThatItAskedForChanges(t *testing.T) {
	for file, isStillGood := range map[string]bool{"a.js": false, "b.js": false, "unread.js": true} {
		root, proof := proofOfNewPackage(t)
		stateDir := t.TempDir()
		(&Prover{StateDir: stateDir}).Remember(root, proof)
		standin.Write(t, "two", root, file)
		if remembered := (&Prover{StateDir: stateDir}).Remembered(root) != nil; remembered != isStillGood {
			t.Errorf("after a write to %s, remembered is %v", file, remembered)
		}
	}
}

func TestAnotherBuildsProofIsNotUsed(t *testing.T) {
	root, proof := proofOfNewPackage(t)
	p := &Prover{StateDir: t.TempDir()}
	p.Remember(root, proof)
	defer func(was func() []byte) { thisBuild = was }(thisBuild)
	thisBuild = func() []byte { return []byte("another") }
	if p.Remembered(root) != nil {
		t.Error("it was used")
	}
}

func TestAnUnsettledProofIsUsedOnlyUntilItsRetry(t *testing.T) {
	root, proof := proofOfNewPackage(t)
	proof.Unsettled = true
	p := &Prover{StateDir: filepath.Join(t.TempDir(), "state"), retryAt: time.Now().Add(time.Hour)}
	p.Remember(root, proof)
	if _, err := os.Stat(p.StateDir); err == nil || p.Remembered(root) != proof {
		t.Error("it was stored, or is not used during the pause")
	}
	if p.retryAt = time.Now().Add(-time.Second); p.Remembered(root) != nil {
		t.Error("it is used after the pause")
	}
}

func TestOnlyAMissingFileThatIsBlamedMakesAPackageIncomplete(t *testing.T) {
	for blamed, want := range map[string]bool{"b.js": true, "a.js": false, "lib/b.js": false} {
		root, _ := proofOfNewPackage(t)
		files, proof := &snapshot{root: root}, &Proof{Verdict: patch.Verdict{Problem: "b.js", DamagedFiles: []string{blamed}}}
		files.reading("a.js")
		files.reading("b.js")
		if files.complete(proof, nil); proof.Incomplete != want {
			t.Errorf("%s: want %v", blamed, want)
		}
	}
}
