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
	folder, _, _ := strings.Cut(name, "/")
	isPublic := folder != "internal" && folder != "web" && folder != "intl"
	if _, err := fs.Stat(builtinFiles, "node/"+file); err == nil && isPublic {
		return address{origin: inNode, file: file}, true
	}
	return address{origin: outside, file: specifier}, hasPrefix
}

// globalFile returns the file in node/ that exports a global which goja lacks, or "".
func globalFile(name string) string {
	switch name {
	case "setTimeout", "setInterval", "setImmediate", "clearTimeout", "clearInterval", "clearImmediate":
		return "timers.js"
	case "global", "process", "console", "crypto", "navigator", "queueMicrotask", "fetch", "WeakRef", "FinalizationRegistry":
		return "internal/globals.js"
	case "performance":
		return "perf_hooks.js"
	case "Buffer", "atob", "btoa":
		return "buffer.js"
	case "TextEncoder", "TextDecoder":
		return "web/encoding.js"
	case "Event", "CustomEvent", "EventTarget", "AbortController", "AbortSignal", "DOMException":
		return "web/events.js"
	case "URL", "URLSearchParams":
		return "web/url.js"
	case "structuredClone":
		return "web/clone.js"
	case "Blob", "File", "FormData":
		return "web/blob.js"
	case "Headers":
		return "web/headers.js"
	case "Request", "Response":
		return "web/messages.js"
	case "ReadableStream", "ReadableStreamDefaultReader", "ReadableStreamDefaultController", "WritableStream",
		"WritableStreamDefaultWriter", "CountQueuingStrategy", "ByteLengthQueuingStrategy", "TransformStream",
		"TextDecoderStream", "TextEncoderStream":
		return "stream/web.js"
	case "DisposableStack", "AsyncDisposableStack":
		return "internal/disposal.js"
	case "Intl":
		return "intl/index.js"
	default:
		return ""
	}
}

// isMissingGlobal names the globals that Node has and the sandbox has only stand-ins for. If they were undefined,
// code that tests for them would take a path that it never takes in Node.
func isMissingGlobal(name string) bool {
	switch name {
	case "Atomics", "SharedArrayBuffer", "WebAssembly", "WebSocket", "BroadcastChannel", "MessageChannel", "MessageEvent",
		"MessagePort", "CompressionStream", "DecompressionStream", "PerformanceObserver", "CryptoKey", "URLPattern":
		return true
	default:
		return false
	}
}

// nodeGlobals is the prototype of the global object. It makes each of Node's globals when that is first read, so a
// sandbox pays nothing for those that it does not use.
type nodeGlobals struct{ *Sandbox }

// Has moves the property onto the global object itself, since goja lets `fetch = x` assign only to such a one.
func (g nodeGlobals) Has(name string) bool {
	compute := func() goja.Value { return g.standIn(name) }
	if file := globalFile(name); file != "" {
		compute = func() goja.Value { return g.builtin(file, name) }
	} else if !isMissingGlobal(name) {
		return false
	}
	return g.defineOnFirstRead(g.vm.GlobalObject(), name, compute) == nil
}

func (g nodeGlobals) Get(name string) goja.Value {
	if !g.Has(name) {
		return nil
	}
	return g.vm.GlobalObject().Get(name)
}

func (nodeGlobals) Set(string, goja.Value) bool { return false }
func (nodeGlobals) Delete(string) bool          { return false }
func (nodeGlobals) Keys() []string              { return nil }

// additions lists the properties of the language's own objects that goja lacks, or that differ from Node's.
var additions = []struct{ owner, name, file string }{
	{"Array", "fromAsync", "internal/language.js"},
	{"Error", "captureStackTrace", "internal/language.js"},
	{"Symbol", "dispose", "internal/language.js"},
	{"Symbol", "asyncDispose", "internal/language.js"},
	{"String.prototype", "localeCompare", "intl/text.js"},
	{"Number.prototype", "toLocaleString", "intl/numbers.js"},
	{"BigInt.prototype", "toLocaleString", "intl/numbers.js"},
	{"Date.prototype", "toLocaleString", "intl/dates.js"},
	{"Date.prototype", "toLocaleDateString", "intl/dates.js"},
	{"Date.prototype", "toLocaleTimeString", "intl/dates.js"},
}

func (s *Sandbox) defineGlobals() error {
	err := s.vm.GlobalObject().SetPrototype(s.vm.NewDynamicObject(nodeGlobals{s}))
	for _, row := range additions {
		owner := s.vm.GlobalObject()
		for name := range strings.SplitSeq(row.owner, ".") {
			owner = owner.Get(name).ToObject(s.vm)
		}
		err = errors.Join(err, s.defineOnFirstRead(owner, row.name, func() goja.Value { return s.builtin(row.file, row.name) }))
	}
	return err
}

// defineOnFirstRead defines a property that becomes a plain one when it is first read or assigned.
func (s *Sandbox) defineOnFirstRead(owner *goja.Object, name string, compute func() goja.Value) error {
	define := func(on *goja.Object, value goja.Value) goja.Value {
		_ = on.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE) // It fails only on a frozen object.
		return value
	}
	get := func(goja.FunctionCall) goja.Value { return define(owner, compute()) }
	set := func(call goja.FunctionCall) goja.Value { return define(call.This.ToObject(s.vm), call.Argument(0)) }
	return owner.DefineAccessorProperty(name, s.vm.ToValue(get), s.vm.ToValue(set), goja.FLAG_TRUE, goja.FLAG_FALSE)
}
