// Takes the rows that a recall has removed off the page. DSH goes on drawing them, so a style sheet hides them.
import { createElement as h, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { useChat } from '../compat.js'
import { missingReporter } from '../features.js'
import { hiddenRows } from './hidden-rows.js'

const reportChat = missingReporter('recall-marker')
let curtains = 0

/**
 * A hook that gives the rows that a chat has loaded. Neither the order nor the store of rows changes its identity while
 * a reply streams, so a token renders nothing.
 * @param {any} props DSH's props for a row, or for any other part of a session.
 * @returns {import('./hidden-rows.js').Row[]}
 */
export function useRows(props) {
  const order = useChat(props, (chat) => /** @type {string[]} */ (chat.order))
  const nodes = useChat(props, (chat) => chat.nodes)
  return useMemo(() => order.map((key) => nodes.get(key)).filter(Boolean), [order, nodes])
}

/** @param {{rows: import('./hidden-rows.js').Row[], range: {from: number, to: number}}} props */
export function Curtain({ rows, range: { from, to } }) {
  const { selectors, keys } = useMemo(() => hiddenRows(rows, { from, to }), [rows, from, to])

  // Keys and turn numbers repeat between sessions, and a page can show two chats. So the rules name attributes that
  // only this curtain sets.
  const [number] = useState(() => curtains++)
  const onChat = `data-dcg-chat-${number}`
  const onRow = `data-dcg-hidden-${number}`

  const style = useRef(/** @type {HTMLStyleElement | null} */ (null))
  const findChat = () => style.current?.closest('[data-chat-flow], [data-conversation-scroll]')
  useLayoutEffect(() => {
    const chat = findChat()
    if (!chat) return reportChat('the attribute data-chat-flow')
    chat.setAttribute(onChat, '')
    return () => {
      chat.removeAttribute(onChat)
      for (const row of chat.querySelectorAll(`[${onRow}]`)) row.removeAttribute(onRow)
    }
  }, [])

  // A rule for each row would have the browser test every row against every rule, which takes seconds after a long recall.
  useLayoutEffect(() => {
    for (const row of findChat()?.querySelectorAll('[data-chat-flow-key]') ?? []) {
      row.toggleAttribute(onRow, keys.has(String(row.getAttribute('data-chat-flow-key'))))
    }
  }, [keys])

  const hiddenByRule = [`[${onRow}]`, ...selectors.map((selector) => `[${onChat}] ${selector}`)]
  return h('style', { ref: style }, hiddenByRule.map((selector) => `${selector}{display:none!important}`).join(''))
}
