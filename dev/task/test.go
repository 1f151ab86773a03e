package main

import (
	"errors"
	"fmt"
	"runtime"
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
		// The race detector slows the JavaScript engine about tenfold, so Go's own limit of 10 minutes is too short for two cores.
		run("go", "test", "-race", "-timeout=45m", "./..."),
		installBrowser(),
		// Node's test runner leaves node_modules out by itself.
		nodeTest("**/*.test.js"),
	)
}

func nodeTest(filesAndFlags ...string) error {
	// Node would leave one core idle, which on a machine with two means one file at a time.
	concurrency := fmt.Sprintf("--test-concurrency=%d", runtime.NumCPU())
	return runNodeWithSidecar(append([]string{"--test", "--test-reporter=spec", concurrency}, filesAndFlags...)...)
}
