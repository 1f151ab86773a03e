package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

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
	sayDiff(result.Diff)
	say("%s %s\n%s\n\n", result.Package, result.Version, text.Line(result.Root))
	// The colours are only in the last column, where they cannot upset the alignment.
	columns := tabwriter.NewWriter(color.Output, 0, 0, 2, ' ', 0)
	for _, fix := range result.FixesNow() {
		_, _ = fmt.Fprintf(columns, "  %s\t%s\t%s\n", fix.Fix, text.Line(fix.File), describe(fix))
	}
	_ = columns.Flush()
	say("\n")
	warn(result.Warnings)
	say("%s\n", result.Message())
}

func sayDiff(diff string) {
	for line := range strings.Lines(text.Escape(strings.ReplaceAll(diff, "\r\n", "\n"), "\n\t")) {
		switch line[0] {
		case '+':
			line = color.GreenString("%s", line)
		case '-':
			line = color.RedString("%s", line)
		}
		say("%s", line)
	}
}

func describe(fix guard.FixReport) string {
	switch {
	case fix.State == patch.Unsupported:
		return color.RedString("unsupported")
	case fix.State == patch.NeedsPatch:
		return color.YellowString("needs the patch")
	case fix.Patched:
		return color.GreenString("patched")
	}
	return color.GreenString("ok")
}

func (output) restored(result *guard.Restored) {
	warn(result.Warnings)
	say("%s\n", result.Message())
}

func warn(warnings []string) {
	for _, warning := range warnings {
		say("%s %s\n", color.YellowString("Warning:"), warning)
	}
}
