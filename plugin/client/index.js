// The web client, with a folder for each feature. `npm run build:client` bundles it into ../client.js.
import * as guardStrings from '../wording/strings.js'
import { NAMESPACE } from './compat.js'
import editCss from './edit/style.css'
import { reportMissing, reportMissingFeatures } from './features.js'
import { addGuard } from './guard/index.js'
import guardCss from './guard/style.css'
import { addRecall } from './recall/index.js'
import * as recallStrings from './recall/strings.js'
import recallCss from './recall/style.css'
import { addReplies } from './replies/index.js'
import * as repliesStrings from './replies/strings.js'
import repliesCss from './replies/style.css'
import sharedCss from './style.css'

/** @import { Context } from '../compat.js' */

/** @param {Context} root */
export function apply(root) {
  // DSH shows no page at all if a plugin throws or waits for a service. Each feature therefore runs in a child
  // context, where doing either costs only that feature.
  root.inject([], (/** @type {Context} */ ctx) => reportMissingFeatures(ctx))
  root.inject(['slots', 'locale', 'connection'], (/** @type {Context} */ ctx) => {
    const inLanguage = (/** @type {'en' | 'zh'} */ language) => ({ ...guardStrings[language], ...recallStrings[language], ...repliesStrings[language] })
    ctx.effect(() => ctx.locale.register(NAMESPACE, { en: inLanguage('en'), zh: inLanguage('zh') }))
    ctx.effect(() => addStyles(sharedCss + guardCss + recallCss + editCss + repliesCss))

    ctx.inject([], (/** @type {Context} */ child) => addGuard(child))
    addToChat(ctx, 'recall', 'a way to add the marker, or the dialogs', addRecall)
    addToChat(ctx, 'recovered', 'a way to add data to the chat', addReplies)
  })
}

/** @param {string} css */
function addStyles(css) {
  const style = Object.assign(document.createElement('style'), { textContent: css })
  document.head.append(style)
  return () => style.remove()
}

/** @type {(ctx: Context, feature: string, need: string, add: (chat: Context) => void) => void} A DSH on which `add` throws lacks `need`. */
function addToChat(ctx, feature, need, add) {
  ctx.inject(['uiConversation'], (/** @type {Context} */ chat) => {
    try {
      add(chat)
    } catch (error) {
      reportMissing(feature, `${need} (${error})`)
      // DSH then undoes what was added.
      throw error
    }
  })
}
