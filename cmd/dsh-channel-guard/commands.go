package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dsh-channel-guard/dsh-channel-guard/backup"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/guard"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/text"
)

// app has the flags that every command takes, and what is made from them.
type app struct {
	query     locate.Query
	backupDir string
	json      bool
	guard     *guard.Guard
}

func newCommand() *cobra.Command {
	cobra.MousetrapHelpText = "" // Desktop starts the sidecar with no console to pause in.
	cobra.EnableCaseInsensitive = true
	a := &app{}
	root := a.checkCommand()
	root.Use, root.Aliases = "dsh-channel-guard", nil
	root.Short = "Keep reasoning, answers and tool calls apart in DSH's Subscriptions plugin"
	root.Long = root.Short + ".\n\nWith no command, it runs check."
	root.Example = examples("status", "check --diff", "apply --profile web", "restore")
	root.Version = buildinfo.Version
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage, root.CompletionOptions.DisableDefaultCmd = true, true, true
	root.SetFlagErrorFunc(usageError)
	root.PersistentPreRunE = a.prepare

	flags := root.PersistentFlags()
	flags.StringVar(&a.query.Target, "target", "", "the Subscriptions package `DIR`")
	flags.StringVar(&a.query.ProfileDir, "profile-dir", "", "find the package from this DSH profile `DIR`")
	flags.StringVar(&a.query.Profile, "profile", "", "find the package in the profile with this `NAME` under DSH_HOME")
	flags.StringVar(&a.backupDir, "backup-dir", "", "keep backups in `DIR` (default $DSH_HOME/state/kimi-channel-guard)")
	flags.BoolVar(&a.json, "json", !isTerminal(), "print JSON, as when stdout is not a terminal; --json=false prints text")
	root.AddCommand(a.checkCommand(), a.applyCommand(), a.restoreCommand(), a.watchCommand())
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	names := strings.Fields(cmd.CommandPath())[1:]
	return fmt.Errorf("%w; see `%s`", err, text.OwnCommand(append(names, "--help")...))
}

// subcommand describes a command that takes no arguments. example is what follows its name in the help.
func subcommand(name, short, example string) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Example: examples(name + " " + example), Args: noArguments}
}

// examples returns the lines for a command's help, each of which can be run as it is.
func examples(argumentLists ...string) string {
	var lines []string
	for _, arguments := range argumentLists {
		lines = append(lines, "  "+text.OwnCommand(strings.Fields(arguments)...))
	}
	return strings.Join(lines, "\n")
}

func noArguments(cmd *cobra.Command, args []string) error {
	if err := cobra.NoArgs(cmd, args); err != nil {
		return usageError(cmd, err)
	}
	return nil
}

func (a *app) prepare(cmd *cobra.Command, _ []string) (err error) {
	// An unset shell variable must not turn a named package into a search.
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == "" {
			err = usageError(cmd, fmt.Errorf("--%s is empty", flag.Name))
		}
	})
	if err == nil {
		a.guard, err = guard.New(a.query, a.backupDir)
	}
	return err
}

func (a *app) checkCommand() *cobra.Command {
	cmd := subcommand("check", "Show whether Subscriptions is patched, and change nothing (also: status)", "--profile web --diff")
	cmd.Aliases = []string{"status"}
	diff := cmd.Flags().Bool("diff", false, "show what apply would write")
	cmd.RunE = func(*cobra.Command, []string) error {
		report, err := a.guard.Check()
		if err == nil && *diff {
			err = report.AddDiff()
		}
		if err != nil {
			return err
		}
		if err := a.print(report); err != nil || report.Compatible {
			return err
		}
		if report.KimiTimedOut() {
			return failureExit
		}
		return unprotectedExit
	}
	return cmd
}

func (a *app) applyCommand() *cobra.Command {
	cmd := subcommand("apply", "Test the patch, back up and patch Subscriptions, and turn the guard on", "--profile web")
	cmd.RunE = func(*cobra.Command, []string) error {
		result, err := a.guard.Apply()
		if err != nil {
			return err
		}
		if err := a.print(result); err != nil || result.Compatible {
			return err
		}
		if a.json {
			printError(result.Summary())
		}
		if result.Changed {
			return unprotectedExit
		}
		return failureExit
	}
	return cmd
}

func (a *app) restoreCommand() *cobra.Command {
	var request backup.Request
	cmd := subcommand("restore", "Undo the patch, and turn the guard off until the next apply", "--profile web")
	cmd.RunE = func(*cobra.Command, []string) error {
		result, err := a.guard.Restore(request)
		if err != nil {
			return err
		}
		return a.print(result)
	}
	cmd.Flags().StringVar(&request.Receipt, "receipt", "", "undo the apply that wrote this receipt `FILE`")
	cmd.Flags().BoolVar(&request.Cut, "cut", false, "take out only this guard's patch, and never undo dsh-kimi-channel-guard's")
	cmd.MarkFlagsMutuallyExclusive("receipt", "cut")
	return cmd
}
