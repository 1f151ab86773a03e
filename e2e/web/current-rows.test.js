// DSH 0.1.7 and 0.2.x group and split rows, which the host that runs here does not. This lays them out as those do.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { hiddenRows } from '../../plugin/client/recall/hidden-rows.js'
import { launch } from './page.js'

const row = (key, kind, anchorSeq, turn) => ({ key, kind, anchorSeq, location: turn ? { kind: 'turn', turn: { turn } } : { kind: 'session' } })
const rows = [
  row('ask', 'user', 2, 1),
  row('answer', 'assistant-step', 3, 1),
  // Anchored at the start of its turn, ahead of the prompt.
  row('process', 'turn-process', 5, 2),
  row('ask 2', 'user', 6, 2),
  row('call:1', 'tool-call', 7, 2),
  row('steer', 'steering', 8, 2),
  row('call:"]{}\\\n😀', 'tool-call', 9, 2),
  row('call:', 'tool-call', 10, 2),
  row('answer 2', 'assistant-step', 11, 2),
  row('compact', 'manual-compaction', 13),
  row('command', 'command', 14),
  row('marker', 'channel-guard-recall', 15),
  // The empty turn with which the host puts a to-do list back.
  row('empty', 'turn-process', 16, 3),
  row('ask 3', 'user', 19, 4),
]

const elements = rows.flatMap(({ key, kind, location }) => {
  const keys = { 'tool-call': [JSON.stringify(['process', key, null]), key], 'assistant-step': [JSON.stringify([key, 'reasoning']), key] }
  return (keys[kind] ?? [key]).map((flowKey) => ({ key, flowKey, turn: location.turn?.turn }))
})

test('recalled rows are hidden in the markup of current hosts', async (t) => {
  const page = await (await launch(t)).newPage()
  const shown = (from) => page.evaluate(([elements, selectors]) => elements.filter(({ flowKey, turn }) => {
    const element = document.createElement('div')
    Object.assign(element.dataset, { chatFlowKey: flowKey }, turn && { chatTurn: turn })
    return !element.matches(selectors.join())
  }).map(({ key }) => key), [elements, hiddenRows(rows, { from, to: 15 }).selectors])

  const [first, last] = [['ask', 'answer', 'answer'], ['compact', 'marker', 'ask 3']]
  assert.deepEqual(await shown(6), [...first, ...last])
  assert.deepEqual(await shown(8), [...first, 'process', 'ask 2', 'call:1', 'call:1', ...last])
})
