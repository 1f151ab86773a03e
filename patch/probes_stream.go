package patch

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

func sse(events ...string) string {
	return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n"
}

func streamFault(name, events string, failure *string, blocks ...string) *probe {
	return &probe{name: name, input: input{Call: "parse", SSE: events}, want: delivers(failure, blocks...)}
}

// delivers wants the given content blocks, each written as "KIND:TEXT" or "TOOL:ARGUMENTS". If failure is
// not nil, the reply must end with an error whose code or message contains it.
func delivers(failure *string, blocks ...string) func(*outcome) error {
	return func(got *outcome) error {
		// A parser may report a failure by throwing it.
		if err := got.failure(); err != nil && (failure == nil || !got.Settled) {
			return err
		}
		assembled, ending, err := assemble(got.Chunks)
		if err == nil {
			err = differs(assembled, blocks)
		}
		if err != nil {
			return cmp.Or(got.failure(), err)
		}
		ending += got.Error
		switch {
		case failure == nil && ending != "":
			return fmt.Errorf("it failed with %s", ending)
		case failure != nil && (ending == "" || !strings.Contains(ending, *failure)):
			return errors.New("it does not report the failure")
		}
		return nil
	}
}

// rateLimitFault wants the code on which DSH asks again.
func rateLimitFault(event string) *probe {
	return streamFault("a rate limit inside the stream", sse(event), new("RATE_LIMIT"))
}

// assemble keys content blocks on index, as DSH does, but rejects a delta outside one of its kind.
// How many of them a parser spreads its text or its reasoning over is its own business.
func assemble(chunks []map[string]any) (blocks []string, failure string, err error) {
	type contentBlock struct{ label, text string }
	var order []*contentBlock
	kinds, streamed, filling := map[string]any{}, map[string]string{}, map[string]*contentBlock{}
	for _, chunk := range chunks {
		index := fmt.Sprint(chunk["index"])
		kind, isDelta := strings.CutSuffix(fmt.Sprint(chunk["type"]), "-delta")
		reason, _ := chunk["reason"].(map[string]any)
		switch {
		case kind == "finish" && reason["failure"] != nil:
			failure = fmt.Sprint(reason["failure"])
		case kind == "block-start" && kinds[index] != nil:
			return nil, "", fmt.Errorf("two content blocks share index %s", index)
		case kind == "block-start":
			kinds[index] = chunk["blockType"]
		case kind == "block-end" && kinds[index] == "reasoning" && filling["reasoning"] != nil:
			// It has the whole thought, of which the deltas may have had only the start.
			whole, _ := chunk["block"].(map[string]any)
			filling["reasoning"].text += strings.TrimPrefix(fmt.Sprint(whole["text"]), streamed[index])
		case isDelta && kinds[index] != kind:
			return nil, "", fmt.Errorf("%s at index %s has no content block of its own", kind, index)
		case isDelta:
			key, field := kind, "text"
			if kind == "tool-call" {
				key, field = index, "argumentsDelta"
			}
			if filling[key] == nil {
				filling[key] = &contentBlock{label: kind}
				order = append(order, filling[key])
			}
			if name, _ := chunk["name"].(string); name != "" {
				filling[key].label = name
			}
			filling[key].text += fmt.Sprint(chunk[field])
			streamed[index] += fmt.Sprint(chunk[field])
		}
	}
	for _, b := range order {
		blocks = append(blocks, b.label+":"+b.text)
	}
	return blocks, failure, nil
}

// streamControls take a short reply's first event, its last events, and a fuller reply.
func streamControls(opening, ending, full string) []*probe {
	control := func(name, body, events string, same func(before, after *outcome) error) *probe {
		return &probe{name: name, input: input{Call: "parse", SSE: events, Body: body}, same: same}
	}
	return []*probe{
		control("text, calls, usage and finish reason are as before", "iterable", full, unchangedOrEndsAs("tool-calls")),
		control("a token limit is as before", "string", opening+ending, unchangedOrEndsAs("max-tokens")),
		control("the idle timeout is as before", "stalls", opening, unchangedOrFailsToo),
		control("an abort is as before", "aborts", opening, unchangedOrFailsToo),
		control("an early exit cancels the body as before", "abandoned", opening+ending, unchanged),
	}
}

// unchangedOrFailsToo lets a wrapper report the parser's failure, or its abort, with a finish chunk of its own.
func unchangedOrFailsToo(before, after *outcome) error {
	_, theirs, _ := assemble(before.Chunks)
	_, ours, _ := assemble(after.Chunks)
	if ours != "" && theirs+before.Error != "" {
		before, after = before.without("finish"), after.without("finish")
		after.Error = before.Error
	}
	return unchanged(before, after)
}

// sameIfItWorked is for an input that the unwrapped function may not accept at all.
func sameIfItWorked(before, after *outcome) error {
	if blocks, _, _ := assemble(before.Chunks); before.failure() != nil || len(blocks) == 0 {
		return nil
	}
	return unchanged(before, after)
}

var anyFailure = new("")

func chatSuite() suite {
	delta := func(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }
	call := func(identity, name, arguments string) string {
		return fmt.Sprintf(`"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]`, identity, name, arguments)
	}
	finish := func(reason string) string { return `{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}` }
	return suite{
		faults: []*probe{
			streamFault("a cut while reasoning", sse(delta(`"reasoning_content":"r"`)), anyFailure, "reasoning:r"),
			streamFault("reasoning and answer, mixed in packets and under every key", sse(
				delta(`"content":"答","reasoning_content":"想"`), delta(`"reasoning":"b"`), delta(`"reasoning_text":"c"`),
				delta(`"reasoning":"d","reasoning_content":"d","content":"</think>"`), finish("stop"), "[DONE]",
			), nil, "reasoning:想bcd", "text:答</think>"),
			streamFault("answer first, then a cut", sse(delta(`"content":"A"`), delta(`"reasoning_content":"r"`)), anyFailure, "text:A", "reasoning:r"),
			streamFault("reasoning, then interleaved calls and a reused index", sse(
				delta(`"reasoning_content":"r"`), delta(call(`"index":0,"id":"a",`, "read", "{")), delta(call(`"index":1,"id":"b",`, "list", "{}")),
				delta(call(`"index":0,`, "", "}")), delta(call(`"index":0,"id":"c",`, "read", `{"n":1}`)), finish("tool_calls"),
			), nil, "reasoning:r", "read:{}", "list:{}", `read:{"n":1}`),
			streamFault("think tags, then calls with no index, fresh ids and a repeat", sse(
				delta(`"content":"<think>r</think>"`), delta(call(`"id":"a",`, "read", `{"n":`)), delta(call(`"id":"b",`, "read", "{}}")),
				delta(call(`"id":"c",`, "list", "{}")), delta(call(`"id":"c",`, "list", "{}")), finish("tool_calls"),
			), nil, "reasoning:r", `read:{"n":{}}`, "list:{}"),
			streamFault("a bad finish reason", sse(finish("network_error")), new("network_error")),
			streamFault("a JSON error in place of events", `{"error":{"message":"no credit"}}`, new("no credit")),
			rateLimitFault(`{"error":{"code":429,"message":"slow down"}}`),
		},
		controls: append(streamControls(sse(delta(`"content":"A"`)), sse(finish("length")), sse(
			delta(`"role":"assistant","content":"答案"`), delta(call(`"index":0,"id":"a",`, "read", `{"n":1}`)), finish("tool_calls"),
			`{"choices":[],"usage":{"prompt_tokens":3,"completion_tokens":5}}`, "[DONE]",
		)),
			&probe{name: "a reply that ends with its usage is as before", same: unchangedOrFailsToo,
				input: input{Call: "parse", SSE: sse(delta(`"content":"A"`), `{"choices":[],"usage":{"completion_tokens":5}}`)}},
			&probe{name: "a whole response is read as before", same: sameIfItWorked,
				input: input{Call: "parse", SSE: sse(delta(`"content":"A"`), finish("stop")), Body: "response"}},
		),
	}
}

func anthropicSuite() suite {
	block := func(index int, start, delta string) string {
		return sse(
			fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":{%s}}`, index, start),
			fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{%s}}`, index, delta),
		)
	}
	thinking := block(0, `"type":"thinking"`, `"type":"thinking_delta","thinking":"r"`)
	text := func(index int) string { return block(index, `"type":"text"`, `"type":"text_delta","text":"答"`) }
	call := block(1, `"type":"tool_use","id":"a","name":"read"`, `"type":"input_json_delta","partial_json":"{}"`)
	finish := func(reason string) string {
		return sse(`{"type":"message_delta","delta":{"stop_reason":"`+reason+`"},"usage":{"output_tokens":5}}`, `{"type":"message_stop"}`)
	}
	return suite{
		faults: []*probe{
			streamFault("a cut while thinking", thinking, anyFailure, "reasoning:r"),
			streamFault("a cut in the first text", text(0), anyFailure, "text:答"),
			streamFault("thinking, a call and text", thinking+call+text(2)+finish("tool_use"), nil, "reasoning:r", "read:{}", "text:答"),
			streamFault("a refusal", finish("refusal"), new("refusal")),
			rateLimitFault(`{"type":"error","error":{"type":"rate_limit_error","message":"slow down"}}`),
		},
		controls: streamControls(text(0), finish("max_tokens"),
			sse(`{"type":"message_start","message":{"usage":{"input_tokens":3}}}`)+text(0)+call+finish("tool_use")),
	}
}

func googleSuite() suite {
	parts := func(list string) string { return sse(`{"candidates":[{"content":{"parts":[` + list + `]}}]}`) }
	const thought, text, call = `{"thought":true,"text":"r"}`, `{"text":"答"}`, `{"functionCall":{"name":"read","args":{}}}`
	finish := func(reason string) string {
		return sse(`{"candidates":[{"finishReason":"` + reason + `"}],"usageMetadata":{"promptTokenCount":3,"candidatesTokenCount":5}}`)
	}
	return suite{
		faults: []*probe{
			streamFault("a cut while thinking", parts(thought), anyFailure, "reasoning:r"),
			streamFault("thought, text and a call", parts(thought)+parts(text+","+call)+finish("STOP"), nil, "reasoning:r", "text:答", "read:{}"),
			streamFault("answer first", parts(text+","+thought+","+text)+finish("STOP"), nil, "text:答答", "reasoning:r"),
			streamFault("a malformed call", parts(text)+finish("MALFORMED_FUNCTION_CALL"), new("MALFORMED_FUNCTION_CALL"), "text:答"),
			streamFault("a blocked prompt", sse(`{"promptFeedback":{"blockReason":"OTHER"}}`), new("OTHER")),
		},
		controls: streamControls(parts(text), finish("MAX_TOKENS"), parts(text+","+call)+finish("STOP")),
	}
}
