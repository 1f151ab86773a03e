package patch

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
)

// TestNextReleases patches each imagined release, and has Node judge what a user would get.
func TestNextReleases(t *testing.T) {
	original := faulty(t)
	nodeHasUsing := exec.Command("node", "-e", "{ using x = null }").Run() == nil
	for _, release := range nextReleases {
		t.Run(release.name, func(t *testing.T) {
			t.Parallel()
			next := release.edit(original)
			v := next.prove()
			if got := leftOutOf(v); !slices.Equal(got, release.leftOut) || v.Failure != "" {
				t.Errorf("left out %q, want %q; failure %q; %s", got, release.leftOut, v.Failure, whyLeftOut(v))
			}
			if fault := v.KimiFault(); (fault != nil) != release.kimiStaysWrong {
				t.Errorf("Kimi's fault is given as %+v", fault)
			}
			if strings.Contains(release.name, "`using`") && !nodeHasUsing {
				t.Skip("judging this release needs Node 24")
			}

			wrongBefore, wrongAfter := next.judge(t), next.with(v).judge(t)
			if !slices.Contains(wrongBefore, "kimi reply") || slices.Contains(wrongBefore, release.keeps) {
				t.Fatalf("the release is not what it is meant to be: unpatched, it gets %q wrong", wrongBefore)
			}
			for _, wrong := range wrongAfter {
				family, _, _ := strings.Cut(wrong, " ")
				switch {
				case !slices.Contains(wrongBefore, wrong):
					t.Errorf("%q is right only without the patch", wrong)
				case family == "own":
				case !reportsTroubleFor(v, Family(family)):
					t.Errorf("%q is wrong, and that is not reported", wrong)
				case family == "kimi" && !release.kimiStaysWrong:
					t.Errorf("%q is wrong", wrong)
				}
			}
			if lacksReasoning := slices.Contains(wrongAfter, "kimi reasoning in history"); lacksReasoning == v.KimiGetsReasoning {
				t.Errorf("KimiGetsReasoning is %v, but Node finds %q wrong", v.KimiGetsReasoning, wrongAfter)
			} else if lacksReasoning && !slices.Contains(wrongAfter, "kimi reply") {
				t.Error("Kimi's calls get through without its reasoning, so it would refuse the rest of the session")
			}
		})
	}
}

// judge returns the names of the questions of testdata/judge.mjs that the package gets wrong.
func (p pkg) judge(t *testing.T) (wrong []string) {
	t.Helper()
	script, err := filepath.Abs("testdata/judge.mjs")
	standin.Must(t, err)
	standin.Must(t, json.Unmarshal([]byte(p.node(t, "--no-warnings", script)), &wrong))
	return wrong
}

func reportsTroubleFor(v Verdict, family Family) bool {
	return slices.ContainsFunc(v.Findings, func(finding Finding) bool {
		return finding.State == Unsupported && slices.Contains(finding.Families, family)
	})
}
