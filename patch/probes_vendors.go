package patch

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// These probes send a history through the vendors that want reasoning_content, and look at the request.

var shortReply = sse(`{"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}]}`)

func kimiSuite(providerField string) suite {
	send := func(request json.RawMessage, globalFetch bool) input {
		return input{Call: "send", SSE: shortReply, Request: request, GlobalFetch: globalFetch}
	}
	return suite{
		faults: []*probe{{
			name:  "every assistant turn has reasoning_content",
			input: send(history(providerField+`"model":"m",`, userTurn, blankTurn, userTurn, answeredTurn, userTurn, calledTurns, bareCalls, mergedTurn, userTurn), false),
			want:  sendsReasoning,
		}},
		controls: []*probe{{name: "the rest of the request is as before", input: send(plainHistory(), true), same: func(before, after *outcome) error {
			return unchanged(withoutEmptyReasoning(before), withoutEmptyReasoning(after))
		}}},
	}
}

func glmSuite() suite {
	send := func(turns string) input {
		return input{Call: "send", SSE: shortReply, Request: history(`"provider":"glm","model":"m",`, userTurn, turns)}
	}
	return suite{
		faults:   []*probe{{name: "a turn with a call has its reasoning_content", input: send(calledTurns), want: returnsReasoning}},
		controls: []*probe{{name: "a history without reasoning is as before", input: send(bareCalls), same: unchanged}},
	}
}

func secondTrySuite() suite {
	const refusal = `{"type":"finish","reason":{"kind":"error","failure":{"code":"VENDOR","message":"reasoning_content is missing"}}}`
	return suite{controls: []*probe{{
		name:  "a refused request is sent in the form that the vendor asks for",
		input: scripted("rotate", script(refusal), script(answerChunks, normalFinish)),
		same: func(_, got *outcome) error {
			if !slices.ContainsFunc(got.Chunks, func(chunk map[string]any) bool { return chunk["type"] == "text-delta" }) {
				return fmt.Errorf("the refusal stands: %v", got.failure())
			}
			return nil
		},
	}}}
}

// returnsReasoning is for a history with calledTurns in it.
func returnsReasoning(got *outcome) error {
	if got.Request == nil { // What the parser then makes of the reply is for its own probes.
		return fmt.Errorf("no request was made: %v", got.failure())
	}
	if !strings.Contains(channelsOf(got.Request).reasoning, "THOUGHT2") {
		return errors.New("its reasoning is not sent")
	}
	return nil
}

// messagesOf returns copies of the messages of a request in the chat format or Claude's.
func messagesOf(request any) (messages []map[string]any) {
	body, _ := request.(map[string]any)
	list, _ := body["messages"].([]any)
	for _, item := range list {
		message, _ := item.(map[string]any)
		messages = append(messages, maps.Clone(message))
	}
	return messages
}

var errNoField = errors.New("no message has reasoning_content")

func sendsReasoning(got *outcome) error {
	if got.Request == nil { // What the parser then makes of the reply is for its own probes.
		return fmt.Errorf("no request was made: %v", got.failure())
	}
	if !strings.Contains(channelsOf(got.Request).reasoning, "THOUGHT") {
		return errNoField
	}
	var turns [][2]any
	for _, message := range slices.DeleteFunc(messagesOf(got.Request), func(m map[string]any) bool { return m["role"] != "assistant" }) {
		reasoning := message["reasoning_content"]
		if reasoning == " " { // Some clients send this for no reasoning.
			reasoning = ""
		}
		turns = append(turns, [2]any{message["content"], reasoning})
	}
	return differs(turns, [][2]any{{"ANSWER", "THOUGHT1"}, {nil, "THOUGHT2"}, {nil, ""}, {"MERGED", ""}})
}

func withoutEmptyReasoning(o *outcome) *outcome {
	rest := *o
	if body, ok := o.Request.(map[string]any); ok {
		messages := messagesOf(body)
		for _, message := range messages {
			maps.DeleteFunc(message, func(key string, value any) bool { return key == "reasoning_content" && value == "" })
		}
		body = maps.Clone(body)
		body["messages"] = messages
		rest.Request = body
	}
	return &rest
}
