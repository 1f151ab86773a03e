// Package patch owns the channel-isolation patch: the table of fixes, the JavaScript that they
// append, and the proof that decides which of them a package needs. It reads bytes and writes nothing.
package patch

// The files that the patch may change.
const (
	wireFile     = "lib/wire.js"
	kimiFile     = "lib/vendors/kimi.js"
	messagesFile = "lib/messages.js"
	everyFile    = wireFile + ", " + messagesFile + ", " + kimiFile
)

// Files lists those files in the order they are reported.
var Files = []string{wireFile, messagesFile, kimiFile}

// WriteOrder puts Kimi's file before the builders', which alone would leave Kimi with no reasoning at all.
var WriteOrder = []string{wireFile, kimiFile, messagesFile}

// A fix wraps one exported function.
type fix struct {
	name   string
	file   string
	export string
	// Core fixes go in together or not at all. Any other is left out if it cannot be proven.
	core bool
	// The suite is built on demand, since most runs remember their verdict.
	suite func() suite
	// Wrappers are tried in order. Each is a JavaScript expression in which %s is the function.
	wrappers []string
	// apart replaces wrappers for a builder that already keeps reasoning out of the answer.
	apart string
	// A builder whose file names one of ownFields skips the first wrapper, which would lose that field.
	// It may be sent only for a flag or a model that no probe can guess.
	ownFields []string
}

var fixes = []*fix{
	streamFix("chat stream", "openaiChatStream", "chat", true, chatSuite),
	streamFix("Claude stream", "anthropicStream", "anthropic", false, anthropicSuite),
	streamFix("Gemini stream", "googleStream", "google", false, googleSuite),
	{
		name: "chat history", file: messagesFile, export: "openaiMessages", core: true, suite: chatHistorySuite,
		wrappers:  []string{`history.isolateChatHistory(%s, "joins")`, `history.isolateChatHistory(%s, "both")`},
		apart:     `history.isolateChatHistory(%s, "apart")`,
		ownFields: []string{"reasoning_content", "reasoning_details", "reasoning_text"},
	},
	historyFix("Claude history", "anthropicPayload"),
	historyFix("Gemini history", "googleContents"),
	historyFix("Codex history", "codexResponsesBody"),
	kimiFix,
}

var kimiFix = &fix{
	name: "Kimi reasoning", file: kimiFile, export: "streamOnce", core: true, suite: kimiSuite,
	wrappers: []string{`vendors.askForReasoning(%s, "every")`, `vendors.insertReasoning(%s, "every")`},
}

func streamFix(name, export, format string, core bool, suite func() suite) *fix {
	return &fix{
		name: name, file: wireFile, export: export, core: core, suite: suite,
		wrappers: []string{"streams.isolateStream(%s, streams." + format + ")"},
	}
}

func historyFix(name, export string) *fix {
	return &fix{
		name: name, file: messagesFile, export: export, suite: historySuite,
		wrappers: []string{`history.isolateHistory(%s, "joins")`},
		apart:    `history.isolateHistory(%s, "apart")`,
	}
}
