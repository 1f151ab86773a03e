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
	statements := [][2]string{}
	for _, block := range blocks {
		statements = append(statements, [2]string{block.File, block.statement()})
	}
	request := map[string]any{
		"file": a.function.File, "exportName": a.function.Export, "isPath": a.isPath(), "blocks": statements, "when": when,
	}
	var loaded struct {
		Error      string
		Unloadable bool
	}

	t := &trial{attempt: a}
	var err error
	if t.box, err = program.Start(); err == nil {
		err = t.call("start", request, &loaded)
	}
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
