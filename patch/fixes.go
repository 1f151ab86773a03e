// Package patch owns the channel-isolation patch: the table of fixes, the JavaScript that they
// append, and the proof that decides which of them a package needs. It reads bytes and writes nothing.
//
// In this package a block is always a patch block: the marked code that is appended to a file.
package patch

import "slices"

// A fix is one row of the table. It puts a wrapper around one exported function, if that function fails its probes.
//
// A row with no wrappers is a path. It only checks that a provider's own request passes through the fixes before it.
type fix struct {
	// id is how programs and other rows know the fix. It is in kebab case, and never changes.
	id string
	// name is shown to users. Their scripts may match it in the JSON, so it does not change either.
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
	// wrapsWith names the rows whose wrappers this one keeps harmless. While any of them wraps, so does this row if it
	// can, even though its function passes its probes.
	wrapsWith []string
	// mendedBy, for a path, names a row whose wrapper may put the path right though that row has no fault of its own.
	mendedBy string
	// fallbacks go around this row's wrapper, each while another row has none.
	fallbacks []fallback
	// suite builds the probes. It is called on demand, since most runs remember their verdict.
	suite func() suite
	// suiteIfConstant, if it is set, is enough for a function that cannot be wrapped.
	suiteIfConstant func() suite
	// wrappers lists what may put the function right, best first, given the first probe that it failed, or nil.
	wrappers func(fault error) []wrapper
}

// A fallback keeps a wrapper from doing harm without the row that would have prevented it.
type fallback struct {
	without string
	// function is the JavaScript function to apply to the wrapper.
	function string
}

func (f *fix) isPath() bool { return f.wrappers == nil }

// The usual files of the functions that the guard exists for.
const (
	wireFile     = "lib/wire.js"
	messagesFile = "lib/messages.js"
	kimiFile     = "lib/vendors/kimi.js"
)

var everyFamily = []Family{Kimi, Chat, Claude, Gemini, Codex}

// providerExport is the function with which each provider makes a request and streams its reply.
const providerExport = "streamOnce"

// The ids of the rows that other rows need.
const (
	chatHistory       = "chat-history"
	chatStream        = "chat-stream"
	claudeHistory     = "claude-history"
	claudeStream      = "claude-stream"
	geminiHistory     = "gemini-history"
	geminiStream      = "gemini-stream"
	codexHistory      = "codex-history"
	retries           = "retries"
	kimiReasoningPath = "kimi-reasoning-path"
)

// fixes is the table. A function comes before those that call it, which is the order in which failures are blamed.
// Files are written in this order too, so history is right before any tool call is let through.
var fixes = slices.Concat(builderFixes, parserFixes, vendorFixes, layerFixes, paths)

var paths = []*fix{
	{
		id: kimiReasoningPath, name: "Kimi reasoning path", families: []Family{Kimi}, file: kimiFile, export: providerExport, optional: true,
		// Upstream may have fixed the builder's leak, and still not send Kimi its reasoning.
		needs: []string{chatHistory}, mendedBy: chatHistory, suite: kimiReasoningPathSuite,
	},
	pathOf("kimi-path", "Kimi path", Kimi, "kimi", pathSuite("kimi", chatPathReply), chatHistory, chatStream),
	pathOf("glm-path", "GLM path", Chat, "glm", pathSuite("glm", chatPathReply), chatHistory, chatStream),
	pathOf("claude-path", "Claude path", Claude, "claude", pathSuite("claude", claudePathReply), claudeHistory, claudeStream),
	pathOf("gemini-path", "Gemini path", Gemini, "antigravity", pathSuite("antigravity", geminiPathReply), geminiHistory, geminiStream),
	pathOf("codex-path", "Codex path", Codex, "codex", pathSuite("codex", noReplyToCheck), codexHistory),
}

func pathOf(id, name string, family Family, provider string, suite func() suite, along ...string) *fix {
	return &fix{
		id: id, name: name, families: []Family{family}, file: "lib/vendors/" + provider + ".js", export: providerExport,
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

// inOrder is for a fix whose wrappers do not depend on the fault.
func inOrder(wrappers ...wrapper) func(fault error) []wrapper {
	return func(error) []wrapper { return wrappers }
}
