// A release that the sandbox cannot run is proven in Node, with DSH's own packages. The single-file DSH must hand them over.
import assert from 'node:assert/strict'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { test } from 'node:test'
import { stateWhere, TOOL_TURN, toolTurn } from './harness/guard.js'
import { createHome } from './harness/index.js'

async function useDshInParser(dir) {
  const file = join(dir, 'lib/wire.js')
  const source = await readFile(file, 'utf8')
  const edited = source.replace(/function\* openaiChatStream\(.*\{/, "$&\n  if (ToolCallId('a') instanceof LlmError) return")
  assert.notEqual(edited, source)
  await writeFile(file, `import { LlmError, ToolCallId } from '@deepseek-ai/dsh-llm'\n${edited}`)
}

test("Kimi is protected when the parser uses DSH's own package", async (t) => {
  const home = await createHome(t)
  await home.plugin('add', await home.subscriptions({ edit: useDshInParser, version: '1.1.0' }))
  const dsh = await home.boot()
  await stateWhere(dsh, ({ protection }) => protection === 'protected')
  assert.deepEqual(await toolTurn(home, dsh), TOOL_TURN)
})
