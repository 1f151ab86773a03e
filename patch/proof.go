package patch

import (
	"errors"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/driver"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/node"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/sandbox"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

// A proof is one run of the table of fixes on one package.
type proof struct {
	pkg  *source.Package
	node *node.Engine
	// inNode has the ids of the rows that Node runs. The sandbox runs the others.
	inNode map[string]bool

	// attempts are in the order of the table, and are those whose function was found.
	attempts []*attempt
	chosen   choice
	// patched and loadsLive are those of the last round.
	patched   *patched
	loadsLive bool
}

// patched is the package with the blocks of one choice.
type patched struct {
	wrappings [][]wrapping
	blocks    []Block
	added     driver.Added
	inSandbox *sandbox.Program
}

// run goes on until a round has proven its blocks.
func (p *proof) run(rows []located) error {
	p.chosen = choice{}
	for _, row := range rows {
		if row.err != nil {
			p.chosen[row.id] = standing{fix: row.fix, refusal: row.err}
			continue
		}
		a := &attempt{fix: row.fix, function: row.function}
		p.attempts, p.chosen[a.id] = append(p.attempts, a), a.firstStanding(usualFault)
	}
	// The functions are examined in a package whose blocks never run. It has those that today's releases need, so
	// that an ordinary proof compiles the package only once.
	if err := p.patch(); err != nil {
		return err
	}
	maps.Copy(p.chosen, forEach(p.attempts, func(a *attempt) standing { return a.examine(p.programOf(a), p.pkg) }))
	p.chosen = withoutUnmetNeeds(fixes, p.chosen)

	// Each round tries every fix's best wrapper together. Most packages need one round.
	for {
		tried := p.chosen
		if err := p.patch(); err != nil {
			return err
		}
		if p.chosen = judge(fixes, tried, p.runRound()); p.chosen.hasWrappersOf(tried) {
			return nil
		}
	}
}

// usualFault has the faults of today's releases by which a row chooses its wrappers. A wrong guess costs only time.
var usualFault = errors.Join(errReasoningLeaks, errNoField)

// patch makes one block for each file in which a function is to be wrapped, unless those are the blocks that it has.
func (p *proof) patch() (err error) {
	next := &patched{added: driver.Added{}}
	var roots []string
	for _, a := range p.attempts {
		if !p.inNode[a.id] && !slices.Contains(roots, a.function.File) {
			roots = append(roots, a.function.File)
		}
		if !p.chosen.wraps(a.id) {
			continue
		}
		at := slices.IndexFunc(next.wrappings, func(others []wrapping) bool { return others[0].function.File == a.function.File })
		if at < 0 {
			at, next.wrappings = len(next.wrappings), append(next.wrappings, nil)
		}
		next.wrappings[at] = append(next.wrappings[at], wrapping{fix: a.fix, function: a.function, wrapper: p.chosen.wrapperOf(a.id)})
	}
	if p.patched != nil && reflect.DeepEqual(p.patched.wrappings, next.wrappings) {
		return nil
	}
	next.blocks, err = newBlocks(next.wrappings)
	for _, block := range next.blocks {
		next.added[block.File] = block.statement()
	}
	next.inSandbox, p.patched = sandbox.NewProgram(p.pkg, roots, next.added), next
	return err
}

// programOf gives an attempt the package in its own engine.
func (p *proof) programOf(a *attempt) driver.Program {
	if p.inNode[a.id] {
		return p.node.NewProgram(p.pkg, p.patched.added)
	}
	return p.patched.inSandbox
}

// runRound probes with the blocks every function that is not left out, and returns the failures by row.
func (p *proof) runRound() map[string]error {
	open := slices.DeleteFunc(slices.Clone(p.attempts), func(a *attempt) bool { return p.chosen.isLeftOut(a.id) })
	results := forEach(open, func(a *attempt) result { return a.try(p.programOf(a), len(p.patched.blocks) > 0, p.chosen.wraps(a.id)) })
	failures := map[string]error{}
	p.loadsLive = true
	for id, got := range results {
		failures[id], p.loadsLive = got.failure, p.loadsLive && !got.needsRestart
	}
	return failures
}

// forEach works on the attempts, a few at a time, and returns the results by row. With all at
// once, each would spend its time limit waiting for the others. With one for each core, an endless loop would stall the rest.
func forEach[T any](attempts []*attempt, work func(*attempt) T) map[string]T {
	var group errgroup.Group
	var mutex sync.Mutex
	results := map[string]T{}
	group.SetLimit(runtime.GOMAXPROCS(0) + 2)
	for _, a := range attempts {
		group.Go(func() error {
			got := work(a)
			mutex.Lock()
			defer mutex.Unlock()
			results[a.id] = got
			return nil
		})
	}
	_ = group.Wait() // The results carry their own errors.
	return results
}
