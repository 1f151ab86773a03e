package patch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/driver"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

// blockTiming says when the blocks of a trial run.
type blockTiming string

const (
	// whileLoading is how Node runs a patched file: each block ends its module.
	whileLoading blockTiming = "while-loading"
	// afterLoading is how the plugin puts blocks into a DSH that is running.
	afterLoading blockTiming = "after-loading"
	// never leaves the package as upstream wrote it.
	never blockTiming = "never"
)

// A trial is one fresh load of the package, in which one fix's probes are run. It must be closed.
type trial struct {
	driver.Realm
	attempt *attempt
	// stopped is set once the engine has given up on a probe. No other is run after that.
	stopped error
}

// startTrial loads the attempt's function, and no more of the package than that takes.
func startTrial(program driver.Program, a *attempt, when blockTiming) (*trial, error) {
	loading := func(err error) error { return notRun(fmt.Errorf("%s: loading: %w", a.function.File, err)) }
	realm, err := program.Start(a.function.File)
	if err != nil {
		return nil, loading(err)
	}
	t := &trial{Realm: realm, attempt: a}
	request := map[string]any{"file": a.function.File, "exportName": a.function.Export, "isPath": a.isPath(), "blocksRun": when}
	var loaded struct{ Error string }
	if err = t.call("start", request, &loaded); err == nil && loaded.Error != "" {
		err = errors.New(loaded.Error)
	}
	if err != nil {
		t.Close()
		return nil, loading(err)
	}
	return t, nil
}

// notRun gives its reason to an error that kept code from running to its end.
func notRun(err error) error {
	if errors.Is(err, driver.ErrTimeLimit) {
		return leftOut(TimedOut, err)
	}
	return leftOut(CannotRun, err)
}

// call calls a handler of driver/driver.js.
func (t *trial) call(handler string, argument, result any) error {
	answer, err := t.Call(handler, asJSON(argument))
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(answer), result)
}

// copies returns an expression for each property of the file's exported objects that has the function too.
func (t *trial) copies(pkg *source.Package) (expressions []string) {
	file := t.attempt.function.File
	var entries []struct{ ExportName, Key string }
	if err := t.call("copies", nil, &entries); err != nil {
		t.stopped = notRun(fmt.Errorf("%s: reading its exports: %w", file, err))
	}
	for _, entry := range entries {
		// A default export has no name in the file.
		if table, err := pkg.Declaration(file, entry.ExportName); err == nil && table.File == file && table.Kind != source.Unnamed {
			expressions = append(expressions, fmt.Sprintf("%s[%s]", table.Local, asJSON(entry.Key)))
		}
	}
	return expressions
}

func (t *trial) run(p *probe) *outcome {
	got := &outcome{}
	if t.stopped == nil {
		if err := t.call("probe", p.input, got); err != nil {
			t.stopped = notRun(t.describe(p, err))
		}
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

// firstFault returns the first probe that the function fails, or why the engine stopped.
func (t *trial) firstFault() error {
	for _, fault := range t.attempt.probes.faults {
		if err := fault.want(t.run(fault)); err != nil {
			return cmp.Or(t.stopped, t.describe(fault, err))
		}
	}
	return t.stopped
}

func (t *trial) describe(p *probe, err error) error {
	return fmt.Errorf("%s: %s, probe %q: %w", t.attempt.function.File, t.attempt.export, p.name, err)
}
