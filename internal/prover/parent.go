package prover

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// ErrFailed means that the proof did not finish. The fault is ours or the machine's, not the package's.
var ErrFailed = errors.New("the guard could not finish testing Subscriptions, so no file was changed")

// ErrProgramGone means that this program's own file was deleted, so it cannot start a second copy of itself.
var ErrProgramGone = errors.New("the guard's own program file was deleted")

// proveInChild keeps the package's code out of this process, since goja cannot cap its memory.
func proveInChild(root string) (*Proof, error) {
	self, err := ownProgram()
	if err != nil {
		return nil, err
	}
	var stderr strings.Builder
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	child := exec.CommandContext(ctx, self, ChildCommand, root)
	child.Stderr = &stderr
	stdout, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("the test could not be started: %w", err)
	}
	// The child stops itself at the limit. This is for one that cannot.
	go stopAfter(ctx, stop, timeLimit+2*time.Second, func() {})

	proof := &Proof{}
	if gob.NewDecoder(stdout).Decode(proof) == nil {
		go func() { _ = child.Wait() }() // Giving its memory back takes as long as writing the patch.
		if proof.Failure != "" {
			return nil, errors.New(proof.Failure)
		}
		return proof, nil
	}
	ending := child.Wait()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	firstLine, _, _ := strings.Cut(stderr.String(), "\n")
	return nil, fmt.Errorf("the test stopped early (%s)", strings.TrimSpace(fmt.Sprint(ending, " ", firstLine)))
}

// ownProgram returns a path that starts this program. Its file lies in the state directory, which
// a user may delete while DSH runs. Linux can still start it then.
func ownProgram() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return "", ErrProgramGone
}
