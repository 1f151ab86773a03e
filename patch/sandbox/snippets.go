package sandbox

import (
	"fmt"
)

// Append has code run as the end of an ES module's body, as if it stood at the end of the file. What the code declares
// is its own. The module must not have been loaded yet.
func (s *Sandbox) Append(file, code string) {
	s.appended[packageAddress(file)] = code
}

// Evaluate runs code in the scope of an ES module, as a debugger would. It does nothing if the module is not loaded.
func (s *Sandbox) Evaluate(file, code string) error {
	m := s.modules[packageAddress(file)]
	if m == nil || m.status != evaluated || m.failure != nil {
		return nil
	}
	_, err := s.withinLimits(func() (string, error) {
		return "", s.task(func() { m.runSnippet(code) })
	})
	return err
}

func (m *module) runSnippet(code string) {
	s := m.sandbox
	if m.format != esModule {
		s.throwIf(fmt.Errorf("%s is not an ES module", m.file))
	}
	m.runUnit(s.program.snippets.get(code, parseSnippet))
}

func parseSnippet(code string) *unit {
	parsed, err := parseScript(address{origin: inDriver, file: "the added code"}, code)
	if err != nil {
		return &unit{err: err}
	}
	return snippetUnit(parsed)
}
