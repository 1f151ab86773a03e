package sandbox

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/dop251/goja"
)

// builtinAddress resolves the name of one of Node's modules. The module node:a/b is the file node/a/b.js.
func builtinAddress(importer address, specifier string) (at address, ok bool) {
	switch {
	case specifier == "sandbox:package" && importer.origin == inDriver:
		return address{origin: inNode, file: "internal/package.js"}, true
	case specifier == "sandbox:host" && importer.origin == inNode:
		return address{origin: inHost}, true
	}
	name, hasPrefix := strings.CutPrefix(specifier, "node:")
	file := strings.TrimSuffix(name, "/posix") + ".js"
	if _, err := fs.Stat(builtinFiles, "node/"+file); err == nil && !strings.HasPrefix(name, "internal/") && !strings.HasPrefix(name, "web/") {
		return address{origin: inNode, file: file}, true
	}
	return address{origin: outside, file: specifier}, hasPrefix
}

// additions lists what Node has and goja lacks or does differently. Each row has a file in node/, the global
// object or built-in that gains properties, and their names, which the file exports.
var additions = []struct{ file, owner, names string }{
	{"timers.js", "", "setTimeout setInterval setImmediate clearTimeout clearInterval clearImmediate"},
	{"internal/globals.js", "", "global process console crypto navigator queueMicrotask fetch WebSocket WeakRef FinalizationRegistry"},
	{"perf_hooks.js", "", "performance"},
	{"buffer.js", "", "Buffer atob btoa"},
	{"web/encoding.js", "", "TextEncoder TextDecoder"},
	{"web/events.js", "", "Event CustomEvent EventTarget AbortController AbortSignal DOMException"},
	{"web/url.js", "", "URL URLSearchParams"},
	{"web/clone.js", "", "structuredClone"},
	{"web/blob.js", "", "Blob File FormData"},
	{"web/headers.js", "", "Headers"},
	{"web/messages.js", "", "Request Response"},
	{"web/readable.js", "", "ReadableStream ReadableStreamDefaultReader ReadableStreamDefaultController"},
	{"web/writable.js", "", "WritableStream WritableStreamDefaultWriter CountQueuingStrategy ByteLengthQueuingStrategy"},
	{"web/transform.js", "", "TransformStream TextDecoderStream TextEncoderStream"},
	{"web/intl.js", "", "Intl"},
	{"internal/language.js", "Array", "fromAsync"},
	{"internal/language.js", "Error", "captureStackTrace"},
	{"internal/language.js", "Symbol", "dispose asyncDispose"},
}

func (s *Sandbox) defineGlobals() (err error) {
	for _, row := range additions {
		owner := s.vm.GlobalObject()
		for name := range strings.FieldsSeq(row.owner) {
			owner = owner.Get(name).ToObject(s.vm)
		}
		for name := range strings.FieldsSeq(row.names) {
			err = errors.Join(err, s.defineOnFirstUse(owner, name, row.file))
		}
	}
	return err
}

// defineOnFirstUse defines a property whose file is not even parsed until the property is read.
func (s *Sandbox) defineOnFirstUse(owner *goja.Object, name, file string) error {
	define := func(on *goja.Object, value goja.Value) goja.Value {
		_ = on.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE) // A frozen owner keeps the getter.
		return value
	}
	get := func(goja.FunctionCall) goja.Value { return define(owner, s.builtin(file, name)) }
	set := func(call goja.FunctionCall) goja.Value { return define(call.This.ToObject(s.vm), call.Argument(0)) }
	return owner.DefineAccessorProperty(name, s.vm.ToValue(get), s.vm.ToValue(set), goja.FLAG_TRUE, goja.FLAG_FALSE)
}
