package patch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
)

// A pkg is a package's files in memory. Its methods return changed copies.
type pkg map[string]string

// faultyDir has the package that tests start from: the stand-in, or a copy of a real Subscriptions.
var faultyDir = cmp.Or(os.Getenv("SUBSCRIPTIONS_DIR"), standin.Dir())

// testEntry takes the place of the plugin's entry, which needs DSH. testdata/judge.mjs calls its providers.
const testEntry = `import * as antigravity from './lib/vendors/antigravity.js'
import * as claude from './lib/vendors/claude.js'
import * as glm from './lib/vendors/glm.js'
import * as kimi from './lib/vendors/kimi.js'
export const providers = {
  antigravity: () => antigravity.streamOnce,
  claude: () => claude.streamOnce,
  glm: () => glm.streamOnce,
  kimi: () => kimi.streamOnce,
}
export const rest = () => Promise.all([
  import('./lib/vendors/codex.js'), import('./lib/vendors/chat-vendor.js'),
  import('./lib/runaway-guard.js'), import('./lib/sentinel.js'), import('./lib/stream-rotate.js'),
])
`

func faulty(t testing.TB) pkg {
	p := pkg{"index.js": testEntry, "package.json": `{"name": "subscriptions", "version": "1.0.0", "type": "module", "main": "index.js"}`}
	standin.Must(t, fs.WalkDir(os.DirFS(faultyDir), "lib", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			p[file] = standin.Read(t, faultyDir, file)
		}
		return err
	}))
	return p
}

func (p pkg) read(name string) ([]byte, error) {
	if source, ok := p[name]; ok {
		return []byte(source), nil
	}
	return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
}

// prove puts the package on disk too, where Node looks for its package.json and its dependencies.
func (p pkg) prove() Verdict {
	dir, err := os.MkdirTemp("", "package")
	if err == nil {
		defer func() { _ = os.RemoveAll(dir) }()
		err = p.writeTo(dir)
	}
	if err != nil {
		panic(err)
	}
	return Prove(context.Background(), dir, p.read)
}

// dshPackage stands for the package of DSH's that Subscriptions uses. The real one is beside a real Subscriptions.
var dshPackage = pkg{
	"node_modules/@deepseek-ai/dsh-llm/package.json": `{"type": "module", "exports": "./index.js"}`,
	"node_modules/@deepseek-ai/dsh-llm/index.js":     "export class LlmError extends Error {}\nexport class LlmAdapter {}\nexport const ToolCallId = (id) => id",
}

func (p pkg) writeTo(dir string) (err error) {
	files := maps.Clone(p)
	if faultyDir == standin.Dir() {
		maps.Copy(files, dshPackage)
	} else {
		err = os.Symlink(filepath.Join(faultyDir, "..", "node_modules"), filepath.Join(dir, "node_modules"))
	}
	for file, source := range files {
		file = filepath.Join(dir, file)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(source), 0o644))
	}
	return err
}

// with is the package after an apply of the verdict.
func (p pkg) with(v Verdict) pkg {
	next := pkg{}
	for file, source := range p {
		next[file] = string(WithBlock([]byte(source), v.BlockFor(file)))
	}
	return next
}

func (p pkg) patched() pkg { return p.with(p.prove()) }

func (p pkg) set(file, source string) pkg {
	next := maps.Clone(p)
	next[file] = source
	return next
}

func (p pkg) remove(file string) pkg {
	next := maps.Clone(p)
	delete(next, file)
	return next
}

func (p pkg) prepend(file, code string) pkg { return p.set(file, code+"\n"+p[file]) }

func (p pkg) append(file, code string) pkg { return p.set(file, p[file]+"\n"+code+"\n") }

// replace changes every occurrence of a text. An edit that finds nothing to change is a fault of the test.
func (p pkg) replace(file, old, replacement string) pkg {
	if !strings.Contains(p[file], old) {
		panic(fmt.Sprintf("%s has no %q", file, old))
	}
	return p.set(file, strings.ReplaceAll(p[file], old, replacement))
}

// header returns the first line of an exported function.
func (p pkg) header(file, function string) string {
	return regexp.MustCompile(`(?m)^export [^(\n]* ` + function + `\(.*\{$`).FindString(p[file])
}

// atStartOf makes a function run code first.
func (p pkg) atStartOf(file, function, code string) pkg {
	header := cmp.Or(p.header(file, function), "export "+function)
	return p.replace(file, header, header+"\n"+code+";")
}

// privatize renames a function and stops exporting it.
func (p pkg) privatize(file, function, name string) pkg {
	header := cmp.Or(p.header(file, function), "export "+function)
	return p.replace(file, header, strings.Replace(strings.TrimPrefix(header, "export "), function, name, 1))
}

// node runs Node in a directory that has the package, and returns what it printed.
func (p pkg) node(t *testing.T, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	standin.Must(t, p.writeTo(dir))
	cmd := exec.Command("node", args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("node: %v\n%s", err, out)
	}
	return string(out)
}

// leftOutOf lists the unsupported fixes as "FIX: REASON".
func leftOutOf(v Verdict) (list []string) {
	for _, finding := range v.Findings {
		if finding.State == Unsupported {
			list = append(list, fmt.Sprintf("%s: %s", finding.ID, finding.Reason))
		}
	}
	return list
}

func whyLeftOut(v Verdict) (details string) {
	for _, finding := range v.Findings {
		if finding.State == Unsupported {
			details += "\n" + finding.Detail
		}
	}
	return details
}

func findingOf(t *testing.T, v Verdict, fix string) Finding {
	t.Helper()
	at := slices.IndexFunc(v.Findings, func(finding Finding) bool { return finding.ID == fix })
	if at < 0 {
		t.Fatalf("no finding for %q in %+v; failure %q", fix, v.Findings, v.Failure)
	}
	return v.Findings[at]
}

// mustConform patches the package, and checks that nothing is left out, that the result passes the
// conformance cases in Node, and that a second proof finds nothing to change.
func (p pkg) mustConform(t *testing.T) pkg {
	t.Helper()
	v := p.prove()
	if v.Problem != "" || v.Failure != "" || len(leftOutOf(v)) > 0 {
		t.Fatalf("problem %q, failure %q, %s", v.Problem, v.Failure, whyLeftOut(v))
	}
	patched := p.with(v)
	patched.node(t, filepath.Join(standin.Dir(), "..", "conformance", "check.mjs"), ".")
	patched.mustNeedNothing(t)
	return patched
}

func (p pkg) mustNeedNothing(t *testing.T) {
	t.Helper()
	v := p.prove()
	needsPatch := slices.ContainsFunc(v.Findings, func(finding Finding) bool { return finding.State == NeedsPatch })
	if needsPatch || v.Failure != "" || !maps.Equal(p.with(v), p) {
		t.Fatalf("the proof would change the package: failure %q, findings %+v", v.Failure, v.Findings)
	}
}
