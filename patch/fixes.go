// Package patch owns the channel-isolation patch: the table of fixes, the JavaScript that they
// append, and the proof that decides which of them a package needs. It reads bytes and writes nothing.
//
// In this package a block is always a patch block: the marked code that is appended to a file.
package patch

import (
	"bytes"
	"errors"
	"slices"
)

// A fix is one row of the table. It puts a wrapper around one exported function, if that function fails its probes.
//
// A row with no wrappers is a path. It only checks that a provider's own request passes through the fixes before it.
type fix struct {
	// name is shown to users, and identifies the fix in the JSON.
	name string
	// families are the providers that the fix serves.
	families []Family
	// file is where the function has been so far. It is looked for there first.
	file   string
	export string
	// optional is set if some releases have no such file, and so no such fault.
	optional bool
	// essential is set for the fixes that the guard exists for. A package is unsupported if one of them is left
	// out and nothing else can be patched.
	essential bool
	// needs names the rows without which this wrapper would do harm or nothing. For a path, it names the fixes along it.
	needs []string
	// suite builds the probes. It is called on demand, since most runs remember their verdict.
	suite func() suite
	// wrappers lists what may put the function right, best first.
	wrappers func(evidence) []wrapper
}

func (f *fix) isPath() bool { return f.wrappers == nil }

// evidence is what is known of a function when its wrappers are chosen.
type evidence struct {
	// fault is the first probe that it failed, or nil.
	fault error
	// source is the file that declares it.
	source []byte
}

func (e evidence) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(e.source, []byte(word)) })
}

// The usual files of the functions that the guard exists for.
const (
	wireFile     = "lib/wire.js"
	messagesFile = "lib/messages.js"
	kimiFile     = "lib/vendors/kimi.js"
)

// providerExport is the function with which each provider makes a request and streams its reply.
const providerExport = "streamOnce"

// The rows that other rows need.
const (
	chatHistory       = "chat history"
	chatStream        = "chat stream"
	claudeHistory     = "Claude history"
	claudeStream      = "Claude stream"
	geminiHistory     = "Gemini history"
	geminiStream      = "Gemini stream"
	codexHistory      = "Codex history"
	kimiReasoningPath = "Kimi reasoning path"
)

// fixes is the table. A function comes before those that call it, which is the order in which failures are blamed.
// Files are written in this order too, so history is right before any tool call is let through.
var fixes = []*fix{
	{
		name: chatHistory, families: []Family{Kimi, Chat}, file: messagesFile, export: "openaiMessages", essential: true,
		suite: chatHistorySuite, wrappers: chatHistoryWrappers,
	},
	{name: claudeHistory, families: []Family{Claude}, file: messagesFile, export: "anthropicPayload", suite: historySuite, wrappers: historyWrappers},
	{name: geminiHistory, families: []Family{Gemini}, file: messagesFile, export: "googleContents", suite: historySuite, wrappers: historyWrappers},
	{name: codexHistory, families: []Family{Codex}, file: messagesFile, export: "codexResponsesBody", suite: historySuite, wrappers: historyWrappers},
	{
		name: chatStream, families: []Family{Kimi, Chat}, file: wireFile, export: "openaiChatStream", essential: true,
		// Once a call gets through, Kimi refuses the rest of the session unless its reasoning comes back with it.
		needs: []string{kimiReasoningPath},
		suite: chatSuite, wrappers: inOrder("streams.isolateStream(original, streams.chat)"),
	},
	{
		name: claudeStream, families: []Family{Claude}, file: wireFile, export: "anthropicStream",
		suite: anthropicSuite, wrappers: inOrder("streams.isolateStream(original, streams.anthropic)"),
	},
	{
		name: geminiStream, families: []Family{Gemini}, file: wireFile, export: "googleStream",
		suite: googleSuite, wrappers: inOrder("streams.isolateStream(original, streams.google)"),
	},
	{
		name: "Kimi reasoning", families: []Family{Kimi}, file: kimiFile, export: providerExport, needs: []string{chatHistory},
		suite: kimiSuite, wrappers: kimiWrappers,
	},

	pathOf(kimiReasoningPath, Kimi, "kimi", kimiReasoningPathSuite, chatHistory),
	pathOf("Kimi path", Kimi, "kimi", pathSuite("kimi", chatPathReply), chatHistory, chatStream),
	pathOf("GLM path", Chat, "glm", pathSuite("glm", chatPathReply), chatHistory, chatStream),
	pathOf("Claude path", Claude, "claude", pathSuite("claude", claudePathReply), claudeHistory, claudeStream),
	pathOf("Gemini path", Gemini, "antigravity", pathSuite("antigravity", geminiPathReply), geminiHistory, geminiStream),
	pathOf("Codex path", Codex, "codex", pathSuite("codex", noReplyToCheck), codexHistory),
}

func pathOf(name string, family Family, provider string, suite func() suite, along ...string) *fix {
	return &fix{
		name: name, families: []Family{family}, file: "lib/vendors/" + provider + ".js", export: providerExport,
		optional: true, needs: along, suite: suite,
	}
}

// usualFiles lists the files that the table names.
func usualFiles() (files []string) {
	for _, f := range fixes {
		if !slices.Contains(files, f.file) {
			files = append(files, f.file)
		}
	}
	return files
}

// inOrder is for a fix whose wrappers do not depend on the evidence.
func inOrder(wrappers ...wrapper) func(evidence) []wrapper {
	return func(evidence) []wrapper { return wrappers }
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
	wrappers := []wrapper{`vendors.askForReasoning(original, "every")`, `vendors.insertReasoning(original, "every")`}
	// If someone has fixed this file, it may fail only because of the builder that it calls.
	if seen.fault != nil && seen.mentions("reasoning_content", "includeReasoning") {
		return slices.Insert(wrappers, 0, noWrapper)
	}
	return wrappers
}
