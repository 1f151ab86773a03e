// Stand-ins for other plugins of the page, and for renderers of later DSH versions. Each is a function that runs in
// the page, with the slot registry and React's `createElement`.
import assert from 'node:assert/strict'

/** Returns what makes a browser context get our bundle as `change` rewrites it. */
export const rewriteClient = (change) => (context) => context.route(({ href }) => /\/plugins\/.*dsh-channel-guard/.test(href), async (route) => {
  // DSH serves many plugins' bundles as one script.
  const bundles = (await (await route.fetch()).text()).split(/(?=window\.__ModuleLoader__\.load\()/)
  const ours = bundles.findIndex((bundle) => bundle.includes('channel-guard.recall'))
  const changed = change(bundles[ours])
  assert.notEqual(changed, bundles[ours])
  await route.fulfill({ contentType: 'text/javascript', body: bundles.with(ours, changed).join('') })
})

/** Runs the plugins before our own client. Each is a function, or a `[function, argument]`. */
export function withOtherPlugins(...plugins) {
  const calls = plugins.map((it) => [it].flat()).map(([plugin, argument]) => `(${plugin})(ctx.slots, require('react').createElement, ${argument});`)
  const code = `root.inject(['slots'], (ctx) => void ctx.slots.inject('conversation.chat.node', () => { ${calls.join('')} return () => {} }));`
  return rewriteClient((source) => source.replace('function apply(root) {', (start) => start + code))
}

export function plainRenderer(slots, h) {
  const Row = ({ who, node }) => h('p', null, who, ' draws ', node.data.content[0].text)
  slots.register({ name: 'conversation.chat.node', key: 'user', priority: -1, inject: () => ({ who: 'other' }) }, Row)
}

/**
 * Draws user messages as DSH 0.2.2 does: it declares a chain slot above the message, always draws it, and marks its row
 * of actions with `data-clock`. `addOrigin()` and `removeOrigin()` fill that slot as a third plugin would.
 */
export function rendererWithChildSlots(slots, h) {
  const BEFORE = 'conversation.chat.user.before'
  const Row = ({ node, renderSlotChain }) => h('div', null,
    renderSlotChain(BEFORE, { source: node.data.source, kind: 'user' }, { fallback: h('p', null, 'nobody before') }),
    h('p', null, node.data.content[0].text),
    h('div', { 'data-clock': 'start' }, h('button', { 'aria-label': 'Copy' }, 'c'), h('button', { 'aria-label': 'Share' }, 's')))
  slots.register({ name: 'conversation.chat.node', key: 'user', priority: -0.5, children: { [BEFORE]: { kind: 'chain', scope: 'session' } } }, Row)

  globalThis.addOrigin = () => {
    const Origin = ({ matched, way, renderSlot }) => h('div', null, h('p', null, `from ${matched}, by way of ${way}`), renderSlot('origin.badges', {}))
    const children = { 'origin.badges': { kind: 'list', scope: 'session' } }
    globalThis.removeOrigin = slots.register({ name: BEFORE, select: ({ source }) => source.kind, inject: () => ({ way: 'inject' }), children }, Origin)
    slots.register({ name: 'origin.badges', id: 'badge' }, () => h('p', null, 'nested badge'))
  }
}

/** Wraps user messages as plugins for DSH 0.2.2 do: it draws the first entry that is not its own, with a chain slot of its own. */
export const delegatingWrapper = (priority) => [(slots, h, priority) => {
  function Row(props) {
    const { component } = slots.entries('conversation.chat.node').find((it) => it.options.key === 'user' && it.component !== Row)
    const renderSlotChain = (slot, ...rest) => props.renderSlotChain(slot === 'conversation.chat.user.before' ? 'other.before' : slot, ...rest)
    return h('div', null, h(component, { ...props, renderSlotChain }), h('p', null, 'wrapped by another'))
  }
  slots.register({ name: 'conversation.chat.node', key: 'user', priority, children: { 'other.before': { kind: 'chain', scope: 'session' } } }, Row)
}, priority]

/** Leaves the marker undrawn, as a host does that draws only the rows near the reader. */
export function undrawnMarker(slots) {
  slots.register({ name: 'conversation.chat.node', key: 'channel-guard-recall', priority: -1 }, () => null)
}
