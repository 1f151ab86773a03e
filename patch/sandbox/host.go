package sandbox

import (
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/url"
	"golang.org/x/text/encoding/unicode"
)

// hostFunction returns an export of 'sandbox:host'. node/host.d.ts describes each of them.
func (s *Sandbox) hostFunction(name string) goja.Value {
	if s.host == nil {
		s.host = map[string]any{
			"importDriver": func(loaded, failed goja.Value) { s.importAt(driverEntry, loaded, failed) },
			"importFile":   func(file string, loaded, failed goja.Value) { s.importAt(packageAddress(file), loaded, failed) },
			"append":       s.appendTo,
			"evaluate":     s.evaluateIn,
			"requireFrom":  s.require,
			"locate":       s.locate,
			"isLoading":    func() bool { return len(s.loading) > 0 },

			"now":      func() int64 { return s.clock.now },
			"schedule": s.clock.schedule,
			"cancel":   s.clock.cancel,
			"nextTick": func(callback goja.Value) { s.clock.nextTicks = append(s.clock.nextTicks, callback) },

			"encodeUTF8": func(text string) goja.ArrayBuffer { return s.vm.NewArrayBuffer([]byte(text)) },
			"decodeUTF8": decodeUTF8,
			"fillRandom": func(bytes []byte) { _, _ = s.random.Read(bytes) },
			"urlClasses": s.urlClasses,
		}
	}
	return s.vm.ToValue(s.host[name])
}

// decodeUTF8 returns the text, how many bytes it took, and whether they were valid.
// Unless atEnd, it leaves a character that is cut short.
func decodeUTF8(bytes []byte, atEnd bool) (text string, read int, isValid bool) {
	if utf8.Valid(bytes) {
		return string(bytes), len(bytes), true
	}
	const longestReplacement = 3
	decoded := make([]byte, longestReplacement*len(bytes))
	written, read, _ := unicode.UTF8.NewDecoder().Transform(decoded, bytes, atEnd)
	return string(decoded[:written]), read, utf8.Valid(bytes[:read])
}

func (s *Sandbox) urlClasses() *goja.Object {
	exports := s.vm.NewObject()
	url.Require(s.vm, s.vm.ToValue(map[string]any{"exports": exports}).ToObject(s.vm))
	return exports
}
