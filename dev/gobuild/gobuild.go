// Package gobuild compiles the sidecar in one way for a release, for the tests and on a user's machine.
package gobuild

import (
	"fmt"
	"os"
	"os/exec"
)

// Main is the sidecar's package, relative to the module's root.
const Main = "./cmd/dsh-channel-guard"

// Command prepares the go command in dir, with settings that keep its result independent of this machine.
// The variables in env are added last, so they can choose another platform or toolchain.
func Command(dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS=-mod=readonly", "GOWORK=off", "GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140=off")
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// Build writes a static, stripped, reproducible sidecar to out from the module in dir.
//
// It stamps no commit, because the binary's hash is itself committed. It keeps Go's build ID, which with -trimpath
// depends only on the source and the Go release. The linker derives LC_UUID from it, which macOS requires of a program.
func Build(dir, out string, env ...string) error {
	cmd := Command(dir, env, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", out, Main)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}
