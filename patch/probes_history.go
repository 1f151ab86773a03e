package patch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Histories are built from these turns. Each text is a word that appears nowhere else in a request.
const (
	userTurn     = `{"role":"user","content":[{"type":"text","text":"question"}]}`
	answeredTurn = `{"role":"assistant","content":[{"type":"reasoning","text":"THOUGHT1"},{"type":"text","text":"ANSWER"}]}`
	callBlock    = `{"type":"tool-call","id":"a","name":"TOOL","arguments":"{}"}`
	resultTurn   = `{"role":"tool","toolCallId":"a","content":[{"type":"text","text":"done"}]}`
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
		// Subscriptions names every result "tool" for Gemini, so the fix for that changes nothing here.
		`{"role":"assistant","content":[{"type":"text","text":"ANSWER"},`+strings.Replace(callBlock, "TOOL", "tool", 1)+`]}`, resultTurn)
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
		same:  func(_, after *outcome) error { return returnsReasoning(after) },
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

func callIDSuite(refusedCharacters string) suite {
	foreignCalls := strings.ReplaceAll(bareCalls, `"a"`, `"read:0"`)
	return suite{
		faults: []*probe{{
			name:  "call ids are valid and distinct",
			input: input{Call: "build", Request: history(`"model":"m",`, userTurn, foreignCalls, foreignCalls)},
			want: func(got *outcome) error {
				calls, results := callIDsOf(got.Request)
				// A builder from before DSH 0.2 sends no result for the role tool, which is no fault of the ids.
				areAnswered := results == nil || slices.Equal(calls, results)
				if len(calls) != 2 || calls[0] == calls[1] || strings.ContainsAny(calls[0]+calls[1], refusedCharacters) || !areAnswered {
					return cmp.Or(got.failure(), fmt.Errorf("the calls have the ids %q, and their results %q", calls, results))
				}
				return nil
			},
		}},
		controls: []*probe{{
			name:  "valid ids are as before",
			input: input{Call: "build", Request: history(`"model":"m",`, userTurn, bareCalls)},
			same:  unchanged,
		}},
	}
}

// callIDsOf returns the ids of the calls and of the results in a request of the chat format or Claude's.
func callIDsOf(request any) (calls, results []string) {
	for _, found := range idPattern.FindAllStringSubmatch(asJSON(request), -1) {
		if found[1] == "id" {
			calls = append(calls, found[2])
		} else {
			results = append(results, found[2])
		}
	}
	return calls, results
}

var idPattern = regexp.MustCompile(`"(id|tool_call_id|tool_use_id)":"(.*?)"`)

func geminiResultsSuite() suite {
	second := strings.NewReplacer(`"a"`, `"b"`, "TOOL", "OTHER")
	twoCalls := `{"role":"assistant","content":[` + callBlock + `,` + second.Replace(callBlock) + `]}`
	return suite{faults: []*probe{{
		name:  "the results of parallel calls are in one turn, under their calls' names",
		input: input{Call: "build", Request: history(`"model":"m",`, userTurn, twoCalls, resultTurn, second.Replace(resultTurn))},
		want: func(got *outcome) error {
			if !strings.Contains(asJSON(got.Request), "functionResponse") {
				return got.failure() // It is from before DSH 0.2, and does not know the role tool.
			}
			var sent struct {
				Contents []struct {
					Parts []struct{ FunctionResponse struct{ Name string } }
				}
			}
			_ = json.Unmarshal([]byte(asJSON(got.Request)), &sent) // A request of another shape has no names.
			var names []string
			for _, turn := range sent.Contents {
				names = nil // Only the last turn counts.
				for _, part := range turn.Parts {
					names = append(names, part.FunctionResponse.Name)
				}
			}
			return differs(names, []string{"TOOL", "OTHER"})
		},
	}}}
}
