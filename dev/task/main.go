// Task is behind the npm scripts. Each task installs what it needs, so a machine with only Go, Node 20 and Python can
// run any of them, on any system, from the module's root.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/gobuild"
)

var tasks = map[string]func(args []string) error{
	"test":      test,
	"lint":      lint,
	"client":    func([]string) error { return writeClient() },
	"demo":      script("e2e/demo.js"),
	"bench":     script("e2e/bench/index.js"),
	"canary":    script("e2e/canary/index.js"),
	"set-owner": setOwner,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 || tasks[os.Args[1]] == nil {
		log.Fatalf("usage: task %s", strings.Join(slices.Sorted(maps.Keys(tasks)), "|"))
	}
	if err := tasks[os.Args[1]](os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

// script makes a task of a Node script that drives DSH.
func script(path string) func([]string) error {
	return func(args []string) error {
		if err := installHost(); err != nil {
			return err
		}
		return runNodeWithSidecar(append([]string{filepath.FromSlash(path)}, args...)...)
	}
}

// runNodeWithSidecar builds the sidecar once, for every process that Node starts. e2e/harness reads E2E_SIDECAR.
func runNodeWithSidecar(args ...string) error {
	dir, err := os.MkdirTemp("", "guard-sidecar-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	sidecar := filepath.Join(dir, "dsh-channel-guard")
	if runtime.GOOS == "windows" {
		sidecar += ".exe"
	}
	log.Println("> go build", gobuild.Main)
	if err := gobuild.Build(".", sidecar); err != nil {
		return fmt.Errorf("FAILED: %w", err)
	}
	node := exec.Command("node", args...)
	node.Env = append(os.Environ(), "E2E_SIDECAR="+sidecar)
	return show(node, "")
}

func run(name string, args ...string) error { return show(exec.Command(name, args...), "") }

// show prints a command and runs it on this terminal. The error names the command, since a task goes on after one fails.
func show(cmd *exec.Cmd, note string) error {
	line := strings.TrimSpace(strings.Join(cmd.Args, " ") + " " + note)
	log.Println(">", line)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("FAILED: %s: %w", line, err)
	}
	return nil
}
