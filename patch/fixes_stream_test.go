package patch

import "testing"

// chatThroughRotation sends one request, whose reply is the chat deltas in the JavaScript list `deltas` and then the
// statement `end`. It returns the number of attempts, the ending's code and the number of rests.
func chatThroughRotation(t *testing.T, p pkg, deltas, end string) string {
	t.Helper()
	return p.with(p.prove()).node(t, "--input-type=module", "-e", `
		import { streamWithRotation } from './lib/stream-rotate.js'
		import { openaiChatStream } from './lib/wire.js'
		let attempts = 0, rests = 0, ending
		async function* body() {
			attempts++
			for (const delta of `+deltas+`) yield 'data: ' + JSON.stringify({ choices: [{ delta }] }) + '\n\n'
			`+end+`
		}
		const plan = { accounts: [{ hasToken: true }], onCooldown: () => rests++, streamOnce: () => openaiChatStream(body()) }
		try {
			for await (const { reason } of streamWithRotation(plan)) ending = reason?.failure?.code ?? reason?.message ?? reason?.kind
		} catch (error) {
			ending = 'threw ' + error.message
		}
		console.log(attempts, ending, rests)`)
}

func TestAWrappedParserDoesNoHarmWhateverTheLayersAroundItAreLike(t *testing.T) {
	const (
		call    = `[...'{   }'].map((piece) => ({ tool_calls: [{ index: 0, function: { name: 'run', arguments: piece } }] }))`
		thought = `[{ reasoning: 'Their site is currently unavailable.' }]`
		banner  = `[{ reasoning: '-'.repeat(30) }, { reasoning_text: '='.repeat(30) }, { content: 'Answer.' }]`
		reset   = `throw new TypeError('terminated', { cause: { code: 'UND_ERR_SOCKET' } })`
		cancel  = `throw new DOMException('aborted', 'AbortError')`
		done    = `yield 'data: [DONE]\n\n'`
	)
	constant := func(file, name string) pkg {
		return faulty(t).replace(file, "export async function* "+name+"(", "export const "+name+" = async function* (")
	}
	retriesOnTypeError := faulty(t).replace(rotationFile, "isTransportFailure(error))", "error.message === 'terminated' && error instanceof TypeError)")
	for name, test := range map[string]struct {
		p                 pkg
		deltas, end, want string
	}{
		"a rotation that no probe makes retry": {retriesOnTypeError, call, reset, "1 TRANSPORT 0\n"},
		"a constant rotation and a reset":      {constant(rotationFile, "streamWithRotation"), call, reset, "1 TRANSPORT 0\n"},
		"a constant rotation and a cancel":     {constant(rotationFile, "streamWithRotation"), thought, cancel, "1 ABORTED 0\n"},
		"a constant sentinel":                  {constant("lib/sentinel.js", "withSoftFailureSentinel"), thought, done, "1 stop 0\n"},
		"a constant runaway guard":             {constant("lib/runaway-guard.js", "withRunawayGuard"), banner, done, "1 stop 0\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := chatThroughRotation(t, test.p, test.deltas, test.end); got != test.want {
				t.Errorf("attempts, ending and rests are %q, want %q", got, test.want)
			}
		})
	}
}

// Subscriptions' own runaway guard would have cut this reply before its connection broke.
func TestAReplyThatOnlyOurRunawayGuardLetsGoOnRestsNoAccount(t *testing.T) {
	p := faulty(t).replace(rotationFile, "if (chunk.text) delivered = true", "delivered = true")
	for _, parser := range []string{"openaiChatStream", "anthropicStream", "googleStream"} {
		p = p.replace(wireFile, "export async function* "+parser+"(", "export const "+parser+" = async function* (")
	}
	rule, reset := `Array(8).fill({ content: '-----' })`, `throw new TypeError('terminated')`
	if got := chatThroughRotation(t, p, rule, reset); got != "1 TRANSPORT 0\n" {
		t.Errorf("attempts, ending and rests are %q", got)
	}
}
