package patch

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Histories are built from these turns. Each text is a word that appears nowhere else in a request.
const (
	userTurn     = `{"role":"user","content":[{"type":"text","text":"question"}]}`
	answeredTurn = `{"role":"assistant","content":[{"type":"reasoning","text":"THOUGHT1"},{"type":"text","text":"ANSWER"}]}`
	callBlock    = `{"type":"tool-call","id":"a","name":"TOOL","arguments":"{}"}`
	resultTurn   = `{"role":"user","content":[{"type":"tool-result","toolCallId":"a","content":[{"type":"text","text":"done"}]}]}`
	calledTurns  = `{"role":"assistant","content":[{"type":"reasoning","text":"THOUGHT2"},` + callBlock + `]},` + resultTurn
	bareCalls    = `{"role":"assistant","content":[` + callBlock + `]},` + resultTurn
	signedTurn   = `{"role":"assistant","content":[{"type":"reasoning","text":"THOUGHT3","signature":"s","thoughtSignature":"s"},{"type":"text","text":"ANSWER"}]}`
	// DSH keeps a reply's signatures in its source, with one entry for each content block.
	replayedTurn = `{"role":"assistant","content":[{"type":"reasoning","text":"THOUGHT4"},{"type":"text","text":"ANSWER"}],` +
		`"source":{"kind":"model","provider":"claude","model":"m","replayState":{"blocks":[{"type":"reasoning","signature":"s","thinkingSignature":"s"},{"type":"text"}]}}}`
	mergedTurn = `{"role":"assistant","content":[{"type":"reasoning","text":"MERGED"}]}`
	blankTurn  = `{"role":"assistant","content":[]}`
)

func history(settings string, turns ...string) json.RawMessage {
	return json.RawMessage(`{` + settings + `"messages":[` + strings.Join(turns, ",") + `]}`)
}

func plainHistory() json.RawMessage {
	return history(`"model":"m","system":"rules","maxTokens":7,"temperature":0.5,"reasoningEffort":"high",`,
		userTurn, `{"role":"assistant","content":"plain"}`, userTurn,
		`{"role":"assistant","content":[{"type":"text","text":"ANSWER"},`+callBlock+`]}`, resultTurn)
}

// channels is the text of a request in any vendor's format, by where it stands.
type channels struct {
	// said is in the assistant's turns, reasoning is in a field or part meant for it, and other is the rest.
	said, reasoning, other string
}

func channelsOf(request any) (c channels) {
	c.collect(request, &c.other)
	return c
}

func (c *channels) collect(value any, into *string) {
	aboutReasoning := func(name any) bool {
		s, _ := name.(string)
		return strings.Contains(s, "reason") || strings.Contains(s, "think") || strings.Contains(s, "thought")
	}
	switch value := value.(type) {
	case string:
		*into += value + "\n"
	case []any:
		for _, item := range value {
			c.collect(item, into)
		}
	case map[string]any:
		if value["role"] == "assistant" || value["role"] == "model" || value["type"] == "function_call" {
			into = &c.said
		}
		if aboutReasoning(value["type"]) || value["thought"] == true {
			into = &c.reasoning
		}
		for key, field := range value {
			if aboutReasoning(key) {
				c.collect(field, &c.reasoning)
			} else {
				c.collect(field, into)
			}
		}
	}
}

var errReasoningLeaks = errors.New("reasoning is sent as part of the answer")

func historySuite() suite {
	turns := []string{userTurn, answeredTurn, userTurn, calledTurns, mergedTurn, userTurn}
	// A builder may send reasoning for some models only, or only if it is signed.
	vendors := `"provider":"deepseek glm qwen kimi","model":"deepseek-reasoner glm qwen kimi","reasoningEffort":"high",`
	return suite{
		faults: []*probe{{
			name:  "reasoning stays out of answers",
			input: input{Call: "build", Request: history(`"model":"m",`, turns...)},
			want:  keepsAnswersOnly,
		}},
		controls: []*probe{
			{name: "a history without reasoning is as before", input: input{Call: "build", Request: plainHistory()}, same: unchanged},
			{name: "reasoning in a field of its own survives", input: input{Call: "build", Request: history(vendors, append(turns, signedTurn, userTurn)...)}, same: keepsOwnReasoning},
			{name: "signed thinking survives", input: input{Call: "build", Request: history(`"provider":"claude","model":"m",`, userTurn, replayedTurn, userTurn)}, same: keepsOwnReasoning},
		},
	}
}

// chatHistorySuite adds what the wrapper promises beyond any fix of upstream's, which may be in each vendor's own file.
func chatHistorySuite() suite {
	s := historySuite()
	s.controls = append(s.controls, &probe{
		name:  "Kimi is known by its provider",
		input: input{Call: "build", Request: history(`"provider":"kimi","model":"m",`, userTurn, calledTurns)},
		same: func(_, after *outcome) error {
			if !strings.Contains(channelsOf(after.Request).reasoning, "THOUGHT2") {
				return errors.New("its reasoning is not sent")
			}
			return nil
		},
	})
	return s
}

func keepsAnswersOnly(got *outcome) error {
	if err := got.failure(); err != nil {
		return err
	}
	sent := channelsOf(got.Request)
	switch {
	case strings.Contains(sent.said+sent.other, "THOUGHT"):
		return errReasoningLeaks
	case !strings.Contains(sent.said, "ANSWER") || !strings.Contains(sent.said, "TOOL"):
		return errors.New("an answer or a call is lost")
	case !strings.Contains(sent.said, "MERGED"):
		return errors.New("an answer that was stored inside its reasoning is lost")
	}
	return nil
}

func keepsOwnReasoning(before, after *outcome) error {
	had, has := channelsOf(before.Request).reasoning, channelsOf(after.Request).reasoning
	if strings.Count(has, "THOUGHT") < strings.Count(had, "THOUGHT") {
		return errors.New("the field is lost")
	}
	return nil
}

func kimiSuite() suite {
	reply := sse(`{"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}]}`)
	send := func(request json.RawMessage, globalFetch bool) input {
		return input{Call: "send", SSE: reply, Request: request, GlobalFetch: globalFetch}
	}
	return suite{
		faults: []*probe{{
			name:  "every assistant turn has reasoning_content",
			input: send(history(`"model":"m",`, userTurn, blankTurn, userTurn, answeredTurn, userTurn, calledTurns, bareCalls, mergedTurn, userTurn), false),
			want:  sendsReasoning,
		}},
		controls: []*probe{{name: "the rest of the request is as before", input: send(plainHistory(), true), same: func(before, after *outcome) error {
			return unchanged(withoutEmptyReasoning(before), withoutEmptyReasoning(after))
		}}},
	}
}

func chatMessages(request any) (messages []map[string]any) {
	body, _ := request.(map[string]any)
	list, _ := body["messages"].([]any)
	for _, item := range list {
		message, _ := item.(map[string]any)
		messages = append(messages, maps.Clone(message))
	}
	return messages
}

func sendsReasoning(got *outcome) error {
	if got.Request == nil { // What the parser then makes of the reply is for its own probes.
		return fmt.Errorf("no request was made: %v", got.failure())
	}
	var turns [][2]any
	for _, message := range slices.DeleteFunc(chatMessages(got.Request), func(m map[string]any) bool { return m["role"] != "assistant" }) {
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
		messages := chatMessages(body)
		for _, message := range messages {
			maps.DeleteFunc(message, func(key string, value any) bool { return key == "reasoning_content" && value == "" })
		}
		body = maps.Clone(body)
		body["messages"] = messages
		rest.Request = body
	}
	return &rest
}
