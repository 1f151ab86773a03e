package sandbox

import "github.com/dop251/goja"

// An asyncContext carries a value from the code that sets up a callback to that callback. node/async_hooks.js builds
// AsyncLocalStorage on it. It is goja's AsyncContextTracker.
type asyncContext struct {
	// current is nil outside any context.
	current goja.Value
}

func (c *asyncContext) Grab() any { return c.current }
func (c *asyncContext) Exited()   { c.current = nil }

func (c *asyncContext) Resumed(grabbed any) {
	c.current, _ = grabbed.(goja.Value)
}

func (s *Sandbox) enterContext(value goja.Value) {
	s.vm.SetAsyncContextTracker(&s.context)
	s.context.current = value
}

// inThisContext binds a callback of the clock to the current context.
func (s *Sandbox) inThisContext(callback goja.Value) func() {
	context := s.context.current
	return func() {
		s.context.current = context
		defer s.context.Exited()
		s.call(callback)
	}
}
