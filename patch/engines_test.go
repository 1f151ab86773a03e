package patch

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

func usingIntl(p pkg, function string) pkg {
	return p.atStartOf(wireFile, function, "new Intl.NumberFormat('en-US')")
}

func withoutNode(t *testing.T) {
	t.Setenv("PATH", "")
	t.Setenv("DSH_CHANNEL_GUARD_NODE", "")
}

// Node would hide a sandbox that has stopped working, at several times the cost.
func TestAnOrdinaryProofNeedsNoNode(t *testing.T) {
	withoutNode(t)
	if v := faulty(t).prove(); len(v.Blocks) == 0 || len(leftOutOf(v)) > 0 {
		t.Errorf("failure %q%s", v.Failure, whyLeftOut(v))
	}
}

// A wrong guess changes no verdict, so nothing else would notice that each proof compiles the package twice.
func TestTheUsualFaultGivesTheWrappersOfAnOrdinaryProof(t *testing.T) {
	pkg := source.Open(faulty(t).read, nil)
	p := newProof(pkg, nil)
	standin.Must(t, p.run())
	guessed := choice{}
	for _, a := range p.attempts {
		guessed[a.id] = a.firstStanding(usualFault)
	}
	if !guessed.hasWrappersOf(p.chosen) {
		t.Errorf("guessed %s\n proven %s", guessed.describe(fixes), p.chosen.describe(fixes))
	}
}

func TestBothEnginesProveTheSameBlocks(t *testing.T) {
	p := faulty(t)
	inSandbox := p.prove()
	for _, file := range usualFiles() {
		p = p.append(file, "Intl.getCanonicalLocales()")
	}
	inNode := p.prove()
	if !reflect.DeepEqual(inNode.Blocks, inSandbox.Blocks) || inNode.LoadsLive != inSandbox.LoadsLive || len(leftOutOf(inNode)) > 0 {
		t.Errorf("Node has blocks for %q, and the sandbox for %q; failure %q%s", filesOf(inNode), filesOf(inSandbox), inNode.Failure, whyLeftOut(inNode))
	}
	if inNode.Precedent != nil {
		t.Error("Node may read any file, so its verdict must not be carried over to another release")
	}
}

func TestWithNoNodeARefusalSaysThatItIsTheSandboxes(t *testing.T) {
	p := usingIntl(faulty(t), "anthropicStream")
	provenByNode := p.patched()
	withoutNode(t)

	v := p.prove()
	got := findingOf(t, v, claudeStream)
	if got.Reason != CannotRun || !got.SandboxOnly || !strings.Contains(got.Detail, "sandbox lacks globalThis.Intl") || !strings.Contains(got.Detail, "no Node") {
		t.Errorf("got %+v", got)
	}
	if v.Unsettled || v.NodeSetting == "" || findingOf(t, v, chatStream).State != NeedsPatch {
		t.Errorf("unsettled %v, setting %q, findings %+v", v.Unsettled, v.NodeSetting, v.Findings)
	}
	if v := provenByNode.prove(); !strings.Contains(v.Failure, "no Node") {
		t.Errorf("a wrapper that Node has proven would be taken out: failure %q", v.Failure)
	}
}

func TestADamagedPackageNamesItsFile(t *testing.T) {
	p := faulty(t)
	for name, c := range map[string]struct {
		pkg     pkg
		damaged []string
	}{
		"an import is missing":         {p.remove(sseFile), []string{sseFile}},
		"a function's file is missing": {p.remove(messagesFile), []string{messagesFile}},
		"an error only mentions one":   {p.prepend(kimiFile, "throw new Error('lib/gone.js is missing')"), nil},
	} {
		if got := slices.Compact(c.pkg.prove().DamagedFiles); !slices.Equal(got, c.damaged) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
