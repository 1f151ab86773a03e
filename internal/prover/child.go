package prover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

const (
	// ChildCommand is the hidden command that must lead to Child.
	ChildCommand = "__prove"

	timeLimit   = 5 * time.Second
	memoryLimit = 512 << 20
)

// proveInChild keeps the package's code out of this process, since goja cannot cap its memory.
func proveInChild(root string) *Proof {
	proof := &Proof{}
	err := runChild(root, proof)
	if err == nil {
		return proof
	}
	problem := fmt.Sprintf("%s: the proof stopped: %v", strings.Join(patch.Files, ", "), err)
	proof = &Proof{Verdict: patch.Unproven(problem), Inputs: map[string]string{}, Stopped: true}
	for _, file := range patch.Files {
		proof.Inputs[file] = fingerprint(disk.ReadInside(root, file))
	}
	return proof
}

func runChild(root string, proof *Proof) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var stderr strings.Builder
	child := exec.Command(self, ChildCommand, root)
	child.Stderr = &stderr
	stdout, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		return err
	}
	// The child stops itself at the limit; this is for one that cannot.
	killer := time.AfterFunc(timeLimit+time.Second, func() { _ = child.Process.Kill() })
	defer killer.Stop()
	if json.NewDecoder(stdout).Decode(proof) == nil {
		go func() { _ = child.Wait() }() // Giving its memory back takes as long as writing the patch.
		return nil
	}
	err = child.Wait()
	reason, _, _ := strings.Cut(stderr.String(), "\n")
	return fmt.Errorf("%v %s", err, reason)
}

// Child proves the package at root within the limits and writes the Proof as JSON. The process must then exit.
func Child(root string, out io.Writer) error {
	signal.Ignore(os.Interrupt, syscall.SIGTERM) // They are meant for the parent, which finishes its pass.
	debug.SetMaxStack(memoryLimit / 2)
	// A normal proof ends before a collection would pay.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(memoryLimit / 2)
	reserveHeap()

	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	go enforceLimits(stop)
	files := &recorder{root: root, data: map[string][]byte{}, errs: map[string]error{}, inputs: map[string]string{}}
	_, _ = files.read("package.json") // An upgrade that changes nothing else is still another package.
	proof := Proof{Verdict: patch.Prove(ctx, files.read), Stopped: ctx.Err() != nil}
	for file, patched := range proof.Patched {
		if len(patched) > disk.MaxSize {
			proof.Verdict = patch.Unproven(fmt.Sprintf("%s would be over the limit of %d MiB with the patch", file, disk.MaxSize>>20))
		}
	}

	files.Lock()
	defer files.Unlock()
	proof.Inputs = maps.Clone(files.inputs)
	for _, err := range files.errs {
		proof.Incomplete = proof.Incomplete || (proof.Problem != "" && errors.Is(err, fs.ErrNotExist))
	}
	return json.NewEncoder(out).Encode(proof)
}

func enforceLimits(stop context.CancelCauseFunc) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for start := time.Now(); time.Since(start) < timeLimit; {
		time.Sleep(20 * time.Millisecond)
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > memoryLimit {
			stop(fmt.Errorf("the proof went past its memory limit of %d MiB", memoryLimit>>20))
			return
		}
	}
	stop(fmt.Errorf("the proof went past its time limit of %v", timeLimit))
}

// A recorder reads each file once, so that the whole proof is of one state of the package.
type recorder struct {
	sync.Mutex
	root   string
	data   map[string][]byte
	errs   map[string]error
	inputs map[string]string
}

func (r *recorder) read(relative string) ([]byte, error) {
	r.Lock()
	defer r.Unlock()
	if _, seen := r.inputs[relative]; !seen {
		file, err := disk.ReadInside(r.root, relative)
		r.inputs[relative], r.errs[relative] = fingerprint(file, err), err
		if err == nil {
			r.data[relative] = file.Data
		}
	}
	return r.data[relative], r.errs[relative]
}
