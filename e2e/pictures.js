// Takes the README's pictures of a recovered reply and of the card: node e2e/pictures.js. It needs a Chinese font.
import { join } from 'node:path'
import { installGuard, recordSession } from './harness/damaged-session.js'
import { checkout, createHome } from './harness/index.js'
import { card } from './web/guard.js'
import { launch, openPage } from './web/page.js'

const LANGUAGES = [
  {
    code: 'en',
    locale: 'en-US',
    captions: ['Without Channel Guard', 'With Channel Guard'],
    turn: ['What is the capital of Australia?', { think: 'The user asks about Australia.\nMany would say Sydney.', say: 'The capital is **Canberra**.' }],
  },
  {
    code: 'zh',
    locale: 'zh-CN',
    captions: ['安装 Channel Guard 之前', '安装 Channel Guard 之后'],
    turn: ['澳大利亚的首都是哪里？', { think: '用户在问澳大利亚的首都。\n很多人会以为是悉尼。', say: '首都是**堪培拉**。' }],
  },
]

const MARGIN = 12
const imagePath = (name, code) => join(checkout, 'docs/images', `${name}.${code}.png`)

const cleanups = []
const t = { after: (cleanup) => cleanups.unshift(cleanup) }

async function open(browser, dsh, { locale, sessionId }, width) {
  const page = await openPage(await browser.newContext({ locale, viewport: { width, height: 900 }, deviceScaleFactor: 2 }), dsh, sessionId)
  await page.addStyleTag({ content: '[data-chat-flow-kind=context] { display: none }' })
  // Closes DSH's first-run dialog, and leaves the pointer where it lights nothing up.
  await page.locator('textarea').hover()
  return page
}

/** A picture of the area that the elements take up together. */
async function picture(locator, path) {
  const clip = await locator.evaluateAll((elements, margin) => {
    const [first, last] = [elements[0], elements.at(-1)].map((element) => element.getBoundingClientRect())
    return { x: first.left - margin, y: first.top - margin, width: first.width + 2 * margin, height: last.bottom - first.top + 2 * margin }
  }, MARGIN)
  return locator.page().screenshot({ clip, path })
}

const pictureOfTurn = (page) => picture(page.locator('[data-chat-flow-key]:visible').filter({ hasText: /./ }))

async function sideBySide(browser, { code, captions }, pictures) {
  const page = await browser.newPage({ deviceScaleFactor: 2 })
  const figures = pictures.map((png, at) => `<figure><figcaption>${captions[at]}</figcaption><img srcset="data:image/png;base64,${png.toString('base64')} 2x"></figure>`)
  await page.setContent(`<html lang="${code}"><style>
    main { display: inline-flex; gap: 12px; padding: 2px; font: 500 13px/20px "Segoe UI", "PingFang SC", sans-serif; color: #61666b }
    figure { margin: 0; border: 1px solid #e1e5ea; border-radius: 12px; overflow: hidden }
    figcaption { padding: 6px 12px; background: #f5f6f7 }
    img { display: block }
  </style><main>${figures.join('')}</main>`)
  await page.locator('main').screenshot({ path: imagePath('before-after', code) })
}

try {
  const home = await createHome(t, { guard: false, sidecar: true, subscriptions: false })
  await home.plugin('add', await home.subscriptions({ version: '0.9.5' }))
  const browser = await launch(t)
  const unguarded = await home.boot()
  const before = new Map()
  for (const language of LANGUAGES) {
    language.sessionId = await recordSession(home, unguarded, [language.turn])
    const page = await open(browser, unguarded, language, 480)
    before.set(language, await pictureOfTurn(page))
    await page.close()
  }

  const dsh = await installGuard(home, unguarded)
  for (const language of LANGUAGES) {
    await sideBySide(browser, language, [before.get(language), await pictureOfTurn(await open(browser, dsh, language, 480))])
    await dsh.command(language.sessionId, '/channel-guard')
    const page = await open(browser, dsh, language, 640)
    await card(page).getByRole('list').nth(1).waitFor()
    await picture(card(page), imagePath('card', language.code))
  }
} finally {
  for (const cleanup of cleanups) await cleanup()
}
