package guard

import (
	"fmt"
	"strings"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/text"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

// Summary says in one line what state the package is in, and what to do next. It leaves out
// whether DSH must restart, which only the plugin can know.
func (a *Applied) Summary() string {
	name := strings.TrimSpace("Subscriptions " + a.Version)
	needsBlocks, needsEdits := len(a.Proof.Blocks) > 0, len(a.Proof.Edits) > 0
	switch {
	case a.Held:
		return fmt.Sprintf("Channel Guard is turned off for %s, because its patch was undone with restore. %s", name, adviseTurningOn(a.applyCommand))
	case !a.Compatible && !a.IsUnsupported():
		return fmt.Sprintf("Kimi is not protected on %s. %s %s", name, a.describeOtherFixes(), a.adviseOnKimi())
	case !a.Compatible && a.Changed:
		return fmt.Sprintf("%s is unsupported, so the earlier patch was taken out: %s. %s", name, a.Problem, a.adviseOnKimi())
	case !a.Compatible:
		return fmt.Sprintf("%s is unsupported, and no file was changed: %s. %s", name, a.Problem, a.adviseOnKimi())
	case a.Changed && needsBlocks:
		return fmt.Sprintf("Applied channel isolation patch to %s.", name)
	case a.Changed:
		return fmt.Sprintf("Took the earlier patch out of %s, since no fix in it still applies.", name)
	case needsEdits && needsBlocks:
		return fmt.Sprintf("%s needs the patch. To apply it, run `%s`.", name, a.applyCommand)
	case needsEdits:
		return fmt.Sprintf("%s has an earlier patch in which no fix still applies. To take it out, run `%s`.", name, a.applyCommand)
	case needsBlocks && a.Partial:
		return name + " is partly patched by Channel Guard."
	case needsBlocks:
		return name + " is patched by Channel Guard, and the patch is up to date."
	case a.Partial:
		return name + " needs no patch for Kimi, but not every provider could be covered."
	}
	return name + " keeps reasoning, answers and tool calls apart by itself, so it needs no patch."
}

// Message is Summary for someone whose DSH may not know of a change yet.
func (a *Applied) Message() string {
	if !a.Changed {
		return a.Summary()
	}
	return fmt.Sprintf("%s Restart DSH fully to load it. Backup receipt: %s", a.Summary(), text.Line(a.Receipt))
}

// Message says what was restored, and how to turn the guard on again.
func (r *Restored) Message() string {
	done := fmt.Sprintf("There was no patch to take out of %s.", text.Line(r.Root))
	if len(r.Files) > 0 {
		done = fmt.Sprintf("Took the patch out of %s. Restart DSH to be sure that it is unloaded.", text.Line(strings.Join(r.Files, ", ")))
	}
	if r.Cut {
		done += fmt.Sprintf("\nIn case you had edited inside the patch, %s has copies of the files as they were.", text.Line(r.copyDir))
	}
	return done + "\nChannel Guard is turned off. " + adviseTurningOn(r.applyCommand)
}

func adviseTurningOn(applyCommand string) string {
	return "To turn it on, type `/channel-guard apply` in DSH, or run `" + applyCommand + "`."
}

// describeOtherFixes says how the fixes stand that could be proven, though Kimi's could not.
func (a *Applied) describeOtherFixes() string {
	switch {
	case len(a.Proof.Edits) > 0 && !a.Changed:
		return fmt.Sprintf("To apply the fixes that did pass their tests, run `%s`.", a.applyCommand)
	case len(a.Proof.Blocks) == 0:
		return "No fix would help it."
	}
	return "Only the fixes that passed their tests are applied."
}

// adviseOnKimi says what will fail, and gives a step that changes something. Reinstalling helps only a damaged package.
func (r *Report) adviseOnKimi() string {
	if r.Proof.Damaged {
		return "One of its files is missing or cannot be read. If it stays so, remove Subscriptions in DSH and add it again."
	}
	if r.KimiTimedOut() {
		return fmt.Sprintf("The test of Kimi's fixes ran out of time, perhaps on a busy machine. The background program tries again by itself, or you can run `%s`.", r.applyCommand)
	}
	advice := "Until an update of Channel Guard supports this version, Kimi may lose answers and tool calls, or refuse to go on after a tool call."
	version := r.LastPatchedVersion()
	if version == "" {
		return advice
	}
	advice += fmt.Sprintf(" The last version patched here for Kimi was %s. To go back to it, uninstall Subscriptions and add %s@%[1]s on DSH's Plugins page", version, locate.Name)
	if command := r.GoBackCommand(); command != "" {
		return advice + ", or run `" + command + "`."
	}
	return advice + "."
}

// GoBackCommand returns the command line that installs LastPatchedVersion in place of one on which Kimi is unprotected, or "".
func (r *Report) GoBackCommand() string {
	if r.Compatible || r.KimiTimedOut() {
		return ""
	}
	profile, version := r.Profile(), r.LastPatchedVersion()
	if profile == "" || version == "" {
		return ""
	}
	return text.Command("dsh", "plugin", "--profile", profile, "add", locate.Name+"@"+version)
}

func unsupportedFixWarning(finding patch.Finding) string {
	// Such a finding is about a provider's whole request, whose fixes are written all the same.
	if finding.IsPath {
		return fmt.Sprintf("It could not be confirmed that the patch works on the %s: %s.", finding.Fix, finding.Detail)
	}
	return fmt.Sprintf("The %s fix is left out, since it could not be proven: %s.", finding.Fix, finding.Detail)
}

func rivalWarning(pkg locate.Package) string {
	warning := locate.Rival + " is still installed. It rewrites the same files at every boot and ignores a restore, so remove it on DSH's Plugins page"
	if profile := pkg.Profile(); profile != "" {
		return warning + ", or run `" + text.Command("dsh", "plugin", "--profile", profile, "remove", locate.Rival) + "`."
	}
	return warning + "."
}
