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
	// makesUpFor names the rows whose wrappers are the only cause of this fault. While none of them wraps, it stands aside.
	makesUpFor []string
	// fallback, if set, goes around this row's wrapper when another row is left out.
	fallback *fallback
	// suite builds the probes. It is called on demand, since most runs remember their verdict.
	suite func() suite
	// wrappers lists what may put the function right, best first.
	wrappers func(evidence) []wrapper
}

// A fallback keeps a wrapper from doing harm without the row that would have prevented it.
type fallback struct {
	without string
	// function is the JavaScript function to apply to the wrapper.
	function string
}

// A parser's wrapper parts the calls of two attempts that would otherwise merge, and then DSH would run both.
var withoutRetries = &fallback{without: retries, function: "rotation.endBrokenCalls"}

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

const rotationFile = "lib/stream-rotate.js"

var everyFamily = []Family{Kimi, Chat, Claude, Gemini, Codex}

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
	retries           = "retries"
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
	{
		name: "Claude call ids", families: []Family{Claude}, file: messagesFile, export: "anthropicPayload",
		suite: callIDSuite, wrappers: inOrder("ids.validCallIds(original)"),
	},
	{name: geminiHistory, families: []Family{Gemini}, file: messagesFile, export: "googleContents", suite: historySuite, wrappers: historyWrappers},
	{name: codexHistory, families: []Family{Codex}, file: messagesFile, export: "codexResponsesBody", suite: historySuite, wrappers: historyWrappers},
	{
		name: chatStream, families: []Family{Kimi, Chat}, file: wireFile, export: "openaiChatStream", essential: true,
		// Once a call gets through, Kimi refuses the rest of the session unless its reasoning comes back with it.
		needs: []string{kimiReasoningPath},
		suite: chatSuite, wrappers: inOrder("streams.isolateStream(original, streams.chat)"), fallback: withoutRetries,
	},
	{
		name: claudeStream, families: []Family{Claude}, file: wireFile, export: "anthropicStream",
		suite: anthropicSuite, wrappers: inOrder("streams.isolateStream(original, streams.anthropic)"), fallback: withoutRetries,
	},
	{
		name: geminiStream, families: []Family{Gemini}, file: wireFile, export: "googleStream",
		suite: googleSuite, wrappers: inOrder("streams.isolateStream(original, streams.google)"), fallback: withoutRetries,
	},
	{
		name: "Kimi reasoning", families: []Family{Kimi}, file: kimiFile, export: providerExport, needs: []string{chatHistory},
		suite: kimiSuite, wrappers: kimiWrappers,
	},
	{
		name: "GLM reasoning", families: []Family{Chat}, file: "lib/vendors/glm.js", export: providerExport, optional: true,
		// The chat builder's wrapper knows GLM by its provider, so this one is needed only where that builder has none.
		needs: []string{chatHistory},
		suite: glmSuite, wrappers: inOrder(noWrapper, `vendors.sendReasoning(original, vendors.insertReasoning, () => "reasoned")`),
	},
	{
		name: "custom vendor reasoning", families: []Family{Chat}, file: "lib/vendors/chat-vendor.js", export: "createChatVendor", optional: true,
		needs: []string{chatHistory},
		suite: customVendorSuite, wrappers: inOrder(
			"vendors.reasoningByAddress(original, vendors.askForReasoning)",
			"vendors.reasoningByAddress(original, vendors.insertReasoning)",
		),
	},

	{
		name: "runaway guard", families: everyFamily, file: "lib/runaway-guard.js", export: "withRunawayGuard", optional: true,
		suite: runawaySuite, wrappers: inOrder("loops.stopOnlyLoops(original)"),
	},
	{
		name: "sentinel", families: []Family{Kimi, Chat, Claude, Gemini}, file: "lib/sentinel.js", export: "withSoftFailureSentinel", optional: true,
		makesUpFor: []string{chatStream, claudeStream, geminiStream},
		suite:      sentinelSuite, wrappers: inOrder("sentinel.keepWindow(original)"),
	},
	{
		name: retries, families: everyFamily, file: rotationFile, export: "streamWithRotation", optional: true,
		// The inner wrapper reaches the custom vendors that were made before the blocks were loaded. A restart does
		// that too, so it is no reason by itself to patch this file.
		suite: retriesSuite, wrappers: inOrder("rotation.keepAttemptsApart(vendors.reasoningOnRequest(original))"),
	},
	{
		name: "Stop", families: everyFamily, file: rotationFile, export: "streamWithRotation", optional: true,
		suite: stopSuite, wrappers: inOrder("rotation.ignoreCancels(original)"),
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
