package patch

import (
	"errors"
	"fmt"
	"strings"
)

// The probes of a path send a history and a faulty reply through one provider's own streamOnce. They
// notice a provider that goes around the wrapped functions, as through a table that was built at load.

// pathTurn is one in which the model thought before it answered and called.
const pathTurn = `{"role":"assistant","content":[{"type":"reasoning","text":"THOUGHT"},{"type":"text","text":"ANSWER"},` + callBlock + `]}`

// A pathReply is a vendor's reply, and the content blocks that DSH must get from it.
type pathReply struct {
	events string
	want   []string
}

// Each of these replies is the thought "r" and then the answer "A", which the unpatched parser does not keep apart.
// The chat reply goes on to a call, since losing that is what stops Kimi's turns.
var (
	chatPathReply = pathReply{want: []string{"reasoning:r", "text:A", "read:{}"}, events: sse(
		`{"choices":[{"delta":{"reasoning_content":"r"}}]}`,
		`{"choices":[{"delta":{"content":"A"}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"b","function":{"name":"read","arguments":"{}"}}]},"finish_reason":"tool_calls"}]}`,
		"[DONE]",
	)}

	claudePathReply = pathReply{want: []string{"reasoning:r", "text:A"}, events: sse(
		`{"type":"content_block_start","index":0,"content_block":{"type":"thinking"}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"r"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"text"}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"A"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`, `{"type":"message_stop"}`,
	)}

	geminiPathReply = pathReply{want: []string{"reasoning:r", "text:A"}, events: sse(
		`{"candidates":[{"content":{"parts":[{"thought":true,"text":"r"},{"text":"A"}]},"finishReason":"STOP"}]}`,
	)}
)

// noReplyToCheck is for a provider whose parser has no fault.
var noReplyToCheck = pathReply{}

func pathSuite(provider string, reply pathReply) func() suite {
	return pathProbe("a history and a reply pass through the fixes", provider, reply.events, func(got *outcome) error {
		if sent := channelsOf(got.Request); strings.Contains(sent.said+sent.other, "THOUGHT") {
			return errReasoningLeaks
		}
		if reply.want == nil {
			return nil
		}
		if err := got.failure(); err != nil {
			return leftOut(CannotRun, err)
		}
		return delivers(nil, reply.want...)(got)
	})
}

var kimiReasoningPathSuite = pathProbe("a turn with a call has reasoning_content", "kimi", chatPathReply.events, func(got *outcome) error {
	if !strings.Contains(channelsOf(got.Request).reasoning, "THOUGHT") {
		return errors.New("the request lacks it")
	}
	return nil
})

// pathProbe tells a provider that is wrong from one that makes no request in the sandbox.
func pathProbe(name, provider, reply string, want func(*outcome) error) func() suite {
	return func() suite {
		return suite{faults: []*probe{{
			name:  name,
			input: input{Call: "send", Request: history(`"provider":"`+provider+`","model":"m","sessionId":"s",`, userTurn, pathTurn, resultTurn), SSE: reply},
			want: func(got *outcome) error {
				if !strings.Contains(channelsOf(got.Request).said, "ANSWER") {
					return leftOut(CannotRun, fmt.Errorf("the history was not sent: %v", got.failure()))
				}
				err := want(got)
				if err != nil && reasonOf(err) != CannotRun {
					return leftOut(Bypassed, err)
				}
				return err
			},
		}}}
	}
}
