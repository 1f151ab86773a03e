package sandbox

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
)

const nodeRunner = `
import { pathToFileURL } from 'node:url'
const [runner, ...files] = process.argv.slice(1)
const { runCases } = await import(pathToFileURL(runner))
const outcomes = {}
// The timer of AbortSignal.timeout does not keep Node running, so this one does. It also ends a case that hangs.
const limit = setTimeout(() => { throw new Error('a case never settled') }, 120_000)
for (const file of files) {
  const isTooNew = file.includes('.node24.') && parseInt(process.versions.node) < 24
  if (!isTooNew) outcomes[file] = await runCases(file, (file) => import(pathToFileURL(file)))
}
clearTimeout(limit)
console.log(JSON.stringify(outcomes))`

const sandboxRunner = `
import { load } from 'sandbox:package'
import { runCases } from './run-cases.js'
export const run = async (file) => JSON.stringify(await runCases(file, load))`

// Each archive in testdata is a package. Each function that a *.case.js file in it exports must do the same in the
// sandbox as in the Node on PATH.
func TestBehavesAsNode(t *testing.T) {
	runCases, err := os.ReadFile("testdata/run-cases.js")
	check(t, err)
	driver := fstest.MapFS{"driver.js": {Data: []byte(sandboxRunner)}, "run-cases.js": {Data: runCases}}
	archives, err := filepath.Glob("testdata/*.txtar")
	check(t, err)

	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		check(t, err)
		contents := files{}
		for _, file := range archive.Files {
			contents[file.Name] = string(file.Data)
		}
		program, err := Compile(contents.read, driver, nil)
		check(t, err)

		for file, expected := range outcomesInNode(t, archive) {
			t.Run(filepath.Base(path)+"/"+file, func(t *testing.T) {
				s, err := program.Start()
				check(t, err)
				text, err := s.Call("run", file)
				check(t, err)
				var got map[string]string
				check(t, json.Unmarshal([]byte(text), &got))
				if len(expected) == 0 {
					t.Fatal("the file has no cases")
				}
				for name, want := range expected {
					if got[name] != want {
						t.Errorf("%s:\nsandbox: %s\nNode:    %s", name, got[name], want)
					}
				}
			})
		}
	}
}

// outcomesInNode returns the outcome of each case, by file and name.
func outcomesInNode(t *testing.T, archive *txtar.Archive) (outcomes map[string]map[string]string) {
	runner, err := filepath.Abs("testdata/run-cases.js")
	check(t, err)
	node := exec.Command("node", "--input-type=module", "--eval", nodeRunner, runner)
	node.Dir = t.TempDir()
	node.Env = append(os.Environ(), "TZ=UTC", "LC_ALL=en_US.UTF-8", "TMPDIR="+t.TempDir())
	check(t, txtar.Write(archive, node.Dir))
	for _, file := range archive.Files {
		if strings.HasSuffix(file.Name, ".case.js") {
			node.Args = append(node.Args, file.Name)
		}
	}
	var stderr strings.Builder
	node.Stderr = &stderr
	output, err := node.Output()
	if err != nil {
		t.Fatalf("Node: %v\n%s", err, &stderr)
	}
	check(t, json.Unmarshal(output, &outcomes))
	return outcomes
}
