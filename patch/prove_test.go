package patch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

var mainFiles = []string{wireFile, messagesFile, kimiFile}

func filesOf(v Verdict) (files []string) {
	for _, block := range v.Blocks {
		files = append(files, block.File)
	}
	return files
}

// fixedUpstream is a release whose authors fixed the builders and Kimi in their own way. Its other
// fixes are ours without the marks, which only behaviour can tell.
func fixedUpstream(t *testing.T) pkg {
	p := faulty(t)
	for file, source := range p.patched() {
		if file != messagesFile && file != kimiFile {
			p[file] = asUpstreams(source)
		}
	}
	return p.
		replace(messagesFile, "only(content, 'text', 'reasoning')", "only(content, only(content, 'text', 'tool-call').length ? 'text' : 'reasoning')").
		replace(kimiFile, "openaiMessages(options),", `options.messages.filter((m) => m.content.length).flatMap((m) =>
			openaiMessages({ messages: [m] }).map((sent) => m.role !== 'assistant' ? sent : { ...sent,
				reasoning_content: m.content.length > 1 && m.content[0].type === 'reasoning' ? m.content[0].text : '' })),`)
}

func TestEveryCombinationOfFixedFiles(t *testing.T) {
	original := faulty(t)
	fixOfFile := []string{chatStream, chatHistory, "kimi-reasoning"}
	for name, fixed := range map[string]pkg{"by upstream": fixedUpstream(t), "by us": original.patched()} {
		for mask := range 8 {
			t.Run(fmt.Sprintf("%s %03b", name, mask), func(t *testing.T) {
				p, want := maps.Clone(original), []State{NeedsPatch, NeedsPatch, NeedsPatch}
				for i, file := range mainFiles {
					if mask&(1<<i) != 0 {
						p[file], want[i] = fixed[file], AlreadyFixed
					}
				}
				if name == "by upstream" && want[0] == NeedsPatch {
					want[1] = NeedsPatch // The builder must give back the thoughts that our parser takes out.
				}
				v := p.prove()
				for i, fix := range fixOfFile {
					if got := findingOf(t, v, fix); got.State != want[i] {
						t.Errorf("want %s, got %+v", want[i], got)
					}
				}
				p.mustConform(t)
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
	} {
		t.Run(name, func(t *testing.T) {
			p := faulty(t)
			savedWithBlocks := p.patched()
			for _, file := range append([]string{"index.js"}, mainFiles...) {
				p[file], savedWithBlocks[file] = save(p[file]), save(savedWithBlocks[file])
			}
			if cut := p.mustConform(t).with(Verdict{}); !maps.Equal(cut, p) {
				t.Error("cutting the blocks does not give the files back")
			}
			if addsTextAtEnd := !strings.HasSuffix(save("\n"), "\n"); addsTextAtEnd {
				savedWithBlocks.mustConform(t)
			} else {
				savedWithBlocks.mustNeedNothing(t)
			}
		})
	}
}

// rivalEdit does to the builders and Kimi what dsh-kimi-channel-guard does: a lone reasoning block
// is dropped, and the field is sent on request, and only when there is reasoning.
func rivalEdit(p pkg) pkg {
	return p.
		replace(messagesFile, "export function openaiMessages(options) {", `export function openaiMessages(options, { includeReasoning } = {}) {
			return options.messages.flatMap((m) => {
				const thought = only(m.content, 'reasoning')[0]?.text
				const content = blocksOf(m.content).filter((block) => block.type !== 'reasoning')
				return joined({ messages: [{ ...m, content }] }).map((sent) => includeReasoning && thought ? { ...sent, reasoning_content: thought } : sent)
			})
		}
		function joined(options) {`).
		replace(kimiFile, "openaiMessages(options),", "openaiMessages(options, { includeReasoning: true }),")
}

func TestBothOrdersWithTheRival(t *testing.T) {
	p := faulty(t)
	rivalFirst, rivalLast := rivalEdit(p).mustConform(t), rivalEdit(p.patched()).mustConform(t)
	if !maps.Equal(rivalFirst, rivalLast) {
		t.Error("the result depends on who patched first")
	}
	if !maps.Equal(rivalLast.with(Verdict{}), rivalEdit(p)) {
		t.Error("cutting our blocks does not leave the rival's edit")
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
				replace(messagesFile, "const turns = (options)", "const turns = (options, how)").
				replace(messagesFile, "openaiMessages(options)", "openaiMessages(options, how)").
				replace(messagesFile, "concat(turns(options)", "concat(turns(options, how)").
				replace(messagesFile, "  role,\n  text:", "  role,\n  thought: "+c.when+" ? only(content, 'reasoning')[0]?.text : undefined,\n  text:").
				replace(messagesFile, "({ role, text, images,", "({ role, thought, text, images,").
				replace(messagesFile, "return { role, content: text }", "return { role, content: text, "+c.field+": thought }")
			got := p.mustConform(t).node(t, "--input-type=module", "-e", `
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
		replace(messagesFile, "  role,\n  text:", "  role,\n  signed: only(content, 'reasoning').filter((block) => block.signature),\n  text:").
		replace(messagesFile, "map(({ role, text, calls, results }) => {\n    const content = [", `map(({ role, signed, text, calls, results }) => {
			const content = [...signed.map(({ text, signature }) => ({ type: 'thinking', thinking: text, signature })),`).
		prove()
	if got := leftOutOf(v); !slices.Equal(got, []string{"claude-history: probe-failed"}) || !strings.HasSuffix(findingOf(t, v, claudeHistory).Detail, "the field is lost") {
		t.Errorf("%+v", v.Findings)
	}
}

func TestAParserWithStateOfItsOwnIsProven(t *testing.T) {
	faulty(t).replace(wireFile, "id: `call_${index}`", "id: `call_${++serial}_${Date.now()}_${Math.random()}`").append(wireFile, "let serial = 0").mustConform(t)
}

func TestBlankTextBesideACallIsNotSentToKimi(t *testing.T) {
	faulty(t).replace(messagesFile, "text || null", "text").mustConform(t)
}

func TestAFixThatCannotBeProvenCostsOnlyItselfAndSaysWhy(t *testing.T) {
	p := faulty(t)
	for name, c := range map[string]struct {
		pkg    pkg
		fix    string
		reason Reason
		detail string
	}{
		"waits at load":    {p.prepend(kimiFile, "await new Promise(() => {})"), "kimi-reasoning", CannotRun, "lib/vendors/kimi.js: loading: "},
		"throws at load":   {p.prepend(kimiFile, "throw new Error('boom')"), "kimi-reasoning", CannotRun, "boom"},
		"a syntax error":   {p.prepend(kimiFile, "}"), "kimi-reasoning", CannotRun, "lib/vendors/kimi.js line 1"},
		"never settles":    {p.atStartOf(wireFile, parser, "await new Promise(() => {})"), chatStream, ProbeFailed, "never settles"},
		"endless timers":   {p.atStartOf(wireFile, parser, "for (;;) await new Promise((go) => setTimeout(go, 1))"), chatStream, ProbeFailed, "never settles"},
		"deep recursion":   {p.atStartOf(messagesFile, "googleContents", "const f = () => f() + 1; f()"), geminiHistory, ProbeFailed, `googleContents, probe "reasoning stays out of answers"`},
		"loses text":       {p.replace(wireFile, "text: content }", "text: '' }"), chatStream, ProbeFailed, `lib/wire.js: openaiChatStream, probe "`},
		"unknown global":   {p.atStartOf(wireFile, parser, "Deno.exit()"), chatStream, ProbeFailed, "ReferenceError: Deno is not defined"},
		"wrapping shows":   {p.atStartOf(wireFile, parser, "yield { type: 'usage', usage: openaiChatStream.name }"), chatStream, ProbeFailed, "as before"},
		"changes requests": {p.atStartOf(messagesFile, "googleContents", "options.messages[0].seen = true"), geminiHistory, ProbeFailed, "it threw TypeError"},
		"exports a global": {p.append(kimiFile, "export function Symbol() {}"), "kimi-reasoning", CannotRun, "TypeError"},
		"hides a global":   {p.append(kimiFile, "const Symbol = null"), "kimi-reasoning", CannotRun, "TypeError"},
	} {
		t.Run(name, func(t *testing.T) {
			v := c.pkg.prove()
			if got := findingOf(t, v, c.fix); got.Reason != c.reason || !strings.Contains(got.Detail, c.detail) {
				t.Errorf("got %+v, want %s with %q", got, c.reason, c.detail)
			}
			for _, other := range []string{chatHistory, claudeHistory, claudeStream, geminiStream} {
				if got := findingOf(t, v, other); got.State != NeedsPatch || v.Problem != "" {
					t.Errorf("problem %q; %+v", v.Problem, got)
				}
			}
		})
	}
}

func TestAPackageThatGetsNoBlockIsUnsupported(t *testing.T) {
	p := faulty(t)
	for name, c := range map[string]struct {
		pkg     pkg
		problem string
	}{
		"a syntax error":   {p.prepend(wireFile, "}"), "lib/wire.js line 1"},
		"a missing import": {p.replace(wireFile, "./sse.js", "./gone.js"), "lib/gone.js"},
		"a missing file":   {p.remove(messagesFile), "lib/messages.js"},
		"main is a bundle": {withCopyAsMain(p), "the package's entry does not lead to this file"},
		"another package":  {pkg{"package.json": p["package.json"], "index.js": ""}, "lib/messages.js is missing, and no other file exports openaiMessages"},
	} {
		t.Run(name, func(t *testing.T) {
			if v := c.pkg.prove(); !strings.Contains(v.Problem, c.problem) || len(v.Blocks) > 0 || v.KimiGetsReasoning {
				t.Errorf("problem %q, want %q; blocks for %q", v.Problem, c.problem, filesOf(v))
			}
		})
	}
}

func TestAnEndlessLoopCostsOnlyItsFix(t *testing.T) {
	t.Parallel()
	loops := func(p pkg) pkg { return p.atStartOf(wireFile, "anthropicStream", "for (;;);") }
	v := loops(faulty(t)).prove()
	if !slices.Equal(leftOutOf(v), []string{"claude-stream: timed-out"}) || !v.Unsettled || findingOf(t, v, chatStream).State != NeedsPatch {
		t.Errorf("unsettled %v, failure %q, findings %+v", v.Unsettled, v.Failure, v.Findings)
	}
	// The cause may be a busy machine, which is no reason to take a wrapper away.
	if v := loops(faulty(t).patched()).prove(); !strings.Contains(v.Failure, "anthropicStream") {
		t.Errorf("failure %q, findings %+v", v.Failure, v.Findings)
	}
}

func TestAReleaseWithoutTheLaterFilesHasNoFindingsForThem(t *testing.T) {
	p := faulty(t)
	early := pkg{"package.json": p["package.json"]}
	for _, file := range append([]string{sseFile, "lib/http.js"}, mainFiles...) {
		early[file] = p[file]
	}
	if files := filesOf(early.prove()); !slices.Equal(files, []string{messagesFile, wireFile, kimiFile}) {
		t.Errorf("blocks for %q", files)
	}
	early.mustConform(t)
}

func TestTheBuilderServesKimiWhenUpstreamFixedOnlyTheLeak(t *testing.T) {
	p := faulty(t).set(messagesFile, fixedUpstream(t)[messagesFile])
	p = asConstant(p, kimiFile, "streamOnce")
	if wrong := p.patched().judge(t); slices.ContainsFunc(wrong, func(name string) bool { return strings.HasPrefix(name, "kimi") }) {
		t.Errorf("wrong: %q", wrong)
	}
}

func TestBlocksLoadLiveUnlessAFunctionWasCopiedAtLoad(t *testing.T) {
	if !faulty(t).prove().LoadsLive {
		t.Error("the plain package does not load live")
	}
	if withParserTable(faulty(t), "lib/table.js").prove().LoadsLive {
		t.Error("a table of parsers keeps the unwrapped function until a restart")
	}
}

func TestBlocksThatAreOnDisk(t *testing.T) {
	patched := faulty(t).patched()
	found := findSpans([]byte(patched[wireFile]))[0]
	header, block := beginMark+found.version+" "+found.id, patched[wireFile][found.start:found.end]
	newer := patched.replace(wireFile, header, beginMark+"99.0.0 0123")
	const call, brokenCall = "loadBlock($moduleUrl", "void ($moduleUrl"

	for name, p := range map[string]pkg{
		"the same code from an older guard": patched.replace(wireFile, header, beginMark+"0.0.1 "+found.id),
		"a changed comment":                 patched.replace(wireFile, "// To take this block out", "// Remove it"),
		"other code from a newer guard":     newer,
	} {
		t.Run("keeps "+name, p.mustNeedNothing)
	}
	for name, p := range map[string]pkg{
		"other code from an older guard":  patched.replace(wireFile, header, beginMark+"0.0.1 0123"),
		"a broken block":                  patched.replace(wireFile, call, brokenCall),
		"a broken block of a newer guard": newer.replace(wireFile, call, brokenCall),
		"a newer block that cannot parse": newer.replace(wireFile, call, "}"),
		"a newer block that throws":       newer.replace(wireFile, call, "null.a($moduleUrl"),
		"a block that does not parse":     patched.replace(wireFile, call, "}"),
		"another choice of wrapper":       patched.replace(messagesFile, `isolateHistory(original, "joins"`, `isolateHistory(original, "apart"`),
		"two blocks":                      patched.set(wireFile, patched[wireFile]+block),
	} {
		t.Run("replaces "+name, func(t *testing.T) {
			if !maps.Equal(p.patched(), patched) {
				t.Error("the result is not the package with one fresh block a file")
			}
		})
	}
}

func TestABlocksIDCoversTheChoiceOfWrapper(t *testing.T) {
	plain, keptApart := faulty(t).prove(), faulty(t).set(messagesFile, fixedUpstream(t)[messagesFile]).prove()
	if plain.Blocks[0].File != messagesFile || plain.Blocks[0].ID == keptApart.Blocks[0].ID || plain.Blocks[1].ID != keptApart.Blocks[1].ID {
		t.Errorf("only the ID for %s should differ", messagesFile)
	}
}

func TestEachBlockLoadsAloneAndCanBeTakenOut(t *testing.T) {
	p := faulty(t)
	for _, block := range p.prove().Blocks {
		got := p.with(Verdict{Blocks: []Block{block}}).node(t, "--input-type=module", "-e", fmt.Sprintf(`
			const module = await import('./%s')
			const loaded = globalThis[Symbol.for('dsh-channel-guard.loaded-blocks.v1')]
			const [{ id, remove }] = loaded
			remove()
			console.log(id, loaded.size, module.%s.name)`, block.File, block.Wraps[0].Export))
		if want := fmt.Sprintln(block.ID, 0, block.Wraps[0].Export); got != want {
			t.Errorf("%s: got %q, want %q", block.File, got, want)
		}
	}
}

func TestAnEndedContextIsAFailureOfTheProof(t *testing.T) {
	ctx, cancel := context.WithCancelCause(context.Background())
	release := make(chan struct{})
	defer close(release)
	v := Prove(ctx, t.TempDir(), func(string) ([]byte, error) {
		cancel(errors.New("out of time"))
		<-release
		return nil, os.ErrClosed
	})
	if v.Failure != "out of time" || v.Problem != "" {
		t.Errorf("failure %q, problem %q", v.Failure, v.Problem)
	}
}

func BenchmarkProve(b *testing.B) {
	p := faulty(b)
	for b.Loop() {
		Prove(context.Background(), faultyDir, p.read)
	}
}
