package main

import (
	"bufio"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/text"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/watch"
)

func (a *app) watchCommand() *cobra.Command {
	cmd := subcommand("watch", "Patch now and after every upgrade, unless turned off; the plugin runs this", "--profile web")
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

		log := watch.NewLog(os.Stderr, os.Getenv(watch.PluginVariable) == "1")
		watcher := watch.Watcher{Guard: a.guard, Rescan: *rescan, Requests: readRequests(), Log: log}
		watcher.Send = func(line any) {
			if a.json {
				_ = printJSON(line, "")
			}
		}
		if err := watcher.Run(ctx); err != nil {
			printError(text.Line(err.Error()))
			return startAgainExit
		}
		return nil
	}
	return cmd
}

// readRequests returns the requests on stdin, in a channel that closes when stdin does. It follows
// only a pipe, because under nohup or a service manager stdin is empty from the start.
func readRequests() <-chan watch.Request {
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return nil
	}
	requests := make(chan watch.Request)
	go func() {
		defer close(requests)
		for lines := bufio.NewReader(os.Stdin); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			var request watch.Request
			if disk.ParseJSON(line, &request) == nil {
				requests <- request
			}
		}
	}()
	return requests
}
