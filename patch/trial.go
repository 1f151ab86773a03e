package patch

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/sandbox"
)

// blockTiming says when the blocks of a trial run.
type blockTiming string

const (
	// whileLoading is how Node runs a patched file: each block ends its module.
	whileLoading blockTiming = "while-loading"
	// afterLoading is how the plugin puts blocks into a DSH that is running.
	afterLoading blockTiming = "after-loading"
)

// errUnloadable marks a module that Node could not load either, as in a damaged or half-installed package.
var errUnloadable = errors.New("the package cannot be loaded")

// A trial is one fresh load of the package, in which one fix's probes are run.
type trial struct {
	attempt *attempt
	box     *sandbox.Sandbox
	// timedOut is set once a probe has run out of time. No other is run after that.
	timedOut error
}

// startTrial loads the attempt's function, and no more of the package than that takes.
func startTrial(program *sandbox.Program, a *attempt, blocks []Block, when blockTiming) (*trial, error) {
	t := &trial{attempt: a}
	loaded, err := t.load(program, blocks, when)
	place := a.function.File + ": loading"
	switch {
	case errors.Is(err, sandbox.ErrTimeLimit):
		return nil, leftOut(TimedOut, fmt.Errorf("%s: %w", place, err))
	case err != nil:
		return nil, leftOut(CannotRun, fmt.Errorf("%s: %w", place, err))
	case loaded.Unloadable:
		return nil, leftOut(CannotRun, fmt.Errorf("%w: %s", errUnloadable, loaded.Error))
	case loaded.Error != "":
		return nil, leftOut(CannotRun, fmt.Errorf("%s: %s", place, loaded.Error))
	}
	return t, nil
}

// A loadResult is what `start` of driver/driver.js answers.
type loadResult struct {
	Error      string
	Unloadable bool
}

func (t *trial) load(program *sandbox.Program, blocks []Block, when blockTiming) (loaded loadResult, err error) {
	if t.box, err = program.Start(); err != nil {
		return loaded, err
	}
	if when == whileLoading {
		for _, block := range blocks {
			t.box.Append(block.File, block.statement())
		}
	}
	function := t.attempt.function
	err = t.call("start", map[string]any{"file": function.File, "exportName": function.Export, "isPath": t.attempt.isPath()}, &loaded)
	if when == afterLoading {
		for _, block := range blocks {
			if err == nil {
				err = t.box.Evaluate(block.File, block.statement())
			}
		}
	}
	return loaded, err
}

// copies lists the properties of the file's exported objects that have the function too.
func (t *trial) copies() (entries []tableEntry) {
	_ = t.call("copies", nil, &entries) // Without them, a provider that uses such a copy is reported.
	return entries
}

// call calls a function of driver/driver.js, which takes and gives JSON.
func (t *trial) call(function string, argument, result any) error {
	encoded, err := json.Marshal(argument)
	if err != nil {
		return err
	}
	answer, err := t.box.Call(function, string(encoded))
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(answer), result)
}

func (t *trial) run(p *probe) *outcome {
	if t.timedOut != nil {
		return &outcome{}
	}
	got := &outcome{}
	err := t.call("probe", p.input, got)
	if errors.Is(err, sandbox.ErrNeverSettles) {
		err = t.call("outcomeSoFar", nil, got)
	}
	if errors.Is(err, sandbox.ErrTimeLimit) {
		t.timedOut = leftOut(TimedOut, t.describe(p, err))
	}
	if err != nil {
		return &outcome{Settled: true, Error: err.Error()}
	}
	return got
}

// controls runs the controls. They come before the faults, so that a function with state of its own, such
// as a counter for call ids, meets them in the same state in every trial.
func (t *trial) controls() (outcomes []*outcome) {
	for _, control := range t.attempt.probes.controls {
		outcomes = append(outcomes, t.run(control))
	}
	return outcomes
}

func (t *trial) firstFault() error {
	for _, fault := range t.attempt.probes.faults {
		if err := fault.want(t.run(fault)); err != nil {
			return t.describe(fault, err)
		}
	}
	return nil
}

func (t *trial) describe(p *probe, err error) error {
	return fmt.Errorf("%s: %s, probe %q: %w", t.attempt.function.File, t.attempt.export, p.name, err)
}
