// Task is behind the npm scripts. Each task installs what it needs, so a machine with only Go and Node 20 can run any
// of them, on any system, from the module's root.
package main

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var tasks = map[string]func(args []string) error{
	"test":   test,
	"lint":   lint,
	"client": func([]string) error { return writeClient() },
	"demo":   script("e2e/demo.js"),
	"bench":  script("e2e/bench/index.js"),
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

// test runs every test, or only the JavaScript test files named.
func test(files []string) error {
	if err := installHost(); err != nil {
		return err
	}
	if len(files) > 0 {
		return nodeTest(files)
	}
	return errors.Join(
		checkClient(),
		run("go", "test", "-race", "./..."),
		installChromium(),
		nodeTest([]string{"patch/**/*.test.js", "plugin/**/*.test.js", "e2e/**/*.test.js"}),
	)
}

func nodeTest(files []string) error {
	return run("node", append([]string{"--test", "--test-reporter=spec"}, files...)...)
}

func lint([]string) error {
	if err := errors.Join(installNode(), install("tools", "package-lock.json", "npm", "ci")); err != nil {
		return err
	}
	failures := []error{
		run("node", "tools/node_modules/eslint/bin/eslint.js", "-c", "tools/eslint.config.js", "."),
		run("node", "tools/node_modules/typescript/bin/tsc"),
		checkClient(),
		run("go", "tool", "-modfile=tools/actionlint/go.mod", "actionlint"),
		run("go", "tool", "-modfile=tools/go.mod", "golangci-lint", "run"),
	}
	// Vet also compiles each system's own files, tests included.
	for _, system := range []string{"linux", "darwin", "windows"} {
		vet := exec.Command("go", "vet", "./...")
		vet.Env = append(os.Environ(), "GOOS="+system)
		failures = append(failures, show(vet, "for "+system))
	}
	return errors.Join(failures...)
}

func script(path string) func([]string) error {
	return func(args []string) error {
		if err := installHost(); err != nil {
			return err
		}
		return run("node", append([]string{filepath.FromSlash(path)}, args...)...)
	}
}

func run(name string, args ...string) error { return show(exec.Command(name, args...), "") }

// show runs a command in the open. Its error names it, since a task goes on after one fails.
func show(cmd *exec.Cmd, note string) error {
	line := strings.TrimSpace(strings.Join(cmd.Args, " ") + " " + note)
	log.Println(">", line)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("FAILED: %s: %w", line, err)
	}
	return nil
}
