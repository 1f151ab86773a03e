package patch

// parserFixes are the rows for the functions that turn a vendor's reply into DSH's chunks.
var parserFixes = []*fix{
	{
		id: chatStream, name: "chat stream", families: []Family{Kimi, Chat}, file: wireFile, export: "openaiChatStream", essential: true,
		// Once a call gets through, Kimi refuses the rest of the session unless its reasoning comes back with it.
		needs: []string{kimiReasoningPath},
		suite: chatSuite, wrappers: inOrder("streams.isolateStream(original, streams.chat)"), fallbacks: withoutLayers,
	},
	{
		id: claudeStream, name: "Claude stream", families: []Family{Claude}, file: wireFile, export: "anthropicStream",
		suite: anthropicSuite, wrappers: inOrder("streams.isolateStream(original, streams.anthropic)"),
	},
	{
		id: geminiStream, name: "Gemini stream", families: []Family{Gemini}, file: wireFile, export: "googleStream",
		suite: googleSuite, wrappers: inOrder("streams.isolateStream(original, streams.google)"),
	},
}

// The chat parser's wrapper delivers thoughts that these layers would never have read. The sentinel might rest the
// account for one, and the runaway guard might cut the reply.
var withoutLayers = []fallback{
	{without: "sentinel", function: "sentinel.fillWindow"},
	{without: runawayGuard, function: "loops.hideUnreadThoughts"},
}

var everyParser = []string{chatStream, claudeStream, geminiStream}

const (
	rotationFile = "lib/stream-rotate.js"
	runawayGuard = "runaway-guard"
)

// layerFixes are the rows for the functions that every provider's reply passes through.
var layerFixes = []*fix{
	{
		id: runawayGuard, name: "runaway guard", families: everyFamily, file: "lib/runaway-guard.js", export: "withRunawayGuard", optional: true,
		suite: runawaySuite, wrappers: inOrder("loops.stopOnlyLoops(original)"),
	},
	{
		id: "sentinel", name: "sentinel", families: []Family{Kimi, Chat, Claude, Gemini}, file: "lib/sentinel.js", export: "withSoftFailureSentinel", optional: true,
		wrapsWith: everyParser,
		suite:     sentinelSuite, wrappers: inOrder("sentinel.skipThoughts(original)"),
	},
	{
		id: retries, name: "retries", families: everyFamily, file: rotationFile, export: "streamWithRotation", optional: true,
		// A reply that our runaway guard does not cut may go on to fail, for which the rotation would rest the account.
		wrapsWith: append([]string{runawayGuard}, everyParser...),
		suite:     retriesSuite, wrappers: inOrder("rotation.endFailedAttempts(original)"),
	},
	{
		id: "stop", name: "Stop", families: everyFamily, file: rotationFile, export: "streamWithRotation", optional: true,
		suite: stopSuite, wrappers: inOrder("rotation.ignoreCancels(original)"),
	},
}
