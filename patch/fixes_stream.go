package patch

// parserFixes are the rows for the functions that turn a vendor's reply into DSH's chunks.
var parserFixes = []*fix{
	{
		id: chatStream, name: "chat stream", families: []Family{Kimi, Chat}, file: wireFile, export: "openaiChatStream", essential: true,
		// Once a call gets through, Kimi refuses the rest of the session unless its reasoning comes back with it.
		needs: []string{kimiReasoningPath},
		suite: chatSuite, wrappers: inOrder("streams.isolateStream(original, streams.chat)"), fallback: withoutRetries,
	},
	{
		id: claudeStream, name: "Claude stream", families: []Family{Claude}, file: wireFile, export: "anthropicStream",
		suite: anthropicSuite, wrappers: inOrder("streams.isolateStream(original, streams.anthropic)"), fallback: withoutRetries,
	},
	{
		id: geminiStream, name: "Gemini stream", families: []Family{Gemini}, file: wireFile, export: "googleStream",
		suite: googleSuite, wrappers: inOrder("streams.isolateStream(original, streams.google)"), fallback: withoutRetries,
	},
}

// A parser's wrapper parts the calls of two attempts that would otherwise merge, and then DSH would run both.
var withoutRetries = &fallback{without: retries, function: "rotation.endBrokenCalls"}

const rotationFile = "lib/stream-rotate.js"

// layerFixes are the rows for the functions that every provider's reply passes through.
var layerFixes = []*fix{
	{
		id: "runaway-guard", name: "runaway guard", families: everyFamily, file: "lib/runaway-guard.js", export: "withRunawayGuard", optional: true,
		suite: runawaySuite, wrappers: inOrder("loops.stopOnlyLoops(original)"),
	},
	{
		id: "sentinel", name: "sentinel", families: []Family{Kimi, Chat, Claude, Gemini}, file: "lib/sentinel.js", export: "withSoftFailureSentinel", optional: true,
		wrapsWith: []string{chatStream, claudeStream, geminiStream},
		suite:     sentinelSuite, wrappers: inOrder("sentinel.keepWindow(original)"),
	},
	{
		id: retries, name: "retries", families: everyFamily, file: rotationFile, export: "streamWithRotation", optional: true,
		// The inner wrapper reaches the custom vendors that were made before the blocks were loaded. A restart does
		// that too, so it is no reason by itself to patch this file.
		suite: retriesSuite, wrappers: inOrder("rotation.keepAttemptsApart(vendors.reasoningOnRequest(original))"),
	},
	{
		id: "stop", name: "Stop", families: everyFamily, file: rotationFile, export: "streamWithRotation", optional: true,
		suite: stopSuite, wrappers: inOrder("rotation.ignoreCancels(original)"),
	},
}
