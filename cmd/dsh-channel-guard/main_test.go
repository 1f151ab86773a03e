package main

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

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

// Each scenario has its own HOME and DSH_HOME, with a package installed at $PKG in the profile "web",
// and an untouched copy of it at $STANDIN. It is the stand-in of ce9d25e, whose text never changes.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			home, original := filepath.Join(env.WorkDir, "用户 home"), filepath.Join(env.WorkDir, "original")
			profile := filepath.Join(home, "dsh", "profiles", "web")
			pkg := filepath.Join(profile, "node_modules", locate.Name)
			env.Vars = append(env.Vars,
				"HOME="+home, "USERPROFILE="+home, "DSH_HOME="+filepath.Join(home, "dsh"), "PROFILE="+profile, "PKG="+pkg,
				"STATE="+filepath.Join(home, "dsh", "state", "kimi-channel-guard"), "KEY="+disk.Key(pkg), "STANDIN="+original,
			)
			env.Setenv("PATH", binDir+string(filepath.ListSeparator)+env.Getenv("PATH"))
			if err := unpack("ce9d25e/installed", filepath.Join(home, "dsh"), pkg); err != nil {
				return err
			}
			return os.CopyFS(original, os.DirFS(pkg))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// guard CODE ARGS... runs the binary and wants that exit code, unless it is "any".
			"guard": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "exit status 0"
				if err := ts.Exec("dsh-channel-guard", args[1:]...); err != nil {
					got = err.Error()
				}
				if args[0] != "any" && got != "exit status "+args[0] {
					ts.Fatalf("got %s, want exit status %s", got, args[0])
				}
			},
			// install DIR copies the stand-in there.
			"install": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(ts.Getenv("STANDIN"))))
			},
			// stored COMMIT/NAME adds to DSH_HOME what the binary of that commit wrote, from an archive in testdata.
			"stored": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(unpack(args[0], ts.Getenv("DSH_HOME"), ts.Getenv("PKG")))
			},
			// untouched wants the package to be exactly as it was installed, with no file left over.
			"untouched": func(ts *testscript.TestScript, _ bool, _ []string) {
				pkg, original := ts.Getenv("PKG"), ts.Getenv("STANDIN")
				for _, file := range append(disk.PackageFiles(pkg), disk.PackageFiles(original)...) {
					if ts.ReadFile(filepath.Join(pkg, file)) != ts.ReadFile(filepath.Join(original, file)) {
						ts.Fatalf("%s differs", file)
					}
				}
			},
			// advised runs in a shell the last command that the output quotes, exactly as it is printed.
			"advised": func(ts *testscript.TestScript, _ bool, args []string) {
				pieces := strings.Split(ts.ReadFile(args[0]), "`")
				ts.Check(ts.Exec("sh", "-c", pieces[len(pieces)-2]))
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
			// append FILE TEXT takes Go escapes.
			"append": func(ts *testscript.TestScript, _ bool, args []string) {
				added, err := strconv.Unquote(`"` + args[1] + `"`)
				ts.Check(err)
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.ReadFile(args[0])+added), 0o644))
			},
			// shorten FILE BYTES drops that many from its end.
			"shorten": func(ts *testscript.TestScript, _ bool, args []string) {
				count, _ := strconv.Atoi(args[1])
				ts.Check(os.Truncate(ts.MkAbs(args[0]), int64(len(ts.ReadFile(args[0]))-count)))
			},
			// cat TO FILE... joins files.
			"cat": func(ts *testscript.TestScript, _ bool, args []string) {
				var joined strings.Builder
				for _, file := range args[1:] {
					joined.WriteString(ts.ReadFile(file))
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(joined.String()), 0o644))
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
