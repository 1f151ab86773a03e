package main

import (
	"errors"
	"os"
	"os/exec"
)

// lint runs every check of the source. It goes on after one fails.
func lint([]string) error {
	if err := errors.Join(installNode(), installPackages("tools")); err != nil {
		return err
	}
	failures := []error{
		run("node", "tools/node_modules/eslint/bin/eslint.js", "-c", "tools/eslint.config.js", "."),
		run("node", "tools/node_modules/typescript/bin/tsc"),
		checkClient(),
		run("go", "tool", "-modfile=tools/actionlint/go.mod", "actionlint"),
		run("go", "tool", "-modfile=tools/go.mod", "golangci-lint", "run"),
		// The formatter, unlike the linters, also reads the files of other systems. It prints what it would change.
		run("go", "tool", "-modfile=tools/go.mod", "golangci-lint", "fmt", "--enable=gofmt", "--diff"),
	}
	// Vet compiles each system's own files, tests included.
	for _, system := range []string{"linux", "darwin", "windows"} {
		vet := exec.Command("go", "vet", "./...")
		vet.Env = append(os.Environ(), "GOOS="+system)
		failures = append(failures, show(vet, "for "+system))
	}
	return errors.Join(failures...)
}
