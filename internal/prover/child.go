package prover

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

const (
	// ChildCommand is the hidden command that must lead to Child.
	ChildCommand = "__prove"

	// These limit the whole proof. Each fix has a much shorter time limit of its own.
	timeLimit   = 30 * time.Second
	memoryLimit = 512 << 20

	// Time is counted in ticks and not read from the clock, so that time spent suspended does not count.
	tick = 20 * time.Millisecond
)

// Child proves the package at root within the limits, and writes the Proof for its parent. The process must then exit.
func Child(root string, out io.Writer) error {
	time.Local = time.UTC                        // JavaScript's Date takes its zone from this, and a proof must not depend on the machine.
	signal.Ignore(os.Interrupt, syscall.SIGTERM) // They are meant for the parent, which finishes its pass.
	debug.SetMaxStack(memoryLimit / 2)
	// A normal proof ends before a collection would pay.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(memoryLimit / 2)

	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	go enforceLimits(stop)
	files, patchedFiles := newSnapshot(root), startFindingPatchedFiles(root)
	proof := &Proof{Verdict: patch.Prove(ctx, root, files.read)}
	if ctx.Err() != nil {
		proof.Failure = cmp.Or(proof.Failure, context.Cause(ctx).Error())
	} else {
		files.complete(proof, <-patchedFiles)
	}
	return gob.NewEncoder(out).Encode(proof)
}

func enforceLimits(stop context.CancelCauseFunc) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	ticks := time.Tick(tick)
	for range timeLimit / tick {
		<-ticks
		metrics.Read(samples)
		if inUse := samples[0].Value.Uint64() - samples[1].Value.Uint64(); inUse > memoryLimit {
			stop(fmt.Errorf("the test went past its memory limit of %d MiB", memoryLimit>>20))
			return
		}
	}
	stop(errTimeLimit)
}

var errTimeLimit = fmt.Errorf("the test went past its time limit of %v", timeLimit)
