package patch

import (
	"errors"
	"slices"
)

// builderFixes are the rows for the functions that turn DSH's history into a request.
var builderFixes = []*fix{
	{
		id: chatHistory, name: "chat history", families: []Family{Kimi, Chat}, file: messagesFile, export: "openaiMessages", essential: true,
		suite: chatHistorySuite, wrappers: chatHistoryWrappers,
	},
	{
		id: claudeHistory, name: "Claude history", families: []Family{Claude}, file: messagesFile, export: "anthropicPayload",
		suite: historySuite, wrappers: historyWrappers,
	},
	{
		id: "claude-call-ids", name: "Claude call ids", families: []Family{Claude}, file: messagesFile, export: "anthropicPayload",
		suite: callIDSuite, wrappers: inOrder("ids.validCallIds(original)"),
	},
	{
		id: geminiHistory, name: "Gemini history", families: []Family{Gemini}, file: messagesFile, export: "googleContents",
		suite: historySuite, wrappers: historyWrappers,
	},
	{
		id: codexHistory, name: "Codex history", families: []Family{Codex}, file: messagesFile, export: "codexResponsesBody",
		suite: historySuite, wrappers: historyWrappers,
	},
}

// vendorFixes are the rows for the providers that must send reasoning back.
var vendorFixes = []*fix{
	{
		id: "kimi-reasoning", name: "Kimi reasoning", families: []Family{Kimi}, file: kimiFile, export: providerExport, needs: []string{chatHistory},
		suite: kimiSuite, wrappers: kimiWrappers,
	},
	{
		id: "glm-reasoning", name: "GLM reasoning", families: []Family{Chat}, file: "lib/vendors/glm.js", export: providerExport, optional: true,
		// The chat builder's wrapper knows GLM by its provider, so this one is needed only where that builder has none.
		needs: []string{chatHistory},
		suite: glmSuite, wrappers: inOrder(noWrapper, `vendors.sendReasoning(original, vendors.insertReasoning, () => "reasoned")`),
	},
	{
		id: "custom-vendor-reasoning", name: "custom vendor reasoning", families: []Family{Chat}, file: "lib/vendors/chat-vendor.js", export: "createChatVendor", optional: true,
		needs: []string{chatHistory},
		suite: customVendorSuite, wrappers: inOrder(
			"vendors.reasoningByAddress(original, vendors.askForReasoning)",
			"vendors.reasoningByAddress(original, vendors.insertReasoning)",
		),
	},
}

// A builder's wrapper is told what the builder does with reasoning, as js/history.js explains:
// it "joins" it into the answer, keeps it "apart", or does "both".

func historyWrappers(seen evidence) []wrapper {
	if !errors.Is(seen.fault, errReasoningLeaks) {
		return []wrapper{`history.isolateHistory(original, "apart")`}
	}
	return []wrapper{`history.isolateHistory(original, "joins")`}
}

func chatHistoryWrappers(seen evidence) []wrapper {
	// The builder may send such a field only for a flag or a model that no probe can guess, and "joins" would lose it.
	namesReasoningField := seen.mentions("reasoning_content", "reasoning_details", "reasoning_text")
	switch {
	case !errors.Is(seen.fault, errReasoningLeaks):
		return []wrapper{`history.isolateChatHistory(original, "apart")`}
	case namesReasoningField:
		return []wrapper{`history.isolateChatHistory(original, "both")`}
	}
	return []wrapper{`history.isolateChatHistory(original, "joins")`, `history.isolateChatHistory(original, "both")`}
}

func kimiWrappers(seen evidence) []wrapper {
	wrappers := []wrapper{
		`vendors.sendReasoning(original, vendors.askForReasoning, () => "every")`,
		`vendors.sendReasoning(original, vendors.insertReasoning, () => "every")`,
	}
	// If someone has fixed this file, it may fail only because of the builder that it calls.
	if seen.fault != nil && seen.mentions("reasoning_content", "includeReasoning") {
		return slices.Insert(wrappers, 0, noWrapper)
	}
	return wrappers
}
