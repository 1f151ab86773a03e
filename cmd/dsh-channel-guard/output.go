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

func isTerminal() bool {
	return isatty.IsTerminal(os.Stdout.Fd()) || isatty.IsCygwinTerminal(os.Stdout.Fd())
}

// print prints a result as JSON or for a person. Package color itself heeds the terminal and NO_COLOR.
func (a *app) print(result any) error {
	if a.json {
		return printJSON(result, "  ")
	}
	switch result := result.(type) {
	case *guard.Report:
		sayTable(&guard.Applied{Report: result})
	case *guard.Applied:
		sayTable(result)
	case *guard.Restored:
		sayEnding(result.Warnings, result.Message())
	}
	return nil
}

func printJSON(value any, indent string) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func say(format string, args ...any) { _, _ = fmt.Fprintf(color.Output, format, args...) }

func sayTable(result *guard.Applied) {
	sayDiff(result.Diff)
	say("%s %s\n%s\n\n", result.Package, result.Version, text.Line(result.Root))
	// The colours are only in the last column, where they cannot upset the alignment.
	columns := tabwriter.NewWriter(color.Output, 0, 0, 2, ' ', 0)
	for _, fix := range result.FixesNow() {
		_, _ = fmt.Fprintf(columns, "  %s\t%s\t%s\n", fix.Fix, text.Line(fix.File), describe(fix))
	}
	_ = columns.Flush()
	say("\n")
	sayEnding(result.Warnings, result.Message())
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

func sayEnding(warnings []string, message string) {
	for _, warning := range warnings {
		say("%s %s\n", color.YellowString("Warning:"), warning)
	}
	say("%s\n", message)
}
