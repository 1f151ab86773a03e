package patch

import (
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/driver"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/node"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/sandbox"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

// A proof runs the table of fixes on one package.
type proof struct {
	pkg  *source.Package
	node *node.Engine
	// attempts are the rows that concern this release, in the order of the table.
	attempts []*attempt
	chosen   choice
	// outlines are those that the search for the functions went by.
	outlines source.Outlines
	// excerpt is the code that the sandbox runs.
	excerpt func() *source.Excerpt

	// These are the package as it is with the blocks of the last round.
	wrappings [][]wrapping
	blocks    []Block
	added     driver.Added
	inSandbox *sandbox.Program
}

func newProof(pkg *source.Package, engine *node.Engine) *proof {
	p := &proof{pkg: pkg, node: engine, attempts: locate(pkg)}
	p.outlines = pkg.Outlines()
	called := map[string][]string{}
	for _, a := range p.found() {
		called[a.function.File] = append(called[a.function.File], a.function.Export)
	}
	p.excerpt = sync.OnceValue(func() *source.Excerpt { return pkg.Excerpt(called) })
	go p.excerpt()
	return p
}

// run goes on until a round has proven its blocks.
func (p *proof) run() error {
	p.chosen, p.inSandbox = choice{}, nil
	for _, a := range p.attempts {
		if a.notFound != nil {
			p.chosen[a.id] = standing{fix: a.fix, refusal: a.notFound}
		} else {
			p.chosen[a.id] = a.firstStanding(usualFault)
		}
	}
	// The functions are examined in a package whose blocks never run. It has those that today's releases need, so
	// that an ordinary proof compiles the package only once.
	if err := p.patch(); err != nil {
		return err
	}
	maps.Copy(p.chosen, forEach(p.found(), func(a *attempt) standing { return a.examine(p.programOf(a), p.pkg) }))
	p.chosen = withoutUnmetNeeds(fixes, p.chosen)

	// Each round tries every fix's best wrapper together. Most packages need one round.
	for {
		tried := p.chosen
		if err := p.patch(); err != nil {
			return err
		}
		failures := forEach(p.found(), func(a *attempt) error {
			a.needsRestart = false
			if tried.isLeftOut(a.id) {
				return nil
			}
			return a.try(p.programOf(a), len(p.blocks) > 0, tried.wraps(a.id))
		})
		if p.chosen = judge(fixes, tried, failures); p.chosen.hasWrappersOf(tried) {
			return nil
		}
	}
}

// found returns the attempts that have a function.
func (p *proof) found() []*attempt {
	return slices.DeleteFunc(slices.Clone(p.attempts), func(a *attempt) bool { return a.notFound != nil })
}

// usualFault has the faults of today's releases by which a row chooses its wrappers. A wrong guess costs only time.
var usualFault = errors.Join(errReasoningLeaks, errNoField)

// patch makes one block for each file in which a function is to be wrapped, unless those are the blocks that it has.
func (p *proof) patch() (err error) {
	var wrappings [][]wrapping
	// The layers share few files with the providers. So two bundles are compiled side by side, and each load takes only one.
	var providers, layers []string
	for _, a := range p.found() {
		group := &providers
		if slices.ContainsFunc(layerFixes, func(layer *fix) bool { return layer.export == a.export }) {
			group = &layers
		}
		if !a.inNode && !slices.Contains(*group, a.function.File) {
			*group = append(*group, a.function.File)
		}
		if !p.chosen.wraps(a.id) {
			continue
		}
		at := slices.IndexFunc(wrappings, func(others []wrapping) bool { return others[0].function.File == a.function.File })
		if at < 0 {
			at, wrappings = len(wrappings), append(wrappings, nil)
		}
		places := strings.Join(append([]string{a.function.Local}, a.copies...), " = ")
		wrappings[at] = append(wrappings[at], wrapping{a.fix, a.function, places, p.chosen.wrapperOf(a.id)})
	}
	if p.inSandbox != nil && slices.EqualFunc(p.wrappings, wrappings, slices.Equal) {
		return nil
	}
	p.blocks, err = newBlocks(wrappings)
	p.wrappings, p.added = wrappings, driver.Added{}
	for _, block := range p.blocks {
		p.added[block.File] = block.statement()
	}
	p.inSandbox = sandbox.NewProgram(p.pkg, p.excerpt(), p.added, providers, layers)
	return err
}

// programOf gives an attempt the package in its own engine.
func (p *proof) programOf(a *attempt) driver.Program {
	if a.inNode {
		return p.node.NewProgram(p.pkg, p.added)
	}
	return p.inSandbox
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
