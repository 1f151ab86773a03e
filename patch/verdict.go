package patch

import (
	"errors"
	"slices"
)

// A Verdict is the result of a proof.
type Verdict struct {
	// Findings describe the files as they are on disk, with one entry for each fix that concerns this release.
	Findings []Finding
	// Blocks are all the blocks that the package should have, in the order to write them. Every other file should have none.
	Blocks []Block
	// Problem says why the package is unsupported: no block can be proven, and the chat providers need one.
	Problem string
	// Failure says why the proof itself did not finish. That is no fault of the package, which must be left as it is.
	Failure string
	// Unsettled is set if a fix was left out for a cause that may pass, such as a busy machine. The verdict should
	// not be remembered.
	Unsettled bool
	// NodeSetting is set if another Node might prove a fix that is left out. The verdict holds while node.Setting is this.
	NodeSetting string
	// DamagedFiles are the files for want of which a fix is left out. They are missing, unreadable or malformed.
	DamagedFiles []string
	// Precedent is set if the verdict can be carried over to another release.
	Precedent *Precedent
	// KimiGetsReasoning is set if, with Blocks in force, the history sent to Kimi has reasoning_content.
	// Without it, Kimi refuses every request that follows a tool call.
	KimiGetsReasoning bool
	// LoadsLive is set if the blocks also work when they are loaded into a process that is already running.
	// They do not if the package took a copy of a function while it loaded.
	LoadsLive bool
}

// BlockFor returns the block that a file should have, or nil.
func (v Verdict) BlockFor(file string) *Block {
	if at := slices.IndexFunc(v.Blocks, func(block Block) bool { return block.File == file }); at >= 0 {
		return &v.Blocks[at]
	}
	return nil
}

// WithBlocksIn returns the verdict on the package when it has those of the proven blocks that isIn accepts, and no others.
func (v Verdict) WithBlocksIn(isIn func(*Block) bool) Verdict {
	v.Findings = slices.Clone(v.Findings)
	for at, finding := range v.Findings {
		switch block := v.BlockFor(finding.File); {
		case !finding.NeedsBlock:
		case block != nil && isIn(block):
			v.Findings[at].State, v.Findings[at].Detail = AlreadyFixed, ""
		default:
			v.Findings[at].State = NeedsPatch
		}
	}
	return v
}

// A Finding is the state of one fix.
type Finding struct {
	// ID is for programs, and Fix is the name that users see.
	ID  string `json:"id"`
	Fix string `json:"fix"`
	// File is where the fix's function is declared, or where it was looked for first.
	File  string `json:"file"`
	State State  `json:"state"`
	// Detail names the file, the probe and what happened.
	Detail string `json:"detail,omitempty"`
	// Reason is set if the fix is unsupported.
	Reason Reason `json:"reason,omitempty"`
	// SandboxOnly is set if no Node was there to confirm that it is unsupported.
	SandboxOnly bool `json:"sandboxOnly,omitempty"`
	// Families are the providers that the fix serves.
	Families []Family `json:"families"`
	// IsPath is set for a row that wraps nothing, and only checks that a provider's request passes through the fixes.
	IsPath bool `json:"isPath,omitempty"`
	// NeedsBlock is set if the fix is right only with its file's block, whether or not that is on disk.
	NeedsBlock bool `json:"-"`
}

// A State says what a file or a fix needs. It comes from behaviour alone.
type State string

// The states.
const (
	AlreadyFixed State = "already-fixed" // It is right as it is on disk, whether by our block or upstream's own work.
	NeedsPatch   State = "needs-patch"   // It is right with a block that is not on disk yet.
	Unsupported  State = "unsupported"   // It could not be proven right either way.
)

// A Reason says why a fix is unsupported, as a code that the page puts into words.
type Reason string

// The reasons.
const (
	NotFound      Reason = "not-found"       // No file exports the function.
	Constant      Reason = "constant"        // The function is a constant, which a block cannot replace.
	NotReached    Reason = "not-reached"     // The package's entry does not lead to the function's file.
	Bypassed      Reason = "bypassed"        // The provider's own request goes around the wrapped functions.
	CannotRun     Reason = "cannot-run"      // The function's file does not load, or a test of it cannot be run to its end.
	ProbeFailed   Reason = "probe-failed"    // The function is wrong with every wrapper, or a wrapper makes something else worse.
	NeedsOtherFix Reason = "needs-other-fix" // A fix that this one needs is unsupported.
	TimedOut      Reason = "timed-out"       // A probe ran out of time.
)

// A Family is a group of providers that Subscriptions serves with the same code.
type Family string

// The families.
const (
	Kimi   Family = "kimi"
	Chat   Family = "chat" // GLM, Qwen, Copilot and the other providers that use Kimi's format.
	Claude Family = "claude"
	Gemini Family = "gemini"
	Codex  Family = "codex"
)

// A reasonedError is why a fix is left out.
type reasonedError struct {
	error
	reason Reason
}

func (e reasonedError) Unwrap() error { return e.error }

func leftOut(reason Reason, err error) error {
	return reasonedError{err, reason}
}

// reasonOf returns the reason that an error carries, or ProbeFailed.
func reasonOf(err error) Reason {
	if reasoned, ok := errors.AsType[reasonedError](err); ok {
		return reasoned.reason
	}
	return ProbeFailed
}
