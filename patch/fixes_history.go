package patch

import (
	"errors"
	"fmt"
)

// builderFixes are the rows for the functions that turn DSH's history into a request. A parser's wrapper takes
// a thought out of the answer and lets a call through, so the builder's must be there to give that thought back.
var builderFixes = []*fix{
	{
		id: chatHistory, name: "chat history", families: []Family{Kimi, Chat}, file: messagesFile, export: "openaiMessages", essential: true,
		suite: chatHistorySuite, wrappers: inOrder("history.isolateChatHistory(original)"), fallbacks: withoutSecondTry,
		wrapsWith: []string{chatStream},
	},
	{
		id: "chat-call-ids", name: "chat call ids", families: []Family{Kimi, Chat}, file: messagesFile, export: "openaiMessages",
		suite: func() suite { return callIDSuite("") }, wrappers: inOrder("ids.distinctCallIds(original)"),
	},
	{
		id: claudeHistory, name: "Claude history", families: []Family{Claude}, file: messagesFile, export: "anthropicPayload",
		suite: historySuite, wrappers: historyWrapper("history.claude"), fallbacks: withoutSecondTry,
		wrapsWith: []string{claudeStream},
	},
	{
		id: "claude-call-ids", name: "Claude call ids", families: []Family{Claude}, file: messagesFile, export: "anthropicPayload",
		suite: func() suite { return callIDSuite(":") }, wrappers: inOrder("ids.validCallIds(original)"),
	},
	{
		id: geminiHistory, name: "Gemini history", families: []Family{Gemini}, file: messagesFile, export: "googleContents",
		suite: historySuite, wrappers: historyWrapper("history.gemini"), fallbacks: withoutSecondTry,
		wrapsWith: []string{geminiStream},
	},
	{
		id: "gemini-results", name: "Gemini results", families: []Family{Gemini}, file: messagesFile, export: "googleContents",
		suite: geminiResultsSuite, wrappers: inOrder("ids.resultsTogether(original)"),
	},
	{
		id: codexHistory, name: "Codex history", families: []Family{Codex}, file: messagesFile, export: "codexResponsesBody",
		suite: historySuite, wrappers: historyWrapper("undefined"),
	},
}

const (
	kimiReasoning = "kimi-reasoning"
	glmReasoning  = "glm-reasoning"
	secondTry     = "second-try"
)

// A vendor may refuse the thoughts that a builder's wrapper gives back, and only the second try gets a session past that.
var withoutSecondTry = []fallback{{without: secondTry, function: "refusals.takeNoRisks"}}

// vendorFixes are the rows for what one vendor wants of a request.
var vendorFixes = []*fix{
	{
		id: kimiReasoning, name: "Kimi reasoning", families: []Family{Kimi}, file: kimiFile, export: providerExport, needs: []string{chatHistory},
		// The wrapper is for a builder that cannot tell who is asking. Kimi can do without if its builder can tell.
		suite: func() suite { return kimiSuite("") }, suiteIfConstant: func() suite { return kimiSuite(`"provider":"kimi",`) },
		wrappers: kimiWrappers,
	},
	{
		id: glmReasoning, name: "GLM reasoning", families: []Family{Chat}, file: "lib/vendors/glm.js", export: providerExport, optional: true,
		// The chat builder's wrapper knows GLM by its provider, so this one is needed only where that builder has none.
		needs: []string{chatHistory},
		suite: glmSuite, wrappers: inOrder(noWrapper, `vendors.insertReasoning(original, "reasoned")`),
	},
	{
		id: secondTry, name: "second try", families: []Family{Kimi, Chat, Claude, Gemini}, file: rotationFile, export: "streamWithRotation", optional: true,
		wrapsWith: []string{chatHistory, claudeHistory, geminiHistory, kimiReasoning, glmReasoning},
		suite:     secondTrySuite, wrappers: inOrder("refusals.tryAnotherForm(original)"),
	},
}

// historyWrapper tells a builder's wrapper what that builder did with reasoning, and the shape of its requests.
func historyWrapper(shape string) func(error) []wrapper {
	return func(fault error) []wrapper {
		habit := "apart"
		if errors.Is(fault, errReasoningLeaks) {
			habit = "joins"
		}
		return []wrapper{wrapper(fmt.Sprintf("history.isolateHistory(original, %q, %s)", habit, shape))}
	}
}

func kimiWrappers(fault error) []wrapper {
	wrappers := []wrapper{`vendors.askForReasoning(original, "every")`, `vendors.insertReasoning(original, "every")`}
	// One that sends the field by itself may have failed only because of the builder that it calls.
	if fault != nil && !errors.Is(fault, errNoField) {
		return append([]wrapper{noWrapper}, wrappers...)
	}
	return wrappers
}
