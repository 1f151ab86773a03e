package patch

import (
	"errors"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/buffer"
	"github.com/dop251/goja_nodejs/url"
	"golang.org/x/text/encoding/unicode"
)

// defineBuiltins gives the sandbox the globals that are written in Go. sandbox/globals.js has the rest.
func defineBuiltins(vm *goja.Runtime) error {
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
	return errors.Join(
		vm.Set("TextEncoder", encoder), vm.Set("TextDecoder", decoder),
		defineOnUse(vm, url.Require, "URL", "URLSearchParams"), defineOnUse(vm, requireBuffer, "Buffer"),
	)
}

func requireBuffer(vm *goja.Runtime, module *goja.Object) {
	buffer.Require(vm, module)
	class := module.Get("exports").ToObject(vm).Get("Buffer").ToObject(vm)
	_ = class.Set("byteLength", func(value goja.Value) int { return len(buffer.Bytes(vm, value)) })
}

// defineOnUse makes a module's exports global, and builds them only if one is read.
func defineOnUse(vm *goja.Runtime, require func(*goja.Runtime, *goja.Object), names ...string) (err error) {
	exports := sync.OnceValue(func() *goja.Object {
		exports := vm.NewObject()
		require(vm, vm.ToValue(map[string]any{"exports": exports}).ToObject(vm))
		return exports
	})
	for _, name := range names {
		get := vm.ToValue(func() goja.Value { return exports().Get(name) })
		err = errors.Join(err, vm.GlobalObject().DefineAccessorProperty(name, get, nil, goja.FLAG_TRUE, goja.FLAG_FALSE))
	}
	return err
}
