package watch

import (
	"fmt"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/guard"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

func TestCoverOfTheWholeAndOfEachFamily(t *testing.T) {
	type fixes = []guard.FixReport
	sound := func(families ...patch.Family) guard.FixReport {
		return guard.FixReport{Finding: patch.Finding{State: patch.AlreadyFixed, Families: families}}
	}
	made := func(families ...patch.Family) guard.FixReport {
		return guard.FixReport{Finding: sound(families...).Finding, Patched: true}
	}
	leftOut := func(families ...patch.Family) guard.FixReport {
		return guard.FixReport{Finding: patch.Finding{State: patch.Unsupported, Reason: patch.Constant, Families: families}}
	}
	unconfirmed := guard.FixReport{Finding: patch.Finding{State: patch.Unsupported, Reason: patch.CannotRun, Families: []patch.Family{patch.Claude}, IsPath: true}}
	kimi, claude := patch.Kimi, patch.Claude

	for name, c := range map[string]struct {
		fixes       fixes
		isKimiRight bool
		want        string
	}{
		"a sound release":           {fixes{sound(kimi, claude)}, true, "not-needed [{kimi not-needed []} {claude not-needed []}]"},
		"a patched one":             {fixes{made(kimi), sound(claude)}, true, "protected [{kimi protected []} {claude not-needed []}]"},
		"one fix left out":          {fixes{made(kimi), leftOut(claude), leftOut(claude)}, true, "partial [{kimi protected []} {claude unprotected [constant]}]"},
		"right for Kimi by itself":  {fixes{sound(kimi), leftOut(claude)}, true, "partial [{kimi not-needed []} {claude unprotected [constant]}]"},
		"a path that cannot be run": {fixes{sound(kimi), unconfirmed}, true, "partial [{kimi not-needed []} {claude partial [cannot-run]}]"},
		"only shared fixes":         {fixes{made(kimi, claude), leftOut(kimi)}, false, "partial [{kimi unprotected [constant]} {claude protected []}]"},
		"no fix at all":             {fixes{leftOut(kimi, claude)}, false, "unprotected [{kimi unprotected [constant]} {claude unprotected [constant]}]"},
	} {
		whole, families := coverOf(c.fixes, c.isKimiRight)
		if got := fmt.Sprintf("%s %v", whole, families); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
