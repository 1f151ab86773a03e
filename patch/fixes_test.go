package patch

import (
	"slices"
	"strings"
	"testing"
)

func isWrapped(v Verdict, fix string) bool {
	return slices.ContainsFunc(v.Blocks, func(block Block) bool {
		return slices.ContainsFunc(block.Wraps, func(wrap Wrap) bool { return wrap.ID == fix })
	})
}

// expectStandingAside checks that nothing is left out, and that exactly the given fixes have no wrapper.
func expectStandingAside(t *testing.T, v Verdict, want ...string) {
	t.Helper()
	var got []string
	for _, finding := range v.Findings {
		if !isWrapped(v, finding.ID) {
			got = append(got, finding.ID)
		}
	}
	if !slices.Equal(got, want) || len(leftOutOf(v)) > 0 {
		t.Errorf("%q have no wrapper, want %q; failure %q%s", got, want, v.Failure, whyLeftOut(v))
	}
}

func TestEachFixAroundTheParsersStandsAsideByItself(t *testing.T) {
	p := faulty(t)
	t.Run("the runaway guard and Claude's ids", func(t *testing.T) {
		v := p.
			replace("lib/runaway-guard.js", "const COPIES = 6", "const COPIES = 200").
			replace("lib/runaway-guard.js", "kind: 'stop', message: 'runaway_loop_detected'", "kind: 'error', failure: { code: 'LOOP', message: 'loop' }").
			replace(messagesFile, "  const messages = turns(options).map(", "  let serial = 0\n  const messages = turns(options).map(").
			replace(messagesFile, "type: 'tool_use', id,", "type: 'tool_use', id: `call${++serial}`,").
			replace(messagesFile, "tool_use_id: id,", "tool_use_id: `call${serial}`,").
			prove()
		expectStandingAside(t, v, "claude-call-ids", "glm-reasoning", "runaway-guard")
	})
	t.Run("Stop", func(t *testing.T) {
		v := p.
			replace(rotationFile, "      if (delivered) {", "      if (options.signal?.aborted) throw error\n      if (delivered) {").
			prove()
		expectStandingAside(t, v, "glm-reasoning", "stop")
	})
}

// asUpstreams makes the blocks in a file the package's own code, by taking away all that they are known by.
var asUpstreams = strings.NewReplacer("// dsh-channel-guard", "// upstream", hint, "//", currentShape.opening, "; "+currentShape.opening[1:]).Replace

func TestASoundRotationAndTheSentinelAreWrappedOnlyWhileAnotherWrapperNeedsThem(t *testing.T) {
	p := faulty(t).replace(rotationFile, "if (chunk.text) delivered = true", "delivered = true")
	expectStandingAside(t, p.prove(), "glm-reasoning")
	patched := p.patched()
	p = p.set(wireFile, asUpstreams(patched[wireFile]))
	expectStandingAside(t, p.prove(), chatStream, claudeStream, geminiStream, "glm-reasoning", "sentinel")
	p = p.set("lib/runaway-guard.js", asUpstreams(patched["lib/runaway-guard.js"]))
	expectStandingAside(t, p.prove(), chatStream, claudeStream, geminiStream, "glm-reasoning", runawayGuard, "sentinel", retries)
}

func TestABuilderThatNeedsNoBlockStillGivesBackWhatOurParserTookOut(t *testing.T) {
	p := faulty(t).replace(messagesFile, "only(content, 'text', 'reasoning')", "only(content, only(content, 'text', 'tool-call').length ? 'text' : 'reasoning')")
	v := p.prove()
	expectStandingAside(t, v, codexHistory, glmReasoning)

	got := p.with(v).node(t, "--input-type=module", "-e", `
		import { openaiMessages } from './lib/messages.js'
		import { openaiChatStream } from './lib/wire.js'
		const chunks = await Array.fromAsync(openaiChatStream('data: {"choices":[{"delta":{"content":"<think>why</think>so"},"finish_reason":"stop"}]}\n\n'))
		const content = [{ type: 'reasoning', text: 'why' }, { type: 'text', text: 'so' }]
		console.log(openaiMessages({ messages: [{ role: 'assistant', content, source: { replayState: chunks.at(-1).replayState } }] })[0].content)`)
	if got != "<think>why</think>so\n" {
		t.Errorf("the vendor was sent %q", got)
	}
}

func TestAModuleThatReadsItsOwnVersionNeedsNoNodeUnlessAProbeUsesIt(t *testing.T) {
	withoutNode(t)
	p := faulty(t).prepend(rotationFile, `import { readFileSync } from 'node:fs'
		const release = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8')).version || 'unknown'`)
	v := p.prove()
	expectStandingAside(t, v, glmReasoning)
	if v.Precedent == nil || v.Precedent.For(p.replace("package.json", "1.0.0", "2.0.0").read).Failure != "" {
		t.Error("the next release is proven anew")
	}
	if p.replace(rotationFile, "  let delivered = false", "  let delivered = release >= '2'").prove().Precedent != nil {
		t.Error("a verdict that depends on the version is a precedent")
	}
}

func TestWithNoSecondTryNothingThatCouldBeRefusedIsSent(t *testing.T) {
	p := faulty(t).replace(rotationFile, "export async function* streamWithRotation(", "export const streamWithRotation = async function* (")
	got := p.patched().node(t, "--input-type=module", "-e", `
		import { openaiMessages } from './lib/messages.js'
		import { openaiChatStream } from './lib/wire.js'
		for (const thought of [{ reasoning_content: 'why' }, { reasoning: 'why' }, { reasoning_text: 'why', reasoning_opaque: 's' }]) {
			const event = { choices: [{ delta: { ...thought, content: 'so' }, finish_reason: 'stop' }] }
			const { replayState } = (await Array.fromAsync(openaiChatStream('data: ' + JSON.stringify(event) + '\n\n'))).at(-1)
			const content = [{ type: 'reasoning', text: 'why' }, { type: 'text', text: 'so' }]
			console.log(Object.keys(openaiMessages({ messages: [{ role: 'assistant', content, source: { replayState } }] })[0]).join())
		}`)
	if got != "role,content,reasoning_content\nrole,content\nrole,content\n" {
		t.Errorf("the replies had the keys %q", got)
	}
}

// Subscriptions keeps a file for each account that is in use, and DSH's single-file build has no Node to test that in.
func TestARotationThatLeasesAccountsNeedsNoNode(t *testing.T) {
	withoutNode(t)
	v := faulty(t).
		prepend(rotationFile, "import { mkdirSync } from 'node:fs'").
		replace(rotationFile, "  let delivered = false", "  if (options.leaseEnabled !== false) mkdirSync('leases')\n  let delivered = false").
		prove()
	expectStandingAside(t, v, glmReasoning)
}

func TestWordsInTheSourceChooseNoWrapper(t *testing.T) {
	const words = "// TODO reasoning_content\nconst unused = ['reasoning_content', 'reasoning_details', 'includeReasoning']"
	counting := faulty(t).atStartOf(messagesFile, "openaiMessages", "globalThis.builds = (globalThis.builds ?? 0) + 1")
	wordy := counting.append(messagesFile, words).append(kimiFile, words)
	v := wordy.prove()
	if !slices.EqualFunc(counting.prove().Blocks, v.Blocks, func(a, b Block) bool { return a.ID == b.ID }) {
		t.Error("the blocks differ")
	}
	got := wordy.with(v).node(t, "--input-type=module", "-e", `
		import { openaiMessages } from './lib/messages.js'
		const content = [{ type: 'reasoning', text: 'why' }, { type: 'text', text: 'so' }]
		console.log(openaiMessages({ messages: Array(20).fill({ role: 'assistant', content }) }).map((sent) => sent.content).join(''), builds)`)
	if want := strings.Repeat("so", 20) + " 1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACallIsNotDoubledWhenTheRotationCannotBeWrapped(t *testing.T) {
	p := faulty(t).replace(rotationFile, "export async function* streamWithRotation(", "export const streamWithRotation = async function* (")
	v := p.prove()
	if want := []string{"retries: constant", "stop: constant"}; !slices.Equal(leftOutOf(v), want) {
		t.Fatalf("left out %q, want %q", leftOutOf(v), want)
	}

	got := p.with(v).node(t, "--input-type=module", "-e", `
		import { streamWithRotation } from './lib/stream-rotate.js'
		import { openaiChatStream } from './lib/wire.js'
		let attempts = 0
		async function* brokenCall() {
			attempts++
			for (const piece of '{ }') yield 'data: ' + JSON.stringify({ choices: [{ delta: { tool_calls: [{ index: 0, function: { name: 'run', arguments: piece } }] } }] }) + '\n\n'
			throw Object.assign(new Error('reset'), { code: 'ECONNRESET' })
		}
		for await (const { reason } of streamWithRotation({ accounts: [{ hasToken: true }], streamOnce: () => openaiChatStream(brokenCall()) })) {
			if (reason) console.log(attempts, reason.failure.code)
		}`)
	if got != "1 TRANSPORT\n" {
		t.Errorf("attempts and ending: %q", got)
	}
}
