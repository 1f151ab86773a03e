package patch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
)

// A pkg is a package's files in memory.
type pkg map[string]string

func faulty(t testing.TB) pkg {
	p := pkg{}
	for _, file := range append([]string{"package.json", "lib/sse.js"}, Files...) {
		p[file] = standin.Read(t, standin.Dir(), file)
	}
	return p
}

func (p pkg) read(name string) ([]byte, error) {
	if source, ok := p[name]; ok {
		return []byte(source), nil
	}
	return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
}

func (p pkg) prove() Verdict { return Prove(context.Background(), p.read) }

func (p pkg) with(v Verdict) pkg {
	next := maps.Clone(p)
	for file, source := range v.Patched {
		next[file] = string(source)
	}
	return next
}

func (p pkg) replace(t *testing.T, file, old, replacement string) pkg {
	t.Helper()
	if !strings.Contains(p[file], old) {
		t.Fatalf("%s has no %q", file, old)
	}
	next := maps.Clone(p)
	next[file] = strings.Replace(p[file], old, replacement, 1)
	return next
}

// node runs a script in Node with the package's directory as its argument.
func (p pkg) node(t *testing.T, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	for file, source := range p {
		standin.Write(t, source, dir, file)
	}
	cmd := exec.Command("node", append(args, dir)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("node: %v\n%s", err, out)
	}
	return string(out)
}

// expect checks the states, then that the patched package conforms in Node and needs nothing more.
func (p pkg) expect(t *testing.T, wire, messages, kimi State) pkg {
	t.Helper()
	v := p.prove()
	if want := map[string]State{wireFile: wire, messagesFile: messages, kimiFile: kimi}; v.Problem != "" || !maps.Equal(v.States, want) {
		t.Fatalf("states %v, want %v; problem %q", v.States, want, v.Problem)
	}
	patched := p.with(v)
	patched.node(t, filepath.Join(standin.Dir(), "..", "conformance", "check.mjs"))
	if again := patched.prove(); again.Problem != "" || len(again.Patched) > 0 {
		t.Fatalf("a second proof gives %v %q", again.States, again.Problem)
	}
	return patched
}

// fixedUpstream is a release whose authors fixed the builders and Kimi in their own way, with no
// includeReasoning. Its parsers are ours without the marks, which only behaviour can tell.
func fixedUpstream(t *testing.T) pkg {
	p := faulty(t)
	p[wireFile] = strings.ReplaceAll(p.with(p.prove())[wireFile], "dsh-channel-guard", "upstream")
	return p.
		replace(t, messagesFile, "only(content, 'text', 'reasoning')", "only(content, only(content, 'text', 'tool-call').length ? 'text' : 'reasoning')").
		replace(t, kimiFile, "openaiMessages(options),", `options.messages.filter((m) => m.content.length).flatMap((m) =>
			openaiMessages({ messages: [m] }).map((sent) => m.role !== 'assistant' ? sent : { ...sent,
				reasoning_content: m.content.length > 1 && m.content[0].type === 'reasoning' ? m.content[0].text : '' })),`)
}

func TestEveryCombinationOfFixedFiles(t *testing.T) {
	original := faulty(t)
	for name, fixed := range map[string]pkg{"by upstream": fixedUpstream(t), "by us": original.with(original.prove())} {
		for mask := range 8 {
			t.Run(fmt.Sprintf("%s %03b", name, mask), func(t *testing.T) {
				p, want := maps.Clone(original), []State{NeedsPatch, NeedsPatch, NeedsPatch}
				for i, file := range Files {
					if mask&(1<<i) != 0 {
						p[file], want[i] = fixed[file], AlreadyFixed
					}
				}
				p.expect(t, want[0], want[1], want[2])
			})
		}
	}
}

func TestHowTheSourceIsSavedDoesNotMatter(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"CRLF":                    func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":                     func(s string) string { return "\uFEFF" + s },
		"not UTF-8":               func(s string) string { return "// caf\xe9 \xff\n" + s },
		"a comment with no break": func(s string) string { return s + "// end" },
		"a last bare expression":  func(s string) string { return s + "await 0\nString" },
		"minified": func(s string) string {
			return string(api.Transform(s, api.TransformOptions{MinifyWhitespace: true, MinifySyntax: true}).Code)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := faulty(t)
			saved := p.with(p.prove())
			for _, file := range Files {
				p[file], saved[file] = save(p[file]), save(saved[file])
			}
			patched := p.expect(t, NeedsPatch, NeedsPatch, NeedsPatch)
			for _, file := range Files {
				if got := string(Cut([]byte(patched[file]))); got != p[file] {
					t.Errorf("cutting the block does not give %s back", file)
				}
			}
			if v := saved.prove(); v.Problem != "" || len(v.Patched) > 0 {
				t.Errorf("a patched package saved this way gives %v %q", v.States, v.Problem)
			}
		})
	}
}

// rivalEdit does to the builders and Kimi what dsh-kimi-channel-guard does: a lone reasoning block
// is dropped, and the field is sent on request, and only when there is reasoning.
func rivalEdit(t *testing.T, p pkg) pkg {
	return p.
		replace(t, messagesFile, "export function openaiMessages(options) {", `export function openaiMessages(options, { includeReasoning } = {}) {
			return options.messages.flatMap((m) => {
				const thought = only(m.content, 'reasoning')[0]?.text
				const content = blocksOf(m.content).filter((block) => block.type !== 'reasoning')
				return joined({ messages: [{ ...m, content }] }).map((sent) => includeReasoning && thought ? { ...sent, reasoning_content: thought } : sent)
			})
		}
		function joined(options) {`).
		replace(t, kimiFile, "openaiMessages(options),", "openaiMessages(options, { includeReasoning: true }),")
}

func TestBothOrdersWithTheRival(t *testing.T) {
	p := faulty(t)
	rivalEdit(t, p).expect(t, NeedsPatch, NeedsPatch, AlreadyFixed)
	both := rivalEdit(t, p.with(p.prove())).expect(t, AlreadyFixed, AlreadyFixed, AlreadyFixed)
	if string(Cut([]byte(both[messagesFile]))) != rivalEdit(t, p)[messagesFile] {
		t.Error("cutting our block does not leave the rival's edit")
	}
}

func TestUpstreamsOwnReasoningFieldSurvives(t *testing.T) {
	for name, c := range map[string]struct{ when, field string }{
		"for a model":               {"/glm/.test(options.model)", "reasoning"},
		"when it is signed":         {"content[0]?.signature", "reasoning"},
		"for a model we never name": {"/glm-5/.test(options.model)", "reasoning_details"},
		"for a flag on the request": {"options.keepThoughts", "reasoning_content"},
		"for a second argument":     {"how?.keepThoughts", "reasoning_text"},
	} {
		t.Run(name, func(t *testing.T) {
			p := faulty(t).
				replace(t, messagesFile, "const turns = (options)", "const turns = (options, how)").
				replace(t, messagesFile, "openaiMessages(options)", "openaiMessages(options, how)").
				replace(t, messagesFile, "concat(turns(options)", "concat(turns(options, how)").
				replace(t, messagesFile, "  role,\n  text:", "  role,\n  thought: "+c.when+" ? only(content, 'reasoning')[0]?.text : undefined,\n  text:").
				replace(t, messagesFile, "({ role, text, images,", "({ role, thought, text, images,").
				replace(t, messagesFile, "return { role, content: text }", "return { role, content: text, "+c.field+": thought }")
			got := p.expect(t, NeedsPatch, NeedsPatch, NeedsPatch).node(t, "--input-type=module", "-e", `
				import { openaiMessages } from './lib/messages.js'
				const content = [{ type: 'reasoning', text: 'why', signature: 's' }, { type: 'text', text: 'so' }]
				const flag = { keepThoughts: true }
				console.log(JSON.stringify(openaiMessages({ model: 'glm-5', ...flag, messages: [{ role: 'assistant', content }] }, flag)))`)
			if want := `[{"role":"assistant","content":"so","` + c.field + `":"why"}]`; strings.TrimSpace(got) != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestAFixThatWouldLoseSignedThinkingIsLeftOut(t *testing.T) {
	v := faulty(t).
		replace(t, messagesFile, "  role,\n  text:", "  role,\n  signed: only(content, 'reasoning').filter((block) => block.signature),\n  text:").
		replace(t, messagesFile, "map(({ role, text, calls, results }) => {\n    const content = [", `map(({ role, signed, text, calls, results }) => {
			const content = [...signed.map(({ text, signature }) => ({ type: 'thinking', thinking: text, signature })),`).
		prove()
	for _, finding := range v.Findings {
		if leftOut := finding.Fix == "Claude history"; leftOut != (finding.State == Unsupported) || leftOut != strings.HasSuffix(finding.Detail, "the field is lost") {
			t.Errorf("%+v", finding)
		}
	}
}

func TestModulesOutsideThePackageMayBeUsedWhileLoading(t *testing.T) {
	p := faulty(t)
	p[wireFile] = "import log, { Base, make } from 'elsewhere'\nimport '../../x.js'\nexport class E extends Base {}\nlog(make().a.b, `${make()}`, import.meta.url, new E())\n" + p[wireFile]
	if v := p.prove(); v.Problem != "" || v.States[wireFile] != NeedsPatch {
		t.Errorf("got %v %q", v.States, v.Problem)
	}
}

func TestAParserWithStateOfItsOwnIsProven(t *testing.T) {
	p := faulty(t).replace(t, wireFile, "id: `call_${index}`", "id: `call_${++serial}_${Date.now()}_${Math.random()}`")
	p[wireFile] += "let serial = 0\n"
	p.expect(t, NeedsPatch, NeedsPatch, NeedsPatch)
}

func TestOrdinaryGlobalsAreThere(t *testing.T) {
	p := faulty(t).
		replace(t, "lib/sse.js", "stream.getReader()", "stream.pipeThrough(new TextDecoderStream()).getReader()").
		replace(t, "lib/sse.js", "  let rest = ''", "let rest = Buffer.from('').toString(); clearInterval(setInterval(performance.now, Buffer.byteLength('é')))").
		replace(t, kimiFile, "`${config.apiBase}/chat/completions`", "new URL(`/${randomUUID()}?${new URLSearchParams({ a: crypto.randomUUID() })}`, import.meta.url)").
		replace(t, kimiFile, "    signal,\n", "signal: AbortSignal.any([signal ?? new AbortController().signal, AbortSignal.timeout(9999)]),").
		replace(t, kimiFile, "export async", "import { randomUUID } from 'node:crypto'\nglobalThis.unused = /[\\p{L}--[a-z]]/v\nexport async")
	p.expect(t, NeedsPatch, NeedsPatch, NeedsPatch)
}

func TestBlankTextBesideACallIsNotSentToKimi(t *testing.T) {
	faulty(t).replace(t, messagesFile, "text || null", "text").expect(t, NeedsPatch, NeedsPatch, NeedsPatch)
}

func TestWhatCannotBeProvenIsUnsupported(t *testing.T) {
	const parser, builder = "export async function* openaiChatStream(body) {", "export function openaiMessages(options) {"
	for name, c := range map[string]struct{ file, old, replacement, problem string }{
		"syntax error":     {wireFile, parser, parser + "{", "lib/wire.js line "},
		"throws at load":   {"lib/sse.js", "export function jsonSse", "throw new Error('boom')\nexport function jsonSse", "lib/sse.js: loading: it threw Error: boom"},
		"waits at load":    {kimiFile, "export async", "await new Promise(() => {})\nexport async", "lib/vendors/kimi.js: loading: it waits for a promise"},
		"missing import":   {wireFile, "./sse.js", "./gone.js", "lib/gone.js: file does not exist"},
		"renamed":          {wireFile, "function* openaiChatStream(", "function* other(", `No matching export in "package:lib/wire.js"`},
		"a constant":       {wireFile, parser, "export const openaiChatStream = async function* (body) {", "lib/wire.js: openaiChatStream cannot be wrapped"},
		"never settles":    {wireFile, parser, parser + "await new Promise(() => {})", `lib/wire.js: openaiChatStream, probe "a cut while reasoning": it waits for a promise that never settles`},
		"endless timers":   {wireFile, parser, parser + "for (;;) await new Promise((go) => setTimeout(go, 1))", "never settles"},
		"deep recursion":   {messagesFile, builder, builder + "const f = () => f() + 1; f();", `lib/messages.js: openaiMessages, probe "reasoning stays out of answers": recursion went past`},
		"loses text":       {wireFile, "text: content }", "text: '' }", `lib/wire.js: openaiChatStream, probe "reasoning and answer`},
		"reads the disk":   {messagesFile, builder, "import { readFileSync } from 'node:fs'\n" + builder + "readFileSync('x');", "it needs a module outside the package"},
		"unknown global":   {wireFile, parser, parser + "Deno.exit();", "ReferenceError: Deno is not defined"},
		"wrapping shows":   {wireFile, parser, parser + "yield { type: 'usage', usage: openaiChatStream.name };", "usage and finish reason are as before"},
		"changes requests": {messagesFile, builder, builder + "options.messages[0].seen = true;", "it threw TypeError"},
	} {
		t.Run(name, func(t *testing.T) {
			v := faulty(t).replace(t, c.file, c.old, c.replacement).prove()
			if !strings.Contains(v.Problem, c.problem) || len(v.Patched) > 0 || (c.file != "lib/sse.js" && v.States[c.file] != Unsupported) {
				t.Errorf("problem %q, want %q; states %v; %d files to write", v.Problem, c.problem, v.States, len(v.Patched))
			}
		})
	}
}

func TestAnotherVendorsFixIsLeftOutAlone(t *testing.T) {
	p := faulty(t).
		replace(t, wireFile, "export async function* googleStream(", "export const googleStream = async function* (").
		replace(t, messagesFile, "export function codexResponsesBody", "function codexResponsesBody")
	v := p.prove()
	for _, finding := range v.Findings {
		leftOut := finding.Fix == "Gemini stream" || finding.Fix == "Codex history"
		if leftOut != (finding.State == Unsupported) || !strings.HasPrefix(finding.Detail, finding.File) {
			t.Errorf("%+v", finding)
		}
	}
	if again := p.with(v).prove(); v.Problem != "" || len(v.Patched) != 3 || again.Problem != "" || len(again.Patched) != 0 {
		t.Errorf("first %v %q, then %v %q", v.States, v.Problem, again.States, again.Problem)
	}
}

func TestEachBlockLoadsAlone(t *testing.T) {
	p := faulty(t)
	for file, source := range p.prove().Patched {
		alone := maps.Clone(p)
		alone[file] = string(source)
		if got := alone.node(t, "-e", "import('./lib/vendors/kimi.js').then((m) => console.log(typeof m.streamOnce))"); got != "function\n" {
			t.Errorf("with only %s patched: %s", file, got)
		}
	}
}

func TestAnEndedContextGivesItsCause(t *testing.T) {
	ctx, cancel := context.WithCancelCause(context.Background())
	release := make(chan struct{})
	defer close(release)
	v := Prove(ctx, func(string) ([]byte, error) {
		cancel(errors.New("out of time"))
		<-release
		return nil, os.ErrClosed
	})
	if !strings.HasSuffix(v.Problem, "out of time") {
		t.Errorf("problem %q", v.Problem)
	}
}

func BenchmarkProve(b *testing.B) {
	p := faulty(b)
	for b.Loop() {
		p.prove()
	}
}
