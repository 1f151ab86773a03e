package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/watch"
)

func (a *app) watchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "watch",
		Short:   "Patch now and after every upgrade, unless held; the plugin runs this",
		Example: "  dsh-channel-guard watch --profile web",
		Args:    noArguments,
	}
	rescan := cmd.Flags().Duration("rescan", watch.DefaultRescan, "how often to look even without a file event")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *rescan <= 0 {
			return usageError(cmd, errors.New("--rescan must be more than zero"))
		}
		// Go keeps memory for each core that it has run on, and only the proof, in its own process, can use several.
		runtime.GOMAXPROCS(1)
		debug.SetGCPercent(25) // By default, 4 MiB of rescans' garbage would gather before each collection.
		// Once DSH is gone nobody reads our output, but the pass must still finish and be logged.
		signal.Ignore(syscall.SIGPIPE)
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		go onStdinClosed(stop)

		send := func(line any) {
			if a.out.json {
				_ = json.NewEncoder(os.Stdout).Encode(line)
			}
		}
		send(map[string]any{"type": "hello", "protocol": buildinfo.Protocol, "version": buildinfo.Version})
		log := watch.NewLog(os.Stderr)
		watch.Run(ctx, a.guard, *rescan, func(status watch.Status) {
			log(status)
			send(status)
		})
		return nil
	}
	return cmd
}

// onStdinClosed follows only a pipe. Under nohup or a service manager, stdin is empty from the start.
func onStdinClosed(stop func()) {
	if info, err := os.Stdin.Stat(); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}
}
