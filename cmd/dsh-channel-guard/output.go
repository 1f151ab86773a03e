package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/fatih/color"
	"github.com/mattn/go-isatty"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/guard"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/text"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

// output prints results as JSON or for a person. Package color itself heeds the terminal and NO_COLOR.
type output struct{ json bool }

func newOutput() output {
	return output{json: !isatty.IsTerminal(os.Stdout.Fd()) && !isatty.IsCygwinTerminal(os.Stdout.Fd())}
}

func (o output) print(result any, forPerson func()) error {
	if !o.json {
		forPerson()
		return nil
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

func say(format string, args ...any) { _, _ = fmt.Fprintf(color.Output, format, args...) }

func (output) table(result *guard.Applied) {
	for line := range strings.Lines(text.Escape(strings.ReplaceAll(result.Diff, "\r\n", "\n"), "\n\t")) {
		switch line[0] {
		case '+':
			line = color.GreenString("%s", line)
		case '-':
			line = color.RedString("%s", line)
		}
		say("%s", line)
	}
	say("%s %s\n%s\n\n", result.Package, result.Version, text.Line(result.Root))
	for _, finding := range result.Fixes {
		state := color.GreenString("%s", finding.State)
		switch {
		case finding.State == patch.NeedsPatch && result.Changed:
			state = color.GreenString("patched")
		case finding.State == patch.NeedsPatch:
			state = color.YellowString("%s", finding.State)
		case finding.State == patch.Unsupported:
			state = color.RedString("%s", finding.State)
		}
		say("  %-16s %-21s %s\n", finding.Fix, finding.File, state)
	}
	say("\n")
	warn(result.Warnings)
	say("%s\n", result.Summary())
}

func (output) restored(result *guard.Restored) {
	warn(result.Warnings)
	switch {
	case len(result.Files) == 0:
		say("No file in %s needed restoring.\n", text.Line(result.Root))
	case result.Cut:
		say("Cut the guard's blocks out of %s. Restart DSH to unload them.\n", strings.Join(result.Files, ", "))
	default:
		say("Restored %s. Restart DSH to unload the patch.\n", strings.Join(result.Files, ", "))
	}
	say("The guard is on hold until you run `dsh-channel-guard apply`.\n")
}

func warn(warnings []string) {
	for _, warning := range warnings {
		say("%s %s\n", color.YellowString("Warning:"), warning)
	}
}
