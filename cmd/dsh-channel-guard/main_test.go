package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
)

var binDir string

// The scenarios run a plain build, because the race detector would change what fits in the proof's limits.
func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "guard-bin"); err != nil {
		log.Fatal(err)
	}
	if out, err := exec.Command("go", "build", "-o", binDir+string(filepath.Separator), ".").CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, out)
	}
	defer func() { _ = os.RemoveAll(binDir) }()
	m.Run()
}

// Each scenario has its own HOME and DSH_HOME, with the stand-in installed at $PKG in the profile "web".
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "用户 home")
			profile := filepath.Join(home, "dsh", "profiles", "web")
			pkg := filepath.Join(profile, "node_modules", locate.Name)
			env.Vars = append(env.Vars,
				"HOME="+home, "USERPROFILE="+home, "DSH_HOME="+filepath.Join(home, "dsh"), "PROFILE="+profile, "PKG="+pkg,
				"STATE="+filepath.Join(home, "dsh", "state", "kimi-channel-guard"), "KEY="+disk.Key(pkg), "STANDIN="+standin.Dir(),
			)
			env.Setenv("PATH", binDir+string(filepath.ListSeparator)+env.Getenv("PATH"))
			return os.CopyFS(pkg, os.DirFS(standin.Dir()))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// guard CODE ARGS... runs the binary and wants that exit code.
			"guard": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := fmt.Sprint(ts.Exec("dsh-channel-guard", args[1:]...)); got != "exit status "+args[0] && (got != "<nil>" || args[0] != "0") {
					ts.Fatalf("got %s, want exit status %s", got, args[0])
				}
			},
			// install DIR copies the stand-in there.
			"install": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(standin.Dir())))
			},
			// replace FILE OLD NEW [TIMES] takes Go escapes in NEW, and repeats it.
			"replace": func(ts *testscript.TestScript, _ bool, args []string) {
				content := ts.ReadFile(args[0])
				replacement, err := strconv.Unquote(`"` + strings.ReplaceAll(args[2], `"`, `\"`) + `"`)
				if err != nil || !strings.Contains(content, args[1]) {
					ts.Fatalf("cannot replace %q: %v", args[1], err)
				}
				if len(args) == 4 {
					times, _ := strconv.Atoi(args[3])
					replacement = strings.Repeat(replacement, times)
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(content, args[1], replacement, 1)), 0o644))
			},
			// glob NAME COUNT PATTERN wants that many matches, and sets $NAME to the last.
			"glob": func(ts *testscript.TestScript, _ bool, args []string) {
				matches, _ := filepath.Glob(ts.MkAbs(args[2]))
				if strconv.Itoa(len(matches)) != args[1] {
					ts.Fatalf("matches: %q", matches)
				}
				for _, match := range matches {
					ts.Setenv(args[0], match)
				}
			},
			// hash NAME FILE sets $NAME to the file's SHA-256.
			"hash": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], disk.Hash([]byte(ts.ReadFile(args[1]))))
			},
			// expand FROM TO copies a file with its variables filled in, as JSON strings.
			"expand": func(ts *testscript.TestScript, _ bool, args []string) {
				content := os.Expand(ts.ReadFile(args[0]), func(name string) string { return strconv.Quote(ts.Getenv(name)) })
				ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(content), 0o600))
			},
		},
	})
}
