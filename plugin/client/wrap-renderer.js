// Wraps the renderer that draws one kind of chat row, whether it is DSH's own or another plugin's.
//
// DSH's terms: a slot is a named place in the page, and an entry is a component that is registered in a slot. An entry
// may declare child slots, and only that entry may draw them. So the wrapper declares a copy of each child slot, keeps
// the copy filled with the same entries, and lets the wrapped renderer draw the copy.
import { createContext, createElement as h, useContext, useMemo } from 'react'
import { CHAT_ROWS } from './compat.js'

/**
 * @import { ComponentType } from 'react'
 * @import { Context } from '../compat.js'
 * @typedef {{component: any, options: any, children?: Record<string, object>, locale?: string}} Entry
 */

// DSH draws the entry with the lowest priority, and throws if two are equal. Other plugins take round numbers.
const PRIORITY = -7.31

/**
 * Draws the rows of kind `key` with `wrap(Stock)` until `ctx` is disposed. `Stock` is what would draw them otherwise.
 * The wrapper is given the props that `Stock` expects, and should pass all of them on; its `t` is that of `Stock`.
 * @param {Context} ctx
 * @param {object} wrapper
 * @param {string} wrapper.key
 * @param {(Stock: ComponentType<any>) => ComponentType<any>} wrapper.wrap
 * @param {(problem: string | null) => void} wrapper.onProblem Is told why the rows are not wrapped, or null once they are.
 */
export function wrapRenderer(ctx, { key, wrap, onProblem }) {
  const { slots } = ctx
  // The table in features.js reports these two.
  if (!slots.entries || !slots.subscribe) return
  const copyName = (/** @type {string} */ slot) => `channel-guard.${key}/${slot}`
  /** The entries that ours takes precedence over, the one that DSH would draw first. */
  const shadowed = () => /** @type {Entry[]} */ (slots.entries(CHAT_ROWS)).filter(({ options }) => options.key === key && (options.priority ?? 0) > PRIORITY)

  /** @type {ComponentType<any> | undefined} */
  let Wrapper
  /** @param {Entry | undefined} stock */
  function install(stock) {
    if (!stock) return void onProblem(`a renderer for "${key}" rows`)
    try {
      Wrapper = withoutLoops(wrap(drawingCopies(stock, copyName)), shadowed)
      const remove = registerCopy(slots, stock, { name: CHAT_ROWS, priority: PRIORITY }, Wrapper, copyName, onProblem)
      onProblem(null)
      return remove
    } catch (error) {
      onProblem(`a way to wrap "${key}" rows (${error})`)
    }
  }

  onProblem(`the slot ${CHAT_ROWS}`)
  slots.inject(CHAT_ROWS, () => follow(slots, CHAT_ROWS, () => shadowed().slice(0, 1), ([stock]) => install(stock)))

  // When an entry throws, DSH retires it and draws the next one. The row stays whole, but what we add to it is gone.
  ctx.effect(() => slots.onEntryError?.((/** @type {string} */ _slot, /** @type {Entry} */ entry, /** @type {unknown} */ error) => {
    if (entry.component === Wrapper) onProblem(`a way to wrap "${key}" rows (${error})`)
  }) ?? (() => {}))
}

/**
 * Calls `install` with the entries that `read` gives, and anew each time that they change. Returns how to stop.
 * @param {any} slots
 * @param {string} slot
 * @param {() => Entry[]} read
 * @param {(entries: Entry[]) => (() => void) | undefined} install Returns how to undo what it did.
 */
function follow(slots, slot, read, install) {
  let entries = read()
  let undo = install(entries)
  const unsubscribe = slots.subscribe(slot, () => {
    const next = read()
    if (next.length === entries.length && next.every((entry, at) => entry === entries[at])) return
    undo?.()
    entries = next
    undo = install(entries)
  })
  return () => {
    unsubscribe()
    undo?.()
  }
}

/**
 * Registers `component` with the settings of `entry`, and with a filled copy of each of its child slots. Returns how to
 * remove it.
 * @param {any} slots
 * @param {Entry} entry
 * @param {{name: string, priority?: number}} place
 * @param {ComponentType<any>} component
 * @param {(slot: string) => string} copyName
 * @param {(problem: string) => void} onProblem
 * @returns {() => void}
 */
function registerCopy(slots, entry, place, component, copyName, onProblem) {
  const childSlots = Object.entries(entry.children ?? {})
  const children = entry.children && Object.fromEntries(childSlots.map(([slot, spec]) => [copyName(slot), spec]))
  const unregister = slots.register({ ...entry, ...entry.options, ...place, children }, component)

  /** @type {(slot: string, child: Entry) => (() => void) | undefined} */
  function copyChild(slot, child) {
    try {
      return registerCopy(slots, child, { name: copyName(slot) }, drawingCopies(child, copyName), copyName, onProblem)
    } catch (error) {
      onProblem(`a way to copy the slot ${slot} (${error})`)
    }
  }
  // Entries of equal priority are drawn in the order of their registration, so any change copies all of them again.
  const stops = childSlots.map(([slot]) => follow(slots, slot, () => slots.entries(slot), (entries) => {
    const removers = entries.map((child) => copyChild(slot, child))
    return () => removers.forEach((remove) => remove?.())
  }))

  return () => {
    for (const stop of stops) stop()
    unregister()
  }
}

/**
 * The component of `entry`, made to draw our copies in place of its own child slots.
 * @param {Entry} entry
 * @param {(slot: string) => string} copyName
 * @returns {ComponentType<any>}
 */
function drawingCopies({ component, children }, copyName) {
  if (!children) return component

  /** @param {((slot: string, ...rest: unknown[]) => unknown) | undefined} render */
  const redirected = (render) => render && ((/** @type {string} */ slot, /** @type {unknown[]} */ ...rest) => {
    try {
      return render(copyName(slot), ...rest)
    } catch {
      // A plugin that wraps our wrapper passes its own `render`, which knows the slot only by DSH's name for it.
      return render(slot, ...rest)
    }
  })
  return function WithCopiedSlots(props) {
    const { renderSlot, renderSlotChain } = props
    const renderers = useMemo(() => ({ renderSlot: redirected(renderSlot), renderSlotChain: redirected(renderSlotChain) }), [renderSlot, renderSlotChain])
    return h(component, { ...props, ...renderers })
  }
}

/**
 * Another plugin's wrapper may hand its row to the first entry that is not its own, which is ours, and the two would
 * draw each other for ever. So each time that one row comes back to us, it goes on to the next shadowed entry.
 * @param {ComponentType<any>} Wrapper
 * @param {() => Entry[]} shadowed
 * @returns {ComponentType<any>}
 */
function withoutLoops(Wrapper, shadowed) {
  const Visit = createContext({ rowKey: undefined, returns: 0 })
  return function WrappedRow(props) {
    const rowKey = props.node.key
    const outer = useContext(Visit)
    const returns = outer.rowKey === rowKey ? outer.returns + 1 : 0
    const visit = useMemo(() => ({ rowKey, returns }), [rowKey, returns])
    const Next = returns === 0 ? Wrapper : shadowed()[returns]?.component
    return h(Visit.Provider, { value: visit }, Next && h(Next, props))
  }
}
