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

func TestASoundRotationAndTheSentinelAreWrappedOnlyWithAParser(t *testing.T) {
	p := faulty(t).replace(rotationFile, "if (chunk.text) delivered = true", "delivered = true")
	expectStandingAside(t, p.prove(), "glm-reasoning")
	fixedParsers := strings.ReplaceAll(p.patched()[wireFile], "// dsh-channel-guard", "// upstream")
	expectStandingAside(t, p.set(wireFile, fixedParsers).prove(), chatStream, claudeStream, geminiStream, "glm-reasoning", "sentinel", retries)
}

func TestVendorsGetTheirReasoningFromABuilderThatNeedsNoBlock(t *testing.T) {
	p := faulty(t).replace(messagesFile, "only(content, 'text', 'reasoning')", "only(content, only(content, 'text', 'tool-call').length ? 'text' : 'reasoning')")
	v := p.prove()
	expectStandingAside(t, v, chatHistory, claudeHistory, geminiHistory, codexHistory)

	got := p.with(v).node(t, "--input-type=module", "-e", `
		import * as glm from './lib/vendors/glm.js'
		import { createChatVendor } from './lib/vendors/chat-vendor.js'
		const messages = [{ role: 'assistant', content: [{ type: 'reasoning', text: 'why' }, { type: 'text', text: 'so' }] }]
		const fetchImpl = async (_, { body }) => (console.log(JSON.parse(body).messages[0].reasoning_content), new Response(''))
		for (const vendor of [glm, ...['https://api.kimi.com/v1', 'https://other.example'].map((apiBase) => createChatVendor({ apiBase }))]) {
			for await (const chunk of vendor.streamOnce({ blob: {}, options: { messages }, fetchImpl })) void chunk
		}`)
	if got != "why\nwhy\nundefined\n" {
		t.Errorf("GLM, Kimi and another vendor were sent %q", got)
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
