// Takes the pictures in docs/images: node e2e/pictures.js. It needs a Chinese font.
import { join } from 'node:path'
import { installGuard, recordSession } from './harness/damaged-session.js'
import { checkout, createHome } from './harness/index.js'
import { recallFrom } from './harness/recall.js'
import { card, notes, openPlugin } from './web/guard.js'
import { imagePart, launch, message, openPage, png, press, promptSeq } from './web/page.js'

const LANGUAGES = [
  {
    code: 'en',
    locale: 'en-US',
    captions: ['Without Channel Guard', 'With Channel Guard'],
    damaged: ['What is the capital of Australia?', { think: 'The user asks about Australia.\nMany would say Sydney.', say: 'The capital is **Canberra**.' }],
    kept: ['Summarise last quarter’s sales.', { say: 'Revenue rose 12%, mostly from renewals.' }],
    edited: ['Compare these two charts. Which region grew faster?', { say: 'The first region grew faster.' }],
    editButton: 'Edit and resend',
  },
  {
    code: 'zh',
    locale: 'zh-CN',
    captions: ['安装 Channel Guard 之前', '安装 Channel Guard 之后'],
    damaged: ['澳大利亚的首都是哪里？', { think: '用户在问澳大利亚的首都。\n很多人会以为是悉尼。', say: '首都是**堪培拉**。' }],
    kept: ['总结一下上季度的销售情况。', { say: '收入增长了 12%，主要来自续费。' }],
    edited: ['比较这两张图，哪个地区增长更快？', { say: '第一个地区增长更快。' }],
    editButton: '编辑并重发',
  },
]

const MARGIN = 16
const imagePath = (name, { code }) => join(checkout, 'docs/images', `${name}.${code}.png`)

const cleanups = []
const t = { after: (cleanup) => cleanups.unshift(cleanup) }
const browser = await launch(t)

async function open(dsh, { locale }, sessionId, width) {
  return openPage(await browser.newContext({ locale, viewport: { width, height: 1100 }, deviceScaleFactor: 2 }), dsh, sessionId)
}

/** A picture of the area that the elements take up together. It closes their page. */
async function picture(locator, { path, margin = MARGIN } = {}) {
  const clip = await locator.evaluateAll((elements, margin) => {
    const boxes = elements.map((element) => element.getBoundingClientRect())
    const [x, y] = ['left', 'top'].map((side) => Math.min(...boxes.map((box) => box[side])) - margin)
    const [right, bottom] = ['right', 'bottom'].map((side) => Math.max(...boxes.map((box) => box[side])) + margin)
    return { x, y, width: right - x, height: bottom - y }
  }, margin)
  const bytes = await locator.page().screenshot({ clip, path, animations: 'disabled' })
  await locator.page().close()
  return bytes
}

const pictureOfChat = (page) => picture(page.locator('[data-chat-flow-key]:visible'))

async function sideBySide(path, pictures, captions = []) {
  const page = await browser.newPage({ deviceScaleFactor: 2, viewport: { width: 1600, height: 900 } })
  const caption = (at) => (captions[at] ? `<figcaption>${captions[at]}</figcaption>` : '')
  const figures = pictures.map((bytes, at) => `<figure>${caption(at)}<img srcset="data:image/png;base64,${bytes.toString('base64')} 2x"></figure>`)
  await page.setContent(`<html lang="zh"><style>
    main { display: inline-flex; align-items: ${captions.length ? 'stretch' : 'center'}; gap: 12px; padding: 2px; font: 500 13px/20px Arial, sans-serif; color: #61666b }
    figure { margin: 0; border: 1px solid #e1e5ea; border-radius: 12px; overflow: hidden }
    figcaption { padding: 6px 12px; background: #f5f6f7 }
    img { display: block }
  </style><main>${figures.join('')}</main>`)
  await page.locator('main').screenshot({ path })
  await page.close()
}

/** A chart of four bars, as a part of a prompt. */
function chart(name, colour, heights) {
  const isInBar = (x, y) => x >= 12 && (x - 12) % 28 < 20 && y < 116 && y >= 116 - heights[Math.floor((x - 12) / 28)]
  return imagePart(name, png((x, y) => (isInBar(x, y) ? colour : [243, 244, 246]), 128))
}

async function pictureRecall(home, dsh, language) {
  const sessionId = await recordSession(home, dsh, [language.kept])
  const recalled = promptSeq(await dsh.prompt(sessionId, 'One'))
  await dsh.prompt(sessionId, 'Two')
  await recallFrom(dsh, sessionId, recalled)
  const [text, reply] = language.edited
  home.kimi.reply(reply)
  await dsh.prompt(sessionId, [chart('north.png', [77, 107, 254], [24, 44, 68, 96]), chart('south.png', [245, 158, 11], [46, 52, 48, 60]), { type: 'text', text }])

  const loaded = (within) => within.locator('img').evaluateAll((images) => Promise.all(images.map((image) => image.decode())))
  const chat = await open(dsh, language, sessionId, 680)
  await message(chat, text).locator('img').nth(1).waitFor()
  await loaded(message(chat, text))
  await message(chat, text).hover()
  await message(chat, text).getByRole('button', { name: language.editButton }).hover()
  await chat.getByRole('tooltip').waitFor()
  const rows = await pictureOfChat(chat)

  const dialog = await press(message(await open(dsh, language, sessionId, 680), text), language.editButton)
  await dialog.locator('img').nth(1).waitFor()
  await dialog.page().waitForLoadState('networkidle')
  await loaded(dialog)
  await dialog.page().addStyleTag({ content: '[data-chat-flow] { opacity: 0 }' })
  await sideBySide(imagePath('recall', language), [rows, await picture(dialog)])
}

try {
  const home = await createHome(t, { guard: false, sidecar: true, subscriptions: false })
  await home.plugin('add', await home.subscriptions({ version: '0.9.5' }))
  const unguarded = await home.boot()
  const before = new Map()
  for (const language of LANGUAGES) {
    const sessionId = await recordSession(home, unguarded, [language.damaged])
    before.set(language, { sessionId, bytes: await pictureOfChat(await open(unguarded, language, sessionId, 480)) })
  }

  const dsh = await installGuard(home, unguarded)
  for (const [language, { sessionId, bytes }] of before) {
    const after = await open(dsh, language, sessionId, 480)
    await notes(after).waitFor()
    await sideBySide(imagePath('before-after', language), [bytes, await pictureOfChat(after)], language.captions)

    const plugins = await open(dsh, language, sessionId, 1100)
    await openPlugin(plugins)
    await card(plugins).getByRole('list').waitFor()
    await picture(plugins.locator('[data-plugin-detail] :is(img, [data-plugin-config], [data-plugin-rows])'), { path: imagePath('card', language), margin: 24 })

    await pictureRecall(home, dsh, language)
  }
} finally {
  for (const cleanup of cleanups) await cleanup()
}
