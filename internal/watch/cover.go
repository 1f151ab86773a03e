package watch

import (
	"slices"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/guard"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

// A Trouble is a code for what is wrong with the package, which the plugin puts into words.
type Trouble string

// The troubles.
const (
	Unsupported Trouble = "unsupported"   // No patch could be proven.
	KimiLeftOut Trouble = "kimi-left-out" // Other fixes could be proven, but not Kimi's.
	LeftOut     Trouble = "left-out"      // Some other fix could not be proven, or not in time.
	PatchFailed Trouble = "patch-failed"  // The guard could not do its work.
)

func troubleOf(r *guard.Report) Trouble {
	switch {
	case r.IsUnsupported():
		return Unsupported
	// A test that ran out of time is tried again, so it is no reason to change Subscriptions.
	case !r.Compatible && !r.KimiTimedOut():
		return KimiLeftOut
	case r.Partial:
		return LeftOut
	}
	return ""
}

// A Cover says how well some fixes, taken together, protect the providers that they serve.
type Cover string

// The covers.
const (
	Protected   Cover = "protected"   // Every fix that is needed is made.
	Partial     Cover = "partial"     // Some are made and others are not, or a provider could not be shown to use them.
	Unprotected Cover = "unprotected" // Fixes are needed, and none is made.
	NotNeeded   Cover = "not-needed"  // The code is right with no patch.
)

// A FamilyCover is the cover of one family of providers, with the reasons why it is not whole.
type FamilyCover struct {
	Family  patch.Family   `json:"family"`
	State   Cover          `json:"state"`
	Reasons []patch.Reason `json:"reasons"`
}

// coverOf sums up the fixes, as a whole and for each family that they serve.
func coverOf(fixes []guard.FixReport, isKimiRight bool) (whole Cover, families []FamilyCover) {
	for _, family := range []patch.Family{patch.Kimi, patch.Chat, patch.Claude, patch.Gemini, patch.Codex} {
		own := slices.DeleteFunc(slices.Clone(fixes), func(fix guard.FixReport) bool { return !slices.Contains(fix.Families, family) })
		if len(own) == 0 {
			continue
		}
		state, reasons := sumUp(own)
		// The fixes that every provider shares do not make up for those that Kimi cannot do without.
		if family == patch.Kimi && !isKimiRight {
			state = Unprotected
		}
		families = append(families, FamilyCover{family, state, reasons})
	}
	whole, _ = sumUp(fixes)
	// A release that is right for Kimi by itself is partly protected, though it has no fix of ours.
	if whole == Unprotected && isKimiRight {
		whole = Partial
	}
	return whole, families
}

func sumUp(fixes []guard.FixReport) (Cover, []patch.Reason) {
	var anyMade, anyLeftOut, anyUnconfirmed bool
	reasons := []patch.Reason{}
	for _, fix := range fixes {
		isLacking := fix.State != patch.AlreadyFixed
		anyMade = anyMade || fix.Patched
		anyLeftOut = anyLeftOut || (isLacking && !fix.IsPath)
		anyUnconfirmed = anyUnconfirmed || (isLacking && fix.IsPath)
		if fix.Reason != "" && !slices.Contains(reasons, fix.Reason) {
			reasons = append(reasons, fix.Reason)
		}
	}
	switch {
	case anyLeftOut && !anyMade:
		return Unprotected, reasons
	case anyLeftOut || anyUnconfirmed:
		return Partial, reasons
	case anyMade:
		return Protected, reasons
	}
	return NotNeeded, reasons
}
