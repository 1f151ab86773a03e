package main

import (
	"os/exec"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
)

func TestSetOwnerChangesTheRepositoryAndNothingElse(t *testing.T) {
	t.Chdir(t.TempDir())
	const others = "github.com/old/guard-two, node_modules/old/guard, npx guard\r\n"
	standin.Write(t, "module github.com/old/guard\n", "go.mod")
	standin.Write(t, "add github:old/guard#v1, https://github.com/old/guard.git, \"github.com/old/guard/patch\"; "+others, "docs/a page.md")
	standin.Must(t, exec.Command("git", "init").Run())
	standin.Must(t, exec.Command("git", "add", ".").Run())

	for _, bad := range [][]string{nil, {"https://github.com/new"}, {"new owner"}, {"$1"}, {"a", "b"}} {
		if setOwner(bad) == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
	for _, step := range [][2]string{{"new", "new/guard"}, {"Third/name.js", "Third/name.js"}} {
		standin.Must(t, setOwner([]string{step[0]}))
		repo := step[1]
		want := "module github.com/" + repo + "\n" +
			"add github:" + repo + "#v1, https://github.com/" + repo + ".git, \"github.com/" + repo + "/patch\"; " + others
		if got := standin.Read(t, "go.mod") + standin.Read(t, "docs/a page.md"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
