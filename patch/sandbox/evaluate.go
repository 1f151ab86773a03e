package sandbox

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dop251/goja"
)

type status int

const (
	notEvaluated status = iota
	// evaluating modules are on the stack of the search through imports.
	evaluating
	// waiting modules have a top-level await that has not ended, or import a module that is waiting.
	waiting
	evaluated
)

// A module is the instance of a source in one sandbox. Modules are evaluated by the algorithm of the ECMAScript
// specification, under "Cyclic Module Records".
type module struct {
	*source
	sandbox *Sandbox
	scope   *goja.Object
	cells   map[string]*cell
	// reached is the position of the last let, const or class declaration that the body has reached.
	reached int
	// record is the `module` object of a CommonJS or JSON file.
	record *goja.Object

	status  status
	failure *failure
	// cycleRoot is the first module that was entered of those that import each other in a cycle with this one.
	cycleRoot *module
	// depth is the module's place on the search's stack, and lowestDepth the lowest that its imports lead back to.
	depth, lowestDepth int
	// waitOrder is not 0 while the module has to wait. Modules that become ready together run in this order.
	waitOrder int
	// pendingImports counts the modules that this one waits for, and waitingImporters has those that wait for it.
	pendingImports   int
	waitingImporters []*module
	// whenEvaluated has the callbacks of those who imported the module with import().
	whenEvaluated []func(*failure)
}

// A failure is what a module threw. It is thrown again at all who import that module.
type failure struct {
	thrown goja.Value
	// explanation names the file and line.
	explanation string
}

func (s *Sandbox) module(at address) *module {
	if s.modules[at] == nil {
		m := &module{source: s.program.source(at), sandbox: s}
		m.cycleRoot = m
		s.modules[at] = m
	}
	return s.modules[at]
}

func (s *Sandbox) failureOf(err error) *failure {
	return &failure{s.errorValue(err), err.Error()}
}

// failureFrom explains a value that the module's body threw. stack is used if the value has none of its own.
func (m *module) failureFrom(thrown goja.Value, stack string) *failure {
	_ = m.sandbox.vm.Try(func() {
		if object, ok := thrown.(*goja.Object); ok && object.Get("stack") != nil {
			stack = object.Get("stack").String() + stack
		}
	})
	return &failure{thrown, fmt.Sprintf("%s: it threw %s", cmp.Or(placeIn(stack), m.file), m.sandbox.describe(thrown))}
}

// evaluate evaluates a module and its imports, and calls done when that has ended. That is before it returns,
// unless a module awaits at its top level.
func (m *module) evaluate(done func(*failure)) {
	if m.status == notEvaluated {
		if err := m.sandbox.program.checkGraph(m.source); err != nil {
			done(m.sandbox.failureOf(err))
			return
		}
		var stack []*module
		if failed := m.visit(&stack); failed != nil {
			for _, entered := range stack {
				entered.finish(failed)
			}
		}
	}
	if root := m.cycleRoot; m.failure == nil && root.status == waiting {
		root.whenEvaluated = append(root.whenEvaluated, done)
	} else {
		done(cmp.Or(m.failure, root.failure))
	}
}

// visit is the depth-first search that evaluates a module after its imports.
func (m *module) visit(stack *[]*module) *failure {
	if m.status != notEvaluated {
		return m.failure
	}
	m.status, m.depth, m.lowestDepth = evaluating, len(*stack), len(*stack)
	*stack = append(*stack, m)

	for _, from := range m.requests {
		if !from.target.isFile() {
			continue
		}
		imported := m.sandbox.module(from.target)
		if failed := imported.visit(stack); failed != nil {
			return failed
		}
		// A module that is being evaluated may be on another search's stack, if it called require.
		if imported.status == evaluating && slices.Contains(*stack, imported) {
			m.lowestDepth = min(m.lowestDepth, imported.lowestDepth)
		} else if imported = imported.cycleRoot; imported.failure != nil {
			return imported.failure
		}
		if imported.waitOrder != 0 {
			m.pendingImports++
			imported.waitingImporters = append(imported.waitingImporters, m)
		}
	}

	if m.pendingImports > 0 || m.awaits() {
		m.sandbox.asyncModules++
		m.waitOrder = m.sandbox.asyncModules
	}
	if m.pendingImports == 0 {
		if failed := m.execute(); failed != nil {
			return failed
		}
	}

	if isCycleRoot := m.lowestDepth == m.depth; isCycleRoot {
		for _, member := range (*stack)[m.depth:] {
			member.status, member.cycleRoot = evaluated, m
			if member.waitOrder != 0 {
				member.status = waiting
			}
		}
		*stack = (*stack)[:m.depth]
	}
	return nil
}

func (m *module) awaits() bool {
	return m.format == esModule && m.body != nil && m.body.compile() == nil && m.body.awaits
}

// execute runs the module's body. If that awaits, execute only starts it, and resume follows when it has ended.
func (m *module) execute() *failure {
	s := m.sandbox
	if m.origin == inPackage {
		s.loading[m] = true
	}
	if m.awaits() {
		s.callBuiltin("internal/modules.js", "whenSettled", m.runUnit(m.body),
			func() { m.resume(m.endBody(func() {})) },
			func(thrown goja.Value) { m.resume(m.endBody(func() { panic(thrown) })) })
		return nil
	}
	return m.endBody(func() {
		if m.format != esModule {
			m.runCommonJS()
		} else if m.body != nil {
			m.runUnit(m.body)
		}
	})
}

// endBody runs the last part of the module's body, and then what was appended to it.
func (m *module) endBody(lastPart func()) *failure {
	s := m.sandbox
	exception := s.vm.Try(func() {
		lastPart()
		m.reached = math.MaxInt
		if code, ok := s.appended[m.address]; ok {
			m.runSnippet(code)
		}
	})
	delete(s.loading, m)
	if exception != nil {
		return m.failureFrom(exception.Value(), exception.String())
	}
	return nil
}

// resume ends a module's wait, and runs the importers that have nothing else to wait for.
func (m *module) resume(failed *failure) {
	if m.status == evaluated {
		return // It was in a cycle with a module that has failed.
	}
	m.finish(failed)
	if failed != nil {
		for _, importer := range m.waitingImporters {
			importer.resume(failed)
		}
		return
	}
	ready := m.readyImporters()
	slices.SortFunc(ready, func(a, b *module) int { return a.waitOrder - b.waitOrder })
	for _, importer := range ready {
		if importer.status == evaluated {
			continue
		}
		if failed := importer.execute(); failed != nil {
			importer.resume(failed)
		} else if !importer.awaits() {
			importer.finish(nil)
		}
	}
}

// readyImporters returns the modules that can run once m has ended, directly or after others that do not await.
func (m *module) readyImporters() (ready []*module) {
	for _, importer := range m.waitingImporters {
		if importer.pendingImports--; importer.pendingImports == 0 && importer.cycleRoot.failure == nil {
			ready = append(ready, importer)
			if !importer.awaits() {
				ready = append(ready, importer.readyImporters()...)
			}
		}
	}
	return ready
}

func (m *module) finish(failed *failure) {
	m.status, m.failure, m.waitOrder = evaluated, failed, 0
	for _, done := range m.whenEvaluated {
		done(failed)
	}
	m.whenEvaluated = nil
}

// abandonLoading is called when goja has dropped all that was running. The modules that were being evaluated can
// never end, so they fail with err. Node's own modules have no such fault, and start afresh.
func (s *Sandbox) abandonLoading(err error) error {
	for at, m := range s.modules {
		switch {
		case m.status != evaluating && m.status != waiting:
		case at.origin == inNode:
			delete(s.modules, at)
		default:
			m.status, m.failure, m.waitOrder = evaluated, s.failureOf(err), 0
		}
	}
	return err
}
