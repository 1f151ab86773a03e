package patch

import (
	"errors"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding/unicode"
)

// defineTextCodecs gives the sandbox TextEncoder and TextDecoder, for UTF-8.
func defineTextCodecs(vm *goja.Runtime) error {
	encoder := func(goja.ConstructorCall) *goja.Object {
		return vm.ToValue(map[string]any{"encode": func(text string) (*goja.Object, error) {
			return vm.New(vm.Get("Uint8Array"), vm.ToValue(vm.NewArrayBuffer([]byte(text))))
		}}).ToObject(vm)
	}
	decoder := func(goja.ConstructorCall) *goja.Object {
		var pending []byte
		utf8 := unicode.UTF8.NewDecoder()
		return vm.ToValue(map[string]any{"decode": func(piece []byte, options map[string]any) string {
			pending = append(pending, piece...)
			text := make([]byte, 3*len(pending))
			// The only error is a character that the next piece completes; it stays pending.
			written, read, _ := utf8.Transform(text, pending, options["stream"] != true)
			pending = pending[read:]
			return string(text[:written])
		}}).ToObject(vm)
	}
	return errors.Join(vm.Set("TextEncoder", encoder), vm.Set("TextDecoder", decoder))
}
