package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dsh-channel-guard/dsh-channel-guard/backup"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/guard"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
)

// app holds the flags that every command takes, and what is made from them.
type app struct {
	query     locate.Query
	backupDir string
	out       output
	guard     *guard.Guard
}

func newCommand() *cobra.Command {
	cobra.MousetrapHelpText = "" // Desktop starts the sidecar with no console to pause in.
	a := &app{out: newOutput()}
	root := a.checkCommand()
	root.Use = "dsh-channel-guard"
	root.Short = "Keep reasoning, answers and tool calls apart in DSH's Subscriptions plugin"
	root.Long = root.Short + ".\n\nWith no command, it runs check."
	root.Example = `  dsh-channel-guard                      # what does Subscriptions need?
  dsh-channel-guard check --diff         # what would be written?
  dsh-channel-guard apply --profile web  # patch it, then restart DSH
  dsh-channel-guard restore              # undo that, and hold the guard off`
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
	flags.BoolVar(&a.out.json, "json", a.out.json, "print JSON, as when stdout is not a terminal; --json=false prints text")
	root.AddCommand(a.checkCommand(), a.applyCommand(), a.restoreCommand(), a.watchCommand())
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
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
	cmd := &cobra.Command{
		Use:     "check",
		Short:   "Report what Subscriptions needs; exit 2 if it is unsupported",
		Example: "  dsh-channel-guard check --profile web --diff",
		Args:    noArguments,
	}
	diff := cmd.Flags().Bool("diff", false, "show what apply would write")
	cmd.RunE = func(*cobra.Command, []string) error {
		report, err := a.guard.Check()
		if err == nil && *diff {
			err = report.AddDiff()
		}
		if err != nil {
			return err
		}
		if err := a.out.print(report, func() { a.out.table(&guard.Applied{Report: report}) }); err != nil || report.Compatible {
			return err
		}
		return unsupportedExit
	}
	return cmd
}

func (a *app) applyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "apply",
		Short:   "Prove the patch, back up, patch, and lift a hold",
		Example: "  dsh-channel-guard apply --profile web",
		Args:    noArguments,
		RunE: func(*cobra.Command, []string) error {
			result, err := a.guard.Apply()
			if err != nil {
				return err
			}
			if err := a.out.print(result, func() { a.out.table(result) }); err != nil || result.Compatible {
				return err
			}
			if !a.out.json {
				return exitCode(1)
			}
			return errors.New(result.Summary())
		},
	}
}

func (a *app) restoreCommand() *cobra.Command {
	var request backup.Request
	cmd := &cobra.Command{
		Use:   "restore",
		Short: "Undo the patch, and hold the guard off until the next apply",
		Example: `  dsh-channel-guard restore
  dsh-channel-guard restore --receipt path/to/receipt.json
  dsh-channel-guard restore --cut`,
		Args: noArguments,
		RunE: func(*cobra.Command, []string) error {
			result, err := a.guard.Restore(request)
			if err != nil {
				return err
			}
			return a.out.print(result, func() { a.out.restored(result) })
		},
	}
	cmd.Flags().StringVar(&request.Receipt, "receipt", "", "undo the apply that wrote this receipt `FILE`")
	cmd.Flags().BoolVar(&request.Cut, "cut", false, "take out only the guard's blocks, keeping every other edit")
	cmd.MarkFlagsMutuallyExclusive("receipt", "cut")
	return cmd
}
