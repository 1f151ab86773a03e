package patch

import "slices"

// KimiFault returns the unsupported finding that leaves Kimi wrong even with the verdict's blocks, or nil.
// Where one fix is left out for want of another, it returns that other.
func (v Verdict) KimiFault() (fault *Finding) {
	for i, finding := range v.Findings {
		if finding.State != Unsupported {
			continue
		}
		isEssential := finding.ID == chatHistory || finding.ID == chatStream
		// A finding about Kimi alone may mean only that it could not be tested, while the chat fixes serve it well.
		showsKimiWrong := slices.Equal(finding.Families, []Family{Kimi}) && (finding.Reason == Bypassed || !v.KimiGetsReasoning)
		if (isEssential || showsKimiWrong) && (fault == nil || fault.Reason == NeedsOtherFix) {
			fault = &v.Findings[i]
		}
	}
	return fault
}
