package watch

import (
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/guard"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/prover"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

// This file is the whole protocol between the sidecar and the plugin. Each message is one line of JSON.
//
// The sidecar writes a Hello to stdout, and then a Status whenever the state is new. The plugin may
// write a Request to stdin at any time, and closes stdin to stop the sidecar. Both sides ignore
// keys and lines that they do not know, so adding either needs no new protocol number.

// PluginVariable is set to 1 in the sidecar's environment by the plugin, which knows whether DSH must
// restart. The sidecar then leaves that out of its log, for the plugin to add with a LogLine request.
const PluginVariable = "DSH_CHANNEL_GUARD_PLUGIN"

// Hello is the first line, by which the plugin knows that it started the right program.
type Hello struct {
	Protocol int    `json:"protocol"`
	Type     string `json:"type"`
	Version  string `json:"version"`
}

// A Request is a line from the plugin.
type Request struct {
	Type RequestType `json:"type"`
	// Message is the line that a LogLine request adds.
	Message string `json:"message"`
	// Texts are the loaded modules that an Identify request asks about.
	Texts []string `json:"texts"`
}

// A RequestType says what the plugin wants.
type RequestType string

const (
	// Ping is answered by a Pong, between passes. A watcher that is stuck gives none.
	Ping RequestType = "ping"
	// Scan makes the watcher look at once, and is answered by a Status with Scanned set.
	Scan RequestType = "scan"
	// LogLine adds a line to guard.log, such as whether the patch is active. It has no answer.
	LogLine RequestType = "log"
	// Identify is answered by an Identified. With it the plugin need not know how a patch block is cut.
	Identify RequestType = "identify"
)

// Identified answers Identify with what Status.Sources would have for each text.
type Identified struct {
	Type    string   `json:"type"`
	Sources []string `json:"sources"`
}

// Pong answers Ping.
type Pong struct {
	Type string `json:"type"`
}

// A State is the outcome of one pass.
type State string

// The states.
const (
	StateApplied     State = "applied"     // This pass wrote the patch.
	StateOK          State = "ok"          // The package has the patch, or needs none.
	StateHeld        State = "held"        // The user restored it, so it is left alone.
	StateUnsupported State = "unsupported" // It has the faults, and no patch could be proven.
	StateMissing     State = "missing"     // Subscriptions is not installed.
	StateFailed      State = "failed"      // The guard could not do its work, and will try again.
)

// A Status is the state of the package on disk after a pass.
type Status struct {
	Type  string `json:"type"`
	State State  `json:"state"`
	// Level is "warn" if the user should see the message, and otherwise "info".
	Level string `json:"level"`
	// Message is the state in English. Summary is the same with no word about restarting DSH.
	Message string `json:"message"`
	Summary string `json:"summary"`
	// Scanned is set on the answer to a Scan, which is sent even if the state is not new.
	Scanned bool `json:"scanned,omitempty"`
	// Cause says why the state is failed. Problem says why Kimi is unprotected: it is always set
	// in the state unsupported, and in applied and ok if Kimi's fixes are among those left out.
	Cause   guard.Cause `json:"cause,omitempty"`
	Problem string      `json:"problem,omitempty"`
	// Trouble is what the user should be told is wrong with the package, if anything.
	Trouble Trouble `json:"trouble,omitempty"`

	// Root is the real path of the package, if it was found, and Profile the name of its profile, if that is known.
	Root    string `json:"root,omitempty"`
	Version string `json:"version,omitempty"`
	Profile string `json:"profile,omitempty"`
	// Receipt is the receipt's path, if this pass wrote to the package.
	Receipt string `json:"receipt,omitempty"`
	// PatchedAt is when a patch block was last written, in Unix milliseconds.
	PatchedAt int64 `json:"patchedAt,omitempty"`
	// Rival is set if dsh-kimi-channel-guard is installed, and Partial if some fix is unsupported.
	Rival   bool `json:"rival,omitempty"`
	Partial bool `json:"partial,omitempty"`

	// Fixes has the state of each fix, and Blocks the proven patch blocks that are on disk.
	// Both are empty if no proof was made: in the states held, missing and failed.
	Fixes  []guard.FixReport `json:"fixes"`
	Blocks []patch.Block     `json:"blocks"`
	// Protection and Families say how a DSH stands that runs this package with Blocks loaded, as a whole and by provider.
	Protection Cover         `json:"protection,omitempty"`
	Families   []FamilyCover `json:"families,omitempty"`
	// Sources has the SHA-256 of each JavaScript file that was proven, as Node decodes it and without patch
	// blocks. A patch block is proven only for a module that was loaded from that source.
	Sources map[string]string `json:"sources,omitempty"`
	// KimiGetsReasoning is set if, with Blocks loaded, Kimi's history carries its reasoning.
	KimiGetsReasoning bool `json:"kimiGetsReasoning"`
	// LoadsLive is set if Blocks were also proven when loaded into modules that had already run.
	LoadsLive bool `json:"loadsLive"`

	// LastPatchedVersion is the version of Subscriptions that was last patched here with Kimi protected.
	// If there is a Problem, GoBack is a command line that installs that version.
	LastPatchedVersion string `json:"lastPatchedVersion,omitempty"`
	GoBack             string `json:"goBack,omitempty"`
}

func newIdentified(texts []string) Identified {
	answer := Identified{Type: "identified", Sources: []string{}}
	for _, text := range texts {
		answer.Sources = append(answer.Sources, prover.SourceHash([]byte(text)))
	}
	return answer
}

func newStatus(state State, message string) Status {
	return Status{
		Type: "status", State: state, Level: "warn", Message: message, Summary: message,
		Fixes: []guard.FixReport{}, Blocks: []patch.Block{},
	}
}
