package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strings"
)

// test runs every test, or only the JavaScript test files that are named. It goes on after a step fails.
func test(files []string) error {
	if err := installHost(); err != nil {
		return err
	}
	if len(files) > 0 {
		return nodeTest(files...)
	}
	return errors.Join(
		checkClient(),
		goTest(),
		installBrowser(),
		// Node's test runner leaves node_modules out by itself.
		nodeTest("**/*.test.js"),
	)
}

// goTestLimit is for each package. Go's own 10 minutes leave too little to spare on a busy machine with two cores.
const goTestLimit = "-timeout=30m"

// goTest runs the Go tests under the race detector, except those of package patch. They make many proofs,
// and the detector slows the JavaScript engine so much that it would change what fits in a proof's time limit.
func goTest() error {
	listed, err := exec.Command("go", "list", "./...").Output()
	if err != nil {
		return fmt.Errorf("FAILED: go list ./...: %w", err)
	}
	others := slices.DeleteFunc(strings.Fields(string(listed)), func(pkg string) bool { return path.Base(pkg) == "patch" })
	return errors.Join(
		run("go", "test", goTestLimit, "./patch"),
		run("go", append([]string{"test", goTestLimit, "-race"}, others...)...),
	)
}

func nodeTest(filesAndFlags ...string) error {
	// Node would leave one core idle, which on a machine with two means one file at a time.
	concurrency := fmt.Sprintf("--test-concurrency=%d", runtime.NumCPU())
	return runNodeWithSidecar(append([]string{"--test", "--test-reporter=spec", concurrency}, filesAndFlags...)...)
}
