// Activation on small modules of our own, through Node's real inspector. e2e/activation.test.js has the real DSH.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { mkdir, rename, writeFile } from 'node:fs/promises'
import { Session } from 'node:inspector'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { sidecarBinary } from '../../../e2e/harness/index.js'
import { scratch } from '../testdata/fixtures.js'
import { followReport } from './index.js'
import { allLoadedBlocks, blocksIn, LoadedModules } from './modules.js'

/** A patch block carries its own copy of loadBlock, so that its wrappers are written inside the module. */
const bundled = (url) => readFileSync(new URL(url, import.meta.url), 'utf8').replaceAll('export ', '')
const LOADER = bundled('../../../patch/js/loaded.js')
const LOADER_OF_0_2_0 = bundled('../testdata/loaded-0.2.0.txt')
const sidecar = await sidecarBinary()

const PLAIN = 'export function greet(who) { return `hello ${who.name}` }\n'
const ada = { name: 'Ada' }

/** A patch block whose wrapper marks a string result with the block's id. */
function patchBlock(file, id, { name = 'greet', local = name, loader = LOADER } = {}) {
  const wrap = `(original) => (...args) => { const result = original(...args); return typeof result === 'string' ? result + ' [${id}]' : result }`
  const code = `function (url, id) { ${loader}; loadBlock(url, id, [{ fix: '${id}', get: () => ${local}, set: (it) => { ${local} = it }, wrap: ${wrap} }]) }`
  return { file, id, code, wraps: [{ fix: id, export: name }] }
}

const marked = (statement) => `\n// dsh-channel-guard:begin 0.1.0 abc\n${statement}\n// dsh-channel-guard:end\n`
const onDisk = ({ code, id }) => marked(`;(${code})(import.meta.url, '${id}');`)
/** As release 0.1.0 wrote it: it keeps no record, and the original only in a closure. */
const UNRECORDED = marked(";(() => {\n  function isolate(build) { return (...args) => build(...args) + ' [0.1.0]' }\n  greet = isolate(greet);\n})();")

/** A package in a DSH of which only Node's cache of modules is played. */
async function host(t) {
  const root = await scratch(t)
  t.after(async () => {
    await followReport({ state: 'missing' }, [], { modules: [] })
    for (const loaded of allLoadedBlocks()) loaded.remove()
  })
  const cache = new Map()
  const loaded = new LoadedModules({ get: () => ({ internal: { loadCache: cache } }) })
  loaded.addRoot(root)
  let running = { modules: [] }
  function identify(texts) {
    const input = `${JSON.stringify({ type: 'identify', texts })}\n`
    const output = execFileSync(sidecar, ['watch', '--json', '--profile-dir', root], { input, env: { DSH_HOME: root }, encoding: 'utf8', stdio: 'pipe' })
    return JSON.parse(output.trim().split('\n').at(-1)).sources
  }
  return {
    root,
    loaded,
    async load(file, text) {
      await writeFile(join(root, file), text)
      const url = `${pathToFileURL(join(root, file))}?instance=${cache.size}`
      const namespace = await import(url)
      cache.set(url, { module: { getNamespace: () => namespace } })
      return namespace
    },
    async follow(texts, blocks, more) {
      const sources = Object.fromEntries(Object.entries(texts).map(([file, text]) => [file, hash('sha256', text)]))
      running = await followReport({ state: 'applied', root, sources, blocks, loadsLive: true, ...more }, loaded.list(), running, identify)
      return running.restart?.cause ?? 'followed'
    },
  }
}

test('a patch block reaches importers, once, however often it is loaded and replaced', async (t) => {
  const dsh = await host(t)
  const module = await dsh.load('a.mjs', PLAIN)
  for (let round = 0; round < 20; round++) {
    assert.equal(await dsh.follow({ 'a.mjs': PLAIN }, [patchBlock('a.mjs', `v${round}`)]), 'followed')
    assert.equal(module.greet(ada), `hello Ada [v${round}]`)
  }
  assert.equal(allLoadedBlocks().length, 1)
  await dsh.follow({}, [], { state: 'held' })
  assert.equal(module.greet(ada), 'hello Ada')
})

for (const [kind, declaration] of Object.entries({
  'a plain function': 'function subject(call) { done.push(call.name) }',
  'an async function': 'async function subject(call) { await null; done.push(call.name) }',
  'a generator': 'function* subject(call) { done.push(call.name) }',
  'an async generator': 'async function* subject(chunks) { for await (const chunk of chunks) done.push(chunk) }',
  'an async generator with defaults': "async function* subject({ send, url = 'https://example.invalid' }) { (send ?? ((it) => done.push(it)))(url) }",
  'a function that returns a generator': 'function subject(call) { return (async function* () { done.push("started") })() }',
  'a function with a debugger statement': 'function subject(call) { debugger; done.push(call.name) }',
  'a function whose variables hide globals': 'function subject(call) { done.push(call.name); const URL = 1, fetch = 2 }',
})) {
  test(`${kind} leads into its module, and does nothing on the way`, async (t) => {
    const dsh = await host(t)
    const text = `export const done = []\n${declaration}\nexport { subject as renamed }\n`
    const module = await dsh.load('a.mjs', text)
    assert.equal(await dsh.follow({ 'a.mjs': text }, [patchBlock('a.mjs', 'new', { name: 'renamed', local: 'subject' })]), 'followed')
    await new Promise(setImmediate)
    assert.deepEqual(module.done, [])
    assert.equal(blocksIn(dsh.loaded.list()[0])[0].id, 'new')
  })
}

const CRLF = `// 通道\r\n${PLAIN.replace('\n', '\r\n')}`
for (const [what, loadedText, provenText = PLAIN] of [
  ['a byte order mark, Chinese and CRLF', `\ufeff${CRLF}`, CRLF],
  ['an earlier patch block', PLAIN + onDisk(patchBlock('a.mjs', 'old'))],
  ['an earlier patch block, all in CRLF', (PLAIN + onDisk(patchBlock('a.mjs', 'old'))).replaceAll('\n', '\r\n'), PLAIN.replace('\n', '\r\n')],
  ['a patch block of release 0.2.0', PLAIN + onDisk(patchBlock('a.mjs', 'old', { loader: LOADER_OF_0_2_0 }))],
  ['no final newline, a patch block and then more text', `${PLAIN.trim()}${onDisk(patchBlock('a.mjs', 'old'))}// mine\n`, `${PLAIN}// mine\n`],
]) {
  test(`a module that was loaded with ${what} gets exactly the new patch block`, async (t) => {
    const dsh = await host(t)
    const module = await dsh.load('a.mjs', loadedText)
    assert.equal(await dsh.follow({ 'a.mjs': provenText }, [patchBlock('a.mjs', 'new')]), 'followed')
    assert.equal(module.greet(ada), 'hello Ada [new]')
    await dsh.follow({}, [], { state: 'held' })
    assert.equal(module.greet(ada), 'hello Ada')
  })
}

test('a patch block of release 0.1.0 is not wrapped a second time, and asks for a restart', async (t) => {
  const dsh = await host(t)
  const module = await dsh.load('a.mjs', PLAIN + UNRECORDED)
  assert.equal(await dsh.follow({ 'a.mjs': PLAIN }, [patchBlock('a.mjs', 'new')]), 'other-source')
  assert.equal(module.greet(ada), 'hello Ada [0.1.0]')
})

const FILES = ['a.mjs', 'b.mjs', 'c.mjs']
const ALL_PLAIN = Object.fromEntries(FILES.map((file) => [file, PLAIN]))

for (const [earlier, loader] of [['none', undefined], ["this release's", LOADER], ["release 0.2.0's", LOADER_OF_0_2_0]]) {
  for (const [when, code] of [
    ['at once', 'function () { throw new Error("no") }'],
    ['after it has wrapped', `function (url, id) { (${patchBlock('b.mjs', 'new').code})(url, id); throw new Error("no") }`],
  ]) {
    test(`when the second of three patch blocks throws ${when}, every module keeps what it had: ${earlier}`, async (t) => {
      const dsh = await host(t)
      const modules = []
      for (const file of FILES) modules.push(await dsh.load(file, PLAIN + (loader ? onDisk(patchBlock(file, 'old', { loader })) : '')))
      const [before, blocks] = [allLoadedBlocks(), FILES.map((file) => patchBlock(file, 'new'))]
      const greetings = () => modules.map(({ greet }) => greet(ada))

      assert.equal(await dsh.follow(ALL_PLAIN, blocks.with(1, { ...blocks[1], code })), 'refused')
      assert.deepEqual([greetings(), allLoadedBlocks()], [FILES.map(() => (loader ? 'hello Ada [old]' : 'hello Ada')), before])
      assert.equal(await dsh.follow(ALL_PLAIN, blocks), 'followed')
      assert.deepEqual(greetings(), FILES.map(() => 'hello Ada [new]'))
    })
  }
}

for (const [what, state] of [['another release', 'applied'], ['an unsupported release', 'unsupported'], ['nothing', 'missing']]) {
  test(`turned off and on while the files hold ${what}, the running release gets its own patch back`, async (t) => {
    const dsh = await host(t)
    const module = await dsh.load('a.mjs', PLAIN)
    await dsh.follow({ 'a.mjs': PLAIN }, [patchBlock('a.mjs', 'own')])
    const copy = module.greet
    const upgrade = () => dsh.follow({ 'a.mjs': `${PLAIN}// later\n` }, [patchBlock('a.mjs', 'later')], { state })
    await upgrade()
    await dsh.follow({}, [], { state: 'held' })
    assert.deepEqual([module.greet(ada), copy(ada)], ['hello Ada', 'hello Ada'])
    await upgrade()
    assert.deepEqual([module.greet(ada), copy(ada)], ['hello Ada [own]', 'hello Ada [own]'])
  })
}

test('nothing is touched if any proven file was loaded from other source, even one that gets no patch block', async (t) => {
  const dsh = await host(t)
  const module = await dsh.load('a.mjs', PLAIN)
  await dsh.load('helper.mjs', 'export const version = 1\n')
  assert.equal(await dsh.follow({ 'a.mjs': PLAIN, 'helper.mjs': 'export const version = 2\n' }, [patchBlock('a.mjs', 'new')]), 'other-source')
  assert.equal(module.greet(ada), 'hello Ada')
})

test('a change to a file that has no fix is not taken for what DSH runs', async (t) => {
  const dsh = await host(t)
  await dsh.load('helper.mjs', PLAIN)
  t.mock.getter(performance, 'timeOrigin', () => Infinity)
  assert.equal(await dsh.follow({ 'helper.mjs': PLAIN }, []), 'followed')
  assert.equal(await dsh.follow({ 'helper.mjs': `${PLAIN}// mended\n` }, []), 'other-source')
})

test('nor is a folder of older files that was moved into place', async (t) => {
  const dsh = await host(t)
  await dsh.load('a.mjs', PLAIN)
  const [copy, root] = [join(dsh.root, 'copy'), join(dsh.root, 'package')]
  await mkdir(copy)
  await rename(copy, root)
  assert.equal(await dsh.follow({ 'a.mjs': `${PLAIN}// mended\n` }, [], { root }), 'other-source')
})

test('a patch that was proven only for a fresh load asks for one', async (t) => {
  const dsh = await host(t)
  const module = await dsh.load('a.mjs', PLAIN)
  assert.equal(await dsh.follow({ 'a.mjs': PLAIN }, [patchBlock('a.mjs', 'new')], { loadsLive: false }), 'needs-fresh-load')
  assert.equal(module.greet(ada), 'hello Ada')
})

test('every instance of the proven release is patched, and none of an earlier one', async (t) => {
  const dsh = await host(t)
  const later = `${PLAIN}// later\n`
  const instances = [await dsh.load('a.mjs', PLAIN), await dsh.load('a.mjs', later), await dsh.load('a.mjs', later)]
  assert.equal(await dsh.follow({ 'a.mjs': later }, [patchBlock('a.mjs', 'new')]), 'followed')
  assert.deepEqual(instances.map(({ greet }) => greet(ada)), ['hello Ada', 'hello Ada [new]', 'hello Ada [new]'])
})

test('a file that DSH has not loaded stays unloaded', async (t) => {
  const dsh = await host(t)
  await dsh.load('a.mjs', PLAIN)
  const lazy = `globalThis.wasLoaded = true\n${PLAIN}`
  await writeFile(join(dsh.root, 'lazy.mjs'), lazy)
  assert.equal(await dsh.follow({ 'a.mjs': PLAIN, 'lazy.mjs': lazy }, [patchBlock('a.mjs', 'a'), patchBlock('lazy.mjs', 'lazy')]), 'followed')
  assert.equal(globalThis.wasLoaded, undefined)
})

test('a module that was linked but never ran is not listed, since reading its exports throws', () => {
  const namespace = new Proxy({ Adapter: 1 }, { getOwnPropertyDescriptor() { throw new ReferenceError('Adapter is not defined') } })
  const loadCache = new Map([['file:///node_modules/@goodandready/dsh-subscriptions/a.js', { module: { getNamespace: () => namespace } }]])
  assert.deepEqual(new LoadedModules({ get: () => ({ internal: { loadCache } }) }).list(), [])
})

test('the inspector is disconnected afterwards, and is not asked the same twice', async (t) => {
  const dsh = await host(t)
  await dsh.load('a.mjs', PLAIN)
  const [connect, disconnect] = ['connect', 'disconnect'].map((method) => t.mock.method(Session.prototype, method))
  for (let round = 0; round < 3; round++) await dsh.follow({ 'a.mjs': PLAIN }, [patchBlock('a.mjs', 'new')])
  assert.deepEqual([connect.mock.callCount(), disconnect.mock.callCount()], [1, 1])
  assert.deepEqual(Object.keys(globalThis).filter((name) => /guard/i.test(name)), [])
})

test("a host that does not show Node's cache has its modules found through the inspector", async (t) => {
  const root = await scratch(t)
  await writeFile(join(root, 'a.mjs'), PLAIN)
  const namespace = await import(pathToFileURL(join(root, 'a.mjs')))
  const loaded = new LoadedModules({ get() {} })
  loaded.addRoot(root)
  assert.equal(loaded.list(), undefined)
  await loaded.discover()
  assert.deepEqual(loaded.list().map((module) => [module.file, module.namespace === namespace]), [['a.mjs', true]])
})
