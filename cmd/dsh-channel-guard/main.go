// Command dsh-channel-guard keeps reasoning, answers and tool calls apart in DSH's Subscriptions
// plugin. This package owns flags, output and exit codes.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/prover"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/text"
)

// An exitCode ends a command that has already said all it has to say.
type exitCode int

const (
	// failureExit promises that the package was not changed.
	failureExit exitCode = 1
	// unprotectedExit means that Kimi is wrong on this version, even with the patch.
	unprotectedExit exitCode = 2
	// startAgainExit asks the plugin to put the sidecar's file back and start it again.
	startAgainExit exitCode = 75
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() {
	var err error
	if len(os.Args) == 3 && os.Args[1] == prover.ChildCommand {
		err = prover.Child(os.Args[2], os.Stdout)
	} else {
		debug.SetGCPercent(400) // Most commands then end before their first collection.
		err = newCommand().Execute()
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	} else if err != nil {
		printError(text.Line(err.Error()))
		os.Exit(int(failureExit))
	}
}

func printError(line string) { fmt.Fprintln(os.Stderr, "dsh-channel-guard:", line) }
