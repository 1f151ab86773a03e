package prover

import (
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
	go enforceLimits(ctx, stop)
	proof := proofOf(root, func(read patch.Reader) patch.Verdict { return patch.Prove(ctx, root, read) })
	return gob.NewEncoder(out).Encode(proof)
}

func enforceLimits(ctx context.Context, stop context.CancelCauseFunc) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	stopAfter(ctx, stop, timeLimit, func() {
		metrics.Read(samples)
		if inUse := samples[0].Value.Uint64() - samples[1].Value.Uint64(); inUse > memoryLimit {
			stop(fmt.Errorf("the test went past its memory limit of %d MiB", memoryLimit>>20))
		}
	})
}

// stopAfter ends ctx once this process has run for so long. It calls atEachTick until then.
func stopAfter(ctx context.Context, stop context.CancelCauseFunc, limit time.Duration, atEachTick func()) {
	for ticks := time.Tick(tick); limit > 0 && ctx.Err() == nil; limit -= tick {
		<-ticks
		atEachTick()
	}
	stop(fmt.Errorf("the test went past its time limit of %v", timeLimit))
}
