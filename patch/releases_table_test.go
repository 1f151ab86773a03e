package patch

import (
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// A release is a small, plausible edit of Subscriptions, and what the proof must make of it.
type release struct {
	name string
	edit func(pkg) pkg
	// leftOut lists the fixes that must be reported, as "FIX: REASON". No other may be.
	leftOut []string
	// kimiStaysWrong is set where no block can put Kimi right.
	kimiStaysWrong bool
	// keeps names a question of testdata/judge.mjs that the release gets right by itself.
	keeps string
}

const (
	parser  = "openaiChatStream"
	builder = "openaiMessages"
	sseFile = "lib/sse.js"
)

// inParser and inKimi are releases whose parser, or whose request to Kimi, imports something and runs some code.
func inParser(name, imports, code string) release {
	return release{name: "the parser uses " + name, edit: func(p pkg) pkg { return p.atStartOf(wireFile, parser, "{"+code+"}").prepend(wireFile, imports) }}
}

func inKimi(name, imports, code string) release {
	return release{name: "Kimi uses " + name, edit: func(p pkg) pkg { return p.atStartOf(kimiFile, "streamOnce", "{"+code+"}").prepend(kimiFile, imports) }}
}

// moved renames a file within its directory, and mends every import of it.
func moved(p pkg, from, to string) pkg {
	p = p.set(to, p[from]).remove(from)
	for file, source := range p {
		p[file] = strings.ReplaceAll(source, "/"+path.Base(from), "/"+path.Base(to))
	}
	return p
}

func renamed(p pkg, from, to string) pkg {
	next := pkg{}
	for file, source := range p {
		next[file] = strings.ReplaceAll(source, from, to)
	}
	return next
}

func minified(p pkg, files ...string) pkg {
	for _, file := range files {
		options := api.TransformOptions{Format: api.FormatESModule, MinifyWhitespace: true, MinifySyntax: true, MinifyIdentifiers: true}
		p = p.set(file, string(api.Transform(p[file], options).Code))
	}
	return p
}

func asConstant(p pkg, file, function string) pkg {
	return p.privatize(file, function, "inner").append(file, "export const "+function+" = (...args) => inner(...args)")
}

// withCopyAsMain stands for a release whose main is a build of lib/, with lib/ shipped beside it.
func withCopyAsMain(p pkg) pkg {
	built := p.set("dist/index.js", p["index.js"]).replace("package.json", `"index.js"`, `"dist/index.js"`)
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{"index.js"}, Bundle: true, Format: api.FormatESModule, Platform: api.PlatformNode,
		Plugins: []api.Plugin{{Name: "memory", Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: "^"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
				if file := path.Join(path.Dir(args.Importer), args.Path); p[file] != "" {
					return api.OnResolveResult{Namespace: "memory", Path: file}, nil
				}
				return api.OnResolveResult{Path: args.Path, External: true}, nil
			})
			build.OnLoad(api.OnLoadOptions{Filter: "^"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
				return api.OnLoadResult{Contents: new(p[args.Path])}, nil
			})
		}}},
	})
	return built.set("dist/index.js", string(result.OutputFiles[0].Contents))
}

func everyFixIs(reason Reason) (list []string) {
	for _, f := range fixes {
		if !f.isPath() {
			list = append(list, f.id+": "+string(reason))
		}
	}
	return list
}

// Kimi's and GLM's own files pass for reached, and are left out because the builder is.
var leftOutOfBundleWithLib = func() []string {
	list := everyFixIs(NotReached)
	for _, name := range []string{"kimi-reasoning", "glm-reasoning"} {
		list[slices.Index(list, name+": not-reached")] = name + ": needs-other-fix"
	}
	return list
}()

var nextReleases = []release{
	{name: "no change", edit: func(p pkg) pkg { return p }},

	// The code moves.
	{name: "a renamed local", edit: func(p pkg) pkg {
		return p.privatize(wireFile, parser, "parseChat").append(wireFile, "export { parseChat as openaiChatStream }")
	}},
	{name: "a local named like one of the wrappers' own", edit: func(p pkg) pkg {
		return p.privatize(wireFile, parser, "streams").append(wireFile, "export { streams as openaiChatStream }").
			privatize(messagesFile, builder, "original").append(messagesFile, "export { original as openaiMessages }")
	}},
	{name: "minified files", edit: func(p pkg) pkg { return minified(p, wireFile, messagesFile, kimiFile, sseFile, "index.js") }},
	{name: "a function in a let", edit: func(p pkg) pkg {
		return p.privatize(wireFile, parser, "inner").append(wireFile, "export let openaiChatStream = (body) => inner(body)")
	}},
	{name: "parsers behind export *", edit: func(p pkg) pkg {
		return p.set("lib/parsers.js", p[wireFile]).set(wireFile, "export * from './parsers.js'")
	}},
	{name: "builders behind two re-exports", edit: func(p pkg) pkg {
		return p.set("lib/builders.js", p[messagesFile]).
			set("lib/history/index.js", "export { openaiMessages as chat } from '../builders.js'").
			set(messagesFile, "export * from './builders.js'\nexport { chat as openaiMessages } from './history/index.js'")
	}},
	{name: "a parser that is imported and then exported", edit: func(p pkg) pkg {
		return p.set("lib/parsers.js", p[wireFile]).
			set(wireFile, "import { openaiChatStream as chat } from './parsers.js'\nexport { chat as openaiChatStream }\nexport * from './parsers.js'")
	}},
	{name: "a parser that is a default export", edit: func(p pkg) pkg {
		return p.privatize(wireFile, parser, "inner").append(wireFile, "export { inner }\nexport { default as openaiChatStream } from './chat.mjs'").
			set("lib/chat.mjs", "import { inner } from './wire.js'\nexport default async function* chat(body) { yield* inner(body) }")
	}},
	{name: "the parsers' file is renamed", edit: func(p pkg) pkg { return moved(p, wireFile, "lib/streams.js") }},
	{name: "the builders' file is renamed", edit: func(p pkg) pkg { return moved(p, messagesFile, "lib/history.mjs") }},
	{name: "Kimi's file is renamed", edit: func(p pkg) pkg { return moved(p, kimiFile, "lib/vendors/kimi-code.js") }},
	{name: "Kimi's file is named after its maker", edit: func(p pkg) pkg { return moved(withoutProvider(p), kimiFile, "lib/vendors/moonshot.js") }},
	{name: "lib/ becomes src/", edit: func(p pkg) pkg {
		next := pkg{}
		for file, source := range p {
			next[strings.Replace(file, "lib/", "src/", 1)] = source
		}
		return next.replace("index.js", "./lib/", "./src/")
	}},
	{name: "an unused copy stays behind", edit: func(p pkg) pkg { return moved(p, wireFile, "lib/streams.js").set(wireFile, p[wireFile]) }},
	{name: "an old copy stays in a comment", edit: func(p pkg) pkg {
		return p.set("lib/parsers.js", p[wireFile]).set(wireFile, "/*\n"+p.header(wireFile, parser)+"\n}\n*/\nexport * from './parsers.js'")
	}},
	{name: "an unused copy stays behind, and its import in a comment", edit: func(p pkg) pkg {
		return moved(p, wireFile, "lib/streams.js").set(wireFile, p[wireFile]).prepend("index.js", "// import { openaiChatStream } from './lib/wire.js'")
	}},
	{name: "the entry mentions the parser's declaration", edit: func(p pkg) pkg {
		return p.append("index.js", "// See async function* openaiChatStream(body).\nexport const hint = 'function openaiMessages(options)'")
	}},
	{name: "the entry is named by exports", edit: func(p pkg) pkg {
		return p.set("lib/main.js", "export * from '../entry.js'").set("entry.js", p["index.js"]).set("index.js", "").
			replace("package.json", `"main"`, `"exports": {".": {"types": "./x.d.ts", "import": "./lib/main.js"}}, "main"`)
	}},
	{name: "Kimi is imported by a computed name", edit: func(p pkg) pkg {
		return p.replace("index.js", "import * as kimi from './lib/vendors/kimi.js'", "const load = (id) => import(`./lib/vendors/${id}.js`)").
			replace("index.js", "() => kimi.streamOnce", "async () => (await load('kimi')).streamOnce")
	}},
	{name: "the parser is imported through #imports", edit: func(p pkg) pkg {
		return p.replace("package.json", `"main"`, `"imports": {"#lib/*": "./lib/*.js"}, "main"`).
			replace(kimiFile, "../wire.js", "#lib/wire").replace(wireFile, "./sse.js", "#lib/sse")
	}},
	{name: "the parser is imported when it is needed", edit: func(p pkg) pkg {
		return p.replace(kimiFile, "yield* openaiChatStream(", "yield* (await import('../wire.js')).openaiChatStream(")
	}},

	// The code uses more of Node.
	inParser("its own package.json", "import { readFileSync as readOwn } from 'node:fs'\nconst own = JSON.parse(readOwn(new URL('../package.json', import.meta.url), 'utf8'))", "own.version.split('.')"),
	inParser("createRequire", "import { createRequire } from 'node:module'", "createRequire(import.meta.url)('../package.json').version.split('.')"),
	inParser("a JSON import", "import own from '../package.json' with { type: 'json' }", "own.version.split('.')"),
	inParser("node:path and node:url", "import * as paths from 'node:path'\nimport { fileURLToPath } from 'node:url'", "paths.join(paths.dirname(fileURLToPath(import.meta.url)), '..').length"),
	inParser("process.versions", "", "process.versions.node.split('.'); process.env.DEBUG?.trim()"),
	inParser("Intl", "", "new Intl.NumberFormat('en-US').format(1234)"),
	inParser("setImmediate", "", "await new Promise((go) => setImmediate(go))"),
	inParser("timers/promises", "import { setTimeout as pause } from 'node:timers/promises'", "await pause(1)"),
	inParser("EventTarget", "const progress = new EventTarget()", "progress.dispatchEvent(new Event('start'))"),
	inParser("an EventEmitter", "import { EventEmitter } from 'node:events'\nconst bus = new (class extends EventEmitter {})()", "bus.emit('start')"),
	inParser("`using`", "", "using span = { [Symbol.dispose]() {} }"),
	inParser("private fields and top-level await", "const meter = await new (class { #n = 0; static {} tick() { return ++this.#n } })()", "meter.tick()"),
	inParser("Unicode patterns", "", `/(?<word>\p{L}+)(?<!x)/u.exec('é').groups.word.length`),
	inKimi("createHash and randomBytes", "import * as hashing from 'node:crypto'", "hashing.createHash('sha256').update(hashing.randomBytes(8)).digest('hex')"),
	inKimi("os.hostname", "import os from 'node:os'", "`${os.hostname()} ${os.platform()} ${os.release()} ${os.arch()}`.trim()"),
	inKimi("btoa and structuredClone", "", "btoa('a:b'); options = structuredClone(options)"),
	inKimi("Headers", "", "headers = Object.fromEntries(new Headers(headers))"),
	inKimi("AbortSignal.any", "", "signal = AbortSignal.any([signal ?? new AbortController().signal, AbortSignal.timeout(9999)])"),
	inKimi("a socket that it never connects", "import { Socket } from 'node:net'", "new Socket().destroy()"),
	inKimi("gzip", "import { gzipSync } from 'node:zlib'", "headers = { ...headers, 'x-size': String(gzipSync(JSON.stringify(options)).length) }"),
	inKimi("a random id and the time", "import { randomBytes as draw } from 'node:crypto'", "headers = { ...headers, 'x-id': draw(8).toString('hex') + process.hrtime.bigint() }"),
	inKimi("a counter on globalThis", "import { EOL } from 'node:os'", "headers = { ...headers, 'x-turn': EOL.length + (globalThis.turn = (globalThis.turn ?? 0) + 1) }"),
	inParser("DSH's own package", "import * as llm from '@deepseek-ai/dsh-llm'", "llm.ToolCallId('a').trim()"),
	inParser("DSH's error class", "import { LlmError as Failure } from '@deepseek-ai/dsh-llm'\nexport class StreamError extends Failure {}", "if ('text' instanceof Failure) return"),
	inParser("the home folder at load", "import { join as joinPath } from 'node:path'\nconst logs = joinPath(process.env.HOME ?? process.env.USERPROFILE, '.dsh')", "logs.trim()"),
	inParser("a log file", "import * as disk from 'node:fs'\ndisk.mkdirSync('logs', { recursive: true })", "disk.appendFileSync('logs/replies', 'one'); await disk.promises.writeFile('logs/last', '')"),
	inParser("a log file that it keeps open", "import * as disk from 'node:fs'\nconst log = disk.openSync('replies.log', 'a')", "disk.writeSync(log, 'one')"),
	inParser("a date in another locale", "", "if (!new Date().toLocaleDateString('zh-CN').includes('/')) return"),
	inParser("a pattern for surrogate pairs", "", `if ('a😀'.replace(/[\uD800-\uDBFF][\uDC00-\uDFFF]/g, '') !== 'a') return`),
	inParser("half a surrogate pair in JSON", "", `if (JSON.parse('"\\ud83d"').charCodeAt(0) !== 0xD83D) return`),
	inParser("the wording of V8's errors", "", "try { null.a } catch ({ message }) { if (!message.includes('properties of null')) return }"),
	inParser("AsyncLocalStorage", "import { AsyncLocalStorage } from 'node:async_hooks'\nconst scope = new AsyncLocalStorage()", "await scope.run(1, async () => scope.getStore())"),
	inParser("a CommonJS helper", "import { createRequire } from 'node:module'\nconst require = createRequire(import.meta.url)", "require('node:util').inspect(body)"),
	inParser("a timer that never stops", "setInterval(() => process.memoryUsage(), 1000).unref()", ""),
	{name: "the body goes through a TransformStream", edit: func(p pkg) pkg {
		return p.atStartOf(wireFile, parser, "body = body.pipeThrough?.(new TransformStream()) ?? body")
	}},
	{name: "the body goes through node:stream/web", edit: func(p pkg) pkg {
		return p.atStartOf(wireFile, parser, "if (body instanceof web.ReadableStream) body = body.pipeThrough(new web.TransformStream())").
			prepend(wireFile, "import * as web from 'node:stream/web'")
	}},
	{name: "an import for its side effect", edit: func(p pkg) pkg {
		return p.set("lib/setup.js", "globalThis.counters = { replies: 0 }").atStartOf(wireFile, parser, "counters.replies++").prepend(wireFile, "import './setup.js'")
	}},

	// The functions change.
	{name: "the parser takes a Response too", edit: func(p pkg) pkg {
		return p.atStartOf(wireFile, parser, "if (body instanceof Response) body = body.body").
			replace(kimiFile, "yield* openaiChatStream(", "yield* ((body) => openaiChatStream(new Response(body)))(")
	}},
	{name: "the parser takes options", edit: func(p pkg) pkg {
		return p.replace(wireFile, "openaiChatStream(body)", "openaiChatStream(body, { onStart } = {})").atStartOf(wireFile, parser, "onStart?.()")
	}},
	{name: "a usage event ends the reply", keeps: "own end at usage", edit: func(p pkg) pkg {
		return p.privatize(wireFile, parser, "inner").append(wireFile, `export async function* openaiChatStream(body) {
			let counted = false
			for await (const chunk of inner(body)) {
				counted ||= chunk.type === 'usage'
				yield counted && chunk.reason?.failure?.code === 'INCOMPLETE' ? { type: 'finish', reason: { kind: 'stop' } } : chunk
			}
		}`)
	}},
	{name: "Claude gets signed thinking from replayState", keeps: "own signed thinking", edit: func(p pkg) pkg {
		return p.privatize(messagesFile, "anthropicPayload", "inner").append(messagesFile, `export function anthropicPayload(options, ...rest) {
			const payload = inner(options, ...rest)
			const sent = payload.messages.filter(({ role }) => role === 'assistant')
			options.messages.filter(({ role }) => role === 'assistant').forEach(({ content, source }, turn) => {
				source?.replayState?.blocks?.forEach(({ signature }, at) => {
					if (signature && content[at]?.type === 'reasoning') sent[turn].content.unshift({ type: 'thinking', thinking: content[at].text, signature })
				})
			})
			return payload
		}`)
	}},
	// goja finds no pair here, and so would take the parser for one that somebody has fixed.
	{name: "the parser is right only where a pattern is misread", edit: func(p pkg) pkg {
		return p.set("lib/right.js", strings.ReplaceAll(p.patched()[wireFile], "// dsh-channel-guard", "// upstream")).
			prepend(wireFile, "import { openaiChatStream as right } from './right.js'").
			atStartOf(wireFile, parser, `if (!/[\uD800-\uDBFF][\uDC00-\uDFFF]/.test('😀')) return yield* right(...arguments)`)
	}},
	{name: "the parser ignores a token limit", edit: func(p pkg) pkg {
		return p.privatize(wireFile, parser, "inner").append(wireFile, `export async function* openaiChatStream(body) {
			for await (const chunk of inner(body)) yield chunk.reason?.kind === 'max-tokens' ? { ...chunk, reason: { kind: 'stop' } } : chunk
		}`)
	}},
	{name: "Kimi does not tell the builder its provider", edit: withoutProvider},
	{name: "the builder freezes its messages", edit: func(p pkg) pkg {
		return p.privatize(messagesFile, builder, "inner").append(messagesFile, "export function openaiMessages(options) { return inner(options).map(Object.freeze) }")
	}},
	{name: "the parser keeps a counter on itself", edit: func(p pkg) pkg {
		return p.append(wireFile, "openaiChatStream.counts = { replies: 0 }").atStartOf(wireFile, parser, "openaiChatStream.counts.replies++")
	}},
	{name: "Kimi is a default export as well", edit: throughDefaultExport},
	{name: "Kimi is registered from an exported object, and does not tell the builder its provider", edit: func(p pkg) pkg {
		return withoutProvider(p).append(kimiFile, "export const vendor = { streamOnce }").replace("index.js", "kimi.streamOnce", "kimi.vendor.streamOnce")
	}},
	{name: "a table of parsers in their own file", edit: func(p pkg) pkg { return withParserTable(p, wireFile) }},
	{name: "the entry hands Kimi its parser from a table", edit: func(p pkg) pkg {
		return p.append(wireFile, "export const parsers = { chat: openaiChatStream }").
			replace(kimiFile, "yield* openaiChatStream(", "yield* (arguments[0].parse ?? openaiChatStream)(").
			prepend("index.js", "import { parsers } from './lib/wire.js'").
			replace("index.js", "() => kimi.streamOnce", "() => (call) => kimi.streamOnce({ ...call, parse: parsers.chat })")
	}},
	{name: "a table of parsers in another file", edit: func(p pkg) pkg { return withParserTable(p, "lib/table.js") }},
	{name: "Kimi is only a default export", edit: func(p pkg) pkg {
		return p.privatize(kimiFile, "streamOnce", "send").append(kimiFile, "export default { streamOnce: send }").
			replace("index.js", "kimi.streamOnce", "kimi.default.streamOnce")
	}},
	{name: "Kimi's function is a constant", edit: func(p pkg) pkg { return asConstant(p, kimiFile, "streamOnce") }},
	{name: "Kimi asks for its quota after each reply", edit: func(p pkg) pkg {
		return p.privatize(kimiFile, "streamOnce", "send").append(kimiFile, `export async function* streamOnce(call) {
			yield* send(call)
			await (call.fetchImpl ?? fetch)('https://kimi.test/usages').catch(() => {})
		}`)
	}},
	{name: "the parsers are renamed everywhere", edit: func(p pkg) pkg {
		return renamed(renamed(p, parser, "parseChat"), "anthropicStream", "claudeStream")
	}},

	// One fix cannot be proven, and Kimi is right all the same.
	{name: "Claude's builder is a constant", leftOut: []string{"claude-history: constant", "claude-call-ids: constant"}, edit: func(p pkg) pkg { return asConstant(p, messagesFile, "anthropicPayload") }},
	{name: "Claude's builder is renamed everywhere", leftOut: []string{"claude-history: not-found", "claude-call-ids: not-found"}, edit: func(p pkg) pkg {
		return renamed(p, "anthropicPayload", "claudePayload")
	}},

	// No block can put Kimi right.
	{name: "the parser is a constant", kimiStaysWrong: true, leftOut: []string{"chat-stream: constant"}, edit: func(p pkg) pkg { return asConstant(p, wireFile, parser) }},
	{
		name: "the builder is a constant", kimiStaysWrong: true,
		leftOut: []string{
			"chat-history: constant", "chat-call-ids: constant", "chat-stream: needs-other-fix",
			"kimi-reasoning: needs-other-fix", "glm-reasoning: needs-other-fix",
		},
		edit: func(p pkg) pkg { return asConstant(p, messagesFile, builder) },
	},
	{name: "the parser takes its body in an object", kimiStaysWrong: true, leftOut: []string{"chat-stream: probe-failed"}, edit: func(p pkg) pkg {
		p = p.replace(wireFile, "openaiChatStream(body)", "openaiChatStream({ reply: body })")
		for file, source := range p {
			p[file] = strings.ReplaceAll(source, "yield* openaiChatStream(", "yield* ((reply) => openaiChatStream({ reply }))(")
		}
		return p
	}},
	{
		name: "Kimi's function is a constant, and does not tell the builder its provider", kimiStaysWrong: true,
		leftOut: []string{"chat-stream: needs-other-fix", "kimi-reasoning: constant", "kimi-reasoning-path: bypassed"},
		edit:    func(p pkg) pkg { return asConstant(withoutProvider(p), kimiFile, "streamOnce") },
	},
	{name: "a frozen table of parsers in their own file", kimiStaysWrong: true, leftOut: []string{"kimi-path: bypassed"}, edit: func(p pkg) pkg {
		return withParserTable(p, wireFile).append(wireFile, "Object.freeze(parsers)")
	}},
	{
		name: "Kimi strips unknown fields from the body it sends", kimiStaysWrong: true,
		leftOut: []string{"chat-stream: needs-other-fix", "kimi-reasoning-path: bypassed"},
		edit: func(p pkg) pkg {
			return throughDefaultExport(p.replace(kimiFile, "openaiMessages(options)", "openaiMessages(options).map(({ reasoning_content, ...known }) => known)"))
		},
	},
	{name: "Kimi gives its calls an index of its own", kimiStaysWrong: true, leftOut: []string{"kimi-path: bypassed"}, edit: func(p pkg) pkg {
		return p.replace(kimiFile, "yield* openaiChatStream(", "yield* renumbered(").append(kimiFile, `async function* renumbered(body) {
			for await (const chunk of openaiChatStream(body)) yield chunk.type === 'tool-call-delta' ? { ...chunk, index: 0 } : chunk
		}`)
	}},
	{name: "Kimi has its own copy of the parser", kimiStaysWrong: true, leftOut: []string{"kimi-path: bypassed"}, edit: func(p pkg) pkg {
		return p.set("lib/kimi-wire.js", p[wireFile]).replace(kimiFile, "../wire.js", "../kimi-wire.js")
	}},
	{name: "main is a bundle, with lib/ beside it", kimiStaysWrong: true, leftOut: everyFixIs(NotReached), edit: withCopyAsMain},
	{name: "main is a bundle that also imports lib/", kimiStaysWrong: true, leftOut: leftOutOfBundleWithLib, edit: func(p pkg) pkg {
		return withCopyAsMain(p).prepend("dist/index.js", "import '../index.js'")
	}},
}

// withoutProvider has Kimi give the builder a request that does not say which provider it is for.
func withoutProvider(p pkg) pkg {
	return p.replace(kimiFile, "openaiMessages(options)", "openaiMessages({ system: options.system, messages: options.messages })")
}

// withParserTable has Kimi take its parser from a table that is filled while a file loads.
func withParserTable(p pkg, file string) pkg {
	if file != wireFile {
		p = p.set(file, "import { openaiChatStream } from './wire.js'")
	}
	return p.append(file, "export const parsers = { chat: openaiChatStream }").
		replace(kimiFile, "yield* openaiChatStream(", "yield* parsers.chat(").
		prepend(kimiFile, "import { parsers } from '../"+path.Base(file)+"'")
}

// throughDefaultExport has the entry reach Kimi through a default export, which keeps the unwrapped function.
func throughDefaultExport(p pkg) pkg {
	return p.append(kimiFile, "export default { streamOnce }").replace("index.js", "kimi.streamOnce", "kimi.default.streamOnce")
}
