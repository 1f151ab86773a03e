// Wraps the renderer that draws one kind of chat row, whether it is DSH's own or another plugin's.
//
// DSH's terms: a slot is a named place in the page, and an entry is a component that is registered in a slot. An entry
// may declare child slots, and only that entry may draw them. So the wrapper declares a copy of each child slot, keeps
// the copy filled with the same entries, and lets the wrapped renderer draw the copy.
import { createContext, createElement as h, useContext, useMemo } from 'react'
import { CHAT_ROWS, follow, onCrash } from './compat.js'

/**
 * @import { ComponentType } from 'react'
 * @import { Context } from '../compat.js'
 * @typedef {{component: any, options: any, children?: Record<string, object>, locale?: string}} Entry
 */

// DSH draws the entry with the lowest priority, and throws if two are equal. Other plugins take round numbers.
const PRIORITY = -7.31

/** @type {(slots: any, key: string) => Entry[]} The entries that ours takes precedence over, the one that DSH would draw first. */
export const renderersOf = (slots, key) => slots.entries(CHAT_ROWS).filter((/** @type {Entry} */ { options }) => options.key === key && (options.priority ?? 0) > PRIORITY)

/**
 * Draws the rows of kind `key` with `wrap(Stock)` until `ctx` is disposed. `Stock` is what would draw them otherwise.
 * The wrapper is given the props that `Stock` expects, and should pass all of them on; its `t` is that of `Stock`.
 * @param {Context} ctx
 * @param {string} key
 * @param {(Stock: ComponentType<any>) => ComponentType<any>} wrap
 * @param {(need: string) => void} [report] Is told what DSH lacks if the rows cannot be wrapped.
 */
export function wrapRenderer(ctx, key, wrap, report) {
  const { slots } = ctx
  // The table in features.js reports these two.
  if (!slots.entries || !slots.subscribe) return
  const copyName = (/** @type {string} */ slot) => `channel-guard.${key}/${slot}`
  const shadowed = () => renderersOf(slots, key)
  const onError = (/** @type {unknown} */ error) => void report?.(`a way to wrap "${key}" rows (${error})`)

  /**
   * Registers `component` with the settings of `entry`, and with a filled copy of each of its child slots. Returns how to remove it.
   * @type {(entry: Entry, place: {name: string, priority?: number}, component: ComponentType<any>) => (() => void) | undefined}
   */
  function registerCopy(entry, place, component) {
    try {
      const childSlots = Object.entries(entry.children ?? {})
      const children = entry.children && Object.fromEntries(childSlots.map(([slot, spec]) => [copyName(slot), spec]))
      const unregister = slots.register({ ...entry, ...entry.options, ...place, children }, component)
      const stops = childSlots.map(([slot]) => keepCopyFilled(slot))
      return () => [...stops, unregister].forEach((stop) => stop())
    } catch (error) {
      onError(error)
    }
  }

  /** @param {string} slot Entries of equal priority are drawn in the order of their registration, so any change copies all of them again. */
  function keepCopyFilled(slot) {
    const copy = (/** @type {Entry} */ child) => registerCopy(child, { name: copyName(slot) }, drawingCopies(child, copyName))
    return follow((onChange) => slots.subscribe(slot, onChange), () => slots.entries(slot), copy)
  }

  /** @type {ComponentType<any> | undefined} */
  let Wrapper
  slots.inject(CHAT_ROWS, () => follow((onChange) => slots.subscribe(CHAT_ROWS, onChange), () => shadowed().slice(0, 1), (stock) => {
    Wrapper = withoutLoops(wrap(drawingCopies(stock, copyName)), shadowed)
    return registerCopy(stock, { name: CHAT_ROWS, priority: PRIORITY }, Wrapper)
  }))
  // The row then stays whole, but what we add to it is gone.
  onCrash(ctx, (component, error) => component === Wrapper && onError(error))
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
