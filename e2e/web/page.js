// A real DSH in a real Chromium, and what the web tests do with them.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { crc32, deflateSync } from 'node:zlib'
import { chromium } from 'playwright-core'
import { checkout, createHome, until } from '../harness/index.js'

export const PLACEHOLDER = '\u200b'

/** A home in which recall runs alone, with a provider that Kimi accepts tool calls from even so. */
export async function recallHome(t, options) {
  const home = await createHome(t, { subscriptions: false, guard: false, ...options })
  const subscriptions = home.subscriptions({
    async edit(dir) {
      const path = join(dir, 'lib/vendors/kimi.js')
      const source = await readFile(path, 'utf8')
      await writeFile(path, source.replace('openaiMessages(options)', "$&.map((it) => ({ reasoning_content: '', ...it }))"))
    },
  })
  await home.plugin('add', await subscriptions, await home.pack(checkout))
  await home.disable('channel-guard')
  return home
}

/** Starts the Chromium on PATH, or the one that CHROMIUM names. */
export async function launch(t) {
  const candidates = process.env.PATH.split(delimiter).flatMap((dir) => ['chromium', 'chromium-browser'].map((name) => join(dir, name)))
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync)
  assert(executablePath, 'Install chromium, or name it in CHROMIUM')
  const onlyLoopback = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', onlyLoopback] })
  t.after(() => browser.close())
  return browser
}

/** A browser profile for one test, which fails if a page throws. */
export async function newContext(t, browser, options) {
  const context = await browser.newContext({ locale: 'en-US', viewport: { width: 1200, height: 900 }, ...options })
  context.setDefaultTimeout(Number(process.env.E2E_PATIENCE_MS ?? 60_000))
  const errors = []
  context.on('weberror', (error) => errors.push(error.error()))
  t.after(async () => {
    await context.close()
    assert.deepEqual(errors, [])
  })
  return context
}

/** Opens DSH in a new tab, at a session if one is given. */
export async function openPage(context, dsh, sessionId) {
  const page = await context.newPage()
  // DSH's first-run dialogs.
  for (const name of [/^(Continue|继续)$/, /^(Configure later|稍后配置)$/]) {
    await page.addLocatorHandler(page.getByRole('button', { name }), (button) => button.click())
  }
  const getStarted = page.getByRole('dialog', { name: 'Get started' })
  await page.addLocatorHandler(getStarted, (dialog) => dialog.getByRole('button', { name: 'Close' }).click())
  if (sessionId) {
    await page.addInitScript((selection) => {
      if (!sessionStorage.opened) localStorage['dsh.sessions.current'] = sessionStorage.opened = selection
    }, JSON.stringify({ sessionId }))
  }
  await page.goto(dsh.loginUrl)
  await page.locator(sessionId ? '[data-chat-flow-key]:visible' : '[data-composer-input]').first().waitFor()
  return page
}

/** Makes `context` get the web client of a package as `change` rewrites it. DSH serves many of them in one script. */
export function rewriteScript(context, packageName, change) {
  return context.route((url) => url.pathname.startsWith('/plugins/') && url.href.includes(`${packageName}/client.js`), async (route) => {
    const source = await (await route.fetch()).text()
    const body = change(source)
    assert.notEqual(body, source)
    await route.fulfill({ contentType: 'text/javascript', body })
  })
}

export const composer = (page) => page.locator('[data-composer-input]')

export const message = (page, text) => page.locator('[data-chat-flow-kind=user], [data-chat-flow-kind=steering]').filter({ hasText: text, visible: true })

/** Hovers a message, presses one of its buttons and returns the dialog. */
export async function press(row, name) {
  await row.hover()
  await row.getByRole('button', { name, exact: true }).click()
  return row.page().getByRole('dialog')
}

export async function confirm(dialog, name) {
  await dialog.getByRole('button', { name, exact: true }).click()
  await dialog.waitFor({ state: 'detached' })
}

/** Waits until the rows on show are of these kinds, leaving out injected context. */
export async function expectRows(page, kinds) {
  let seen
  await until(async () => {
    const rows = page.locator('[data-chat-flow-key]:not([data-chat-flow-kind=context]):visible')
    seen = await rows.evaluateAll((all) => all.map((row) => row.dataset.chatFlowKind))
    return String(seen) === String(kinds)
  }, () => `the rows ${kinds}, but the page shows ${seen}`)
}

/** The `seq` of the prompt among the events of a turn. */
export const promptSeq = (events) => events.find(({ type, data }) => type === 'user/message' && data.source.kind === 'user').seq

/** The last request to the model, a line for each message, without the context that DSH injects. */
export function heard(home) {
  const { status, messages } = home.kimi.requests.at(-1)
  assert.equal(status, 200)
  const words = (part) => part.text ?? part.image_url.url
  return messages
    .map(({ role, content, tool_calls: calls }) => `${role}: ${calls ? 'call' : Array.isArray(content) ? content.map(words).join(' ') : content}`)
    .filter((line) => !/^system: |^user: (Current runtime context|Time sampled while|<system-reminder>)/.test(line))
}

/** A PNG whose pixel at (x, y) is `paint(x, y)`, as `[red, green, blue]`. */
export function png(paint, size = 32) {
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data])
    return Buffer.concat([uint32(data.length), body, uint32(crc32(body))])
  }
  const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex')
  const span = [...Array(size).keys()]
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.concat([uint32(size), uint32(size), Buffer.from([8, 2, 0, 0, 0])])),
    chunk('IDAT', deflateSync(Buffer.from(span.flatMap((y) => [0, ...span.flatMap((x) => paint(x, y))])))),
    chunk('IEND', Buffer.alloc(0)),
  ])
}

/** An image as a part of a prompt. */
export const imagePart = (name, bytes) => ({ type: 'image', mediaType: 'image/png', name, data: bytes.toString('base64') })
