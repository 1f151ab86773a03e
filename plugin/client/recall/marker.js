// The row that stands where recalled turns were. It comes from the log, so it is the same in every tab and after a restart.
import { createElement as h, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { isPlaceholder } from '../../recall/placeholder.js'
import { CHAT_ROWS, firstShadowed, showSession, useChat } from '../compat.js'
import { hiddenRows } from './hidden-rows.js'
import { icon } from '../icon.js'
import { NAMESPACE } from './strings.js'

/**
 * @import { Context } from '../../compat.js'
 * @import { Recall } from './service.js'
 */

const KIND = 'channel-guard-recall'

/** @type {import('../compat.js').RowKind} */
export const markerRow = {
  kind: KIND,
  on: 'user/message',
  id: (event) => isPlaceholder(event) && event.data.id,
  view: (event) => ({ anchorSeq: event.seq, data: { from: firstShadowed(event), to: event.seq } }),
}

/** @type {(ctx: Context, recall: Recall) => void} */
export function addMarker(ctx, recall) {
  /** @param {any} props */
  const Marker = (props) => h('div', { className: 'dcg-marker' },
    h(Curtain, props),
    h('span', null, icon('recall'), recall.t('marker')),
    h(Restore, { recall, sessionId: props.sessionId, seq: props.node.data.to }))
  ctx.slots.inject(CHAT_ROWS, () => ctx.slots.register({ name: CHAT_ROWS, key: KIND, locale: NAMESPACE }, Marker))
}

/** @param {any} props */
function Curtain(props) {
  const { sessionId, node } = props
  // Both keep their identity while a reply streams, so a token renders nothing here.
  const order = useChat(props, (chat) => /** @type {string[]} */ (chat.order))
  const nodes = useChat(props, (chat) => chat.nodes)
  const rules = useMemo(() => {
    const chat = `[data-dcg-session="${CSS.escape(sessionId)}"]`
    const selectors = hiddenRows(order.map((key) => nodes.get(key)), node.data)
    return selectors.map((row) => `${chat} ${row}{display:none!important}`).join('')
  }, [order, nodes, node.data, sessionId])

  // Keys and turn numbers repeat between sessions, and a page can show two chats.
  const style = useRef(/** @type {HTMLStyleElement | null} */ (null))
  useLayoutEffect(() => style.current?.closest('[data-chat-flow]')?.setAttribute('data-dcg-session', sessionId), [sessionId])
  return h('style', { ref: style }, rules)
}

/** @param {{recall: Recall, sessionId: string, seq: number}} props */
function Restore({ recall: { ctx, t, ask, useEnabled }, sessionId, seq }) {
  const enabled = useEnabled()
  const [{ pending, problem }, setState] = useState(/** @type {{pending?: boolean, problem?: string}} */ ({}))

  async function restore() {
    setState({ pending: true })
    const { list } = ctx.get('sessions')
    const { title } = list.getSnapshot().byId[sessionId] ?? {}
    const { sessionId: restored, problem } = await ask({ action: 'restore', sessionId, seq, title: title && t('restoredTitle', { title }) })
    if (restored) await listed(list, restored)
    setState({ problem })
    if (restored) showSession(ctx, restored)
  }

  return h('span', null,
    enabled && h('button', { type: 'button', disabled: pending, onClick: restore }, t('restore')),
    problem && h('span', { className: 'dcg-problem', role: 'alert' }, problem))
}

/**
 * The page hears of a new session over its socket, which may be later than our answer.
 * @type {(list: any, sessionId: string) => Promise<void>}
 */
function listed(list, sessionId) {
  return new Promise((resolve) => {
    const check = () => {
      if (!list.getSnapshot().byId[sessionId]) return
      unsubscribe()
      resolve()
    }
    const unsubscribe = list.subscribe(check)
    check()
  })
}
