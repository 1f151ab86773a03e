// What the page needs of DSH, and what is off without it. Whatever is missing is reported to the host half, which says
// so on stderr and in `/channel-guard`.
import * as primitives from '@deepseek-ai/dsh-client-ui-primitives'
import { CHAT_ROWS, COMMAND_VIEW, COMPOSER_DOCK, OVERLAY, PLUGIN_BADGE, PLUGIN_SETTINGS, TURN_FOOTER, call } from './compat.js'
import { chatViews } from './recall/hidden-rows.js'
import { canCorrect, replyDefinitions } from './replies/correct.js'
import { createStore } from './store.js'
import { renderersOf } from './wrap-renderer.js'

/**
 * @import { Context } from '../compat.js'
 * @typedef {object} Need
 * @property {string} name What DSH's developers call it.
 * @property {string[]} features The features that are off without it.
 * @property {(ctx: Context) => unknown} isMet
 */

/** @type {(name: string, methods: string[], features: string[]) => Need[]} */
const service = (name, methods, features) => methods.map((method) => ({
  name: `${name}.${method}`,
  features,
  isMet: (ctx) => ctx.get(name)?.[method],
}))

/** @type {(name: string, features: string[]) => Need} */
const slot = (name, features) => ({ name: `the slot ${name}`, features, isMet: (ctx) => ctx.get('slots')?.spec(name) })

/** @type {(key: string, features: string[]) => Need} */
const renderer = (key, features) => ({ name: `a renderer for "${key}" rows`, features, isMet: (ctx) => renderersOf(ctx.get('slots'), key).length > 0 })

/** @type {(names: (keyof typeof primitives)[], features: string[]) => Need[]} */
const components = (names, features) => names.map((name) => ({ name: `the component ${name}`, features, isMet: () => primitives[name] }))

// plugin/wording/strings.js names each feature. Those that start with "recall" belong to the plugin's recall row.
const RECALL = ['recall', 'recall-marker']
const EVERYTHING = [...RECALL, 'status', 'recovered', 'notes']

/** @type {(keyof typeof primitives)[]} The components without which the card, the notice and the notes cannot be drawn. */
const CONTROLS = ['Button', 'StateDot', 'writeClipboard']
export const hasControls = CONTROLS.every((name) => primitives[name])

/** @param {Context} ctx */
const chatDefinitions = (ctx) => ctx.get('uiConversation')?.events

/** @type {Need[]} */
const NEEDS = [
  ...service('connection', ['rpc'], [...RECALL, 'status']),
  ...service('locale', ['register', 'bind'], EVERYTHING),
  ...service('slots', ['register', 'inject'], EVERYTHING),
  slot(CHAT_ROWS, EVERYTHING),
  { name: 'uiConversation.events', features: EVERYTHING, isMet: (ctx) => chatDefinitions(ctx)?.register },

  {
    name: 'a definition of assistant-step that can be wrapped',
    features: ['recovered'],
    isMet: (ctx) => chatDefinitions(ctx).subscribe && canCorrect(replyDefinitions(chatDefinitions(ctx))[0]),
  },
  slot(TURN_FOOTER, ['notes']),
  ...components(['MarkdownText'], ['notes']),
  { name: 'remote.$on', features: ['status'], isMet: (ctx) => ctx.get('remote').$on },
  ...service('connection', ['generation'], ['status']),
  // A profile need not have the Plugins page.
  ...[PLUGIN_BADGE, PLUGIN_SETTINGS].map((name) => ({
    ...slot(name, ['plugins-page']),
    isMet: (/** @type {Context} */ ctx) => !ctx.get('pluginNavigation') || ctx.get('slots').spec(name),
  })),
  ...components(['Tag'], ['plugins-page']),
  slot(COMMAND_VIEW, ['status']),
  slot(COMPOSER_DOCK, ['status']),
  ...components(CONTROLS, ['status', 'notes']),

  ...service('slots', ['entries', 'subscribe'], ['recall']),
  renderer('user', ['recall']),
  renderer('steering', ['recall-steering']),
  slot(OVERLAY, ['recall']),
  ...components(['Button', 'Modal', 'Tooltip', 'Checkbox', 'StateDot'], ['recall']),
  { name: 'a view of the chat that can be wrapped', features: RECALL, isMet: (ctx) => chatViews(ctx.get('uiConversation').views)[0].create },
  ...service('uiSession', ['provide'], ['recall-marker']),
  slot(COMPOSER_DOCK, ['recall-panels']),
  ...service('sidebarRight', ['tabsIn', 'closeIn'], ['recall-panels']),
  ...service('sessions', ['binding'], ['recall-earlier-turns']),
  ...service('sessions', ['list'], ['recall-open-copy']),
  ...service('uiWorkspace', ['openSession'], ['recall-open-copy']),
  { name: 'commandUi.directory', features: ['recall-command-check'], isMet: (ctx) => ctx.get('commandUi')?.directory?.resolve },
  ...service('fileUpload', ['upload'], ['recall-edit']),
  ...service('uiConversation', ['imageUrl'], ['recall-edit']),
  ...components(['FileTypeIcon', 'fileSizeText', 'ReferenceChip'], ['recall-edit']),
]

/** @type {(ctx: Context, need: Need) => boolean} */
function isMet(ctx, need) {
  try {
    return Boolean(need.isMet(ctx))
  } catch {
    // A service that has changed so far that the question throws does not meet the need either.
    return false
  }
}

/**
 * Whether DSH has all that the table lists for a feature. Plugins load in any order, so ask only once the page is drawn.
 * @type {(ctx: Context, feature: string) => boolean}
 */
export const isSupported = (ctx, feature) => NEEDS.every((need) => !need.features.includes(feature) || isMet(ctx, need))

const foundInUse = createStore(/** @type {{feature: string, need: string}[]} */ ([]))

/**
 * For a need that shows only in use, such as a prop of a row or an attribute in the page.
 * @type {(feature: string, need: string) => void}
 */
export function reportMissing(feature, need) {
  const found = foundInUse.get()
  if (!found.some((it) => it.feature === feature && it.need === need)) foundInUse.set([...found, { feature, need }])
}

/** The longest name of a need that the host half accepts. */
const LONGEST_NAME = 120

/** @param {Context} ctx */
function missingFeatures(ctx) {
  const fromTable = NEEDS.filter((need) => !isMet(ctx, need)).flatMap(({ name, features }) => features.map((feature) => ({ feature, need: name })))
  return [...fromTable, ...foundInUse.get()].map(({ feature, need }) => ({ feature, need: need.slice(0, LONGEST_NAME) }))
}

/**
 * Tells each of the plugin's two rows about its own features, since either may be turned off.
 * @param {Context} ctx
 * @param {{feature: string, need: string}[]} missing
 */
async function tellHost(ctx, missing) {
  // The console is all that is left when the connection itself is what is missing.
  for (const { feature, need } of missing) console.warn(`[channel-guard] The feature "${feature}" is off, because this DSH lacks ${need}.`)
  const byRow = Object.groupBy(missing, ({ feature }) => (feature.startsWith('recall') ? 'recall' : 'guard'))
  const connection = ctx.get('connection')
  await Promise.allSettled(Object.entries(byRow).map(([row, ofRow]) => call({ connection }, `missing-${row}`, { missing: ofRow })))
}

// Services and slots come and go in bursts while plugins load.
const QUIET_MS = 1000

/**
 * Reports the missing features once the page has loaded, whenever they change, and to a DSH that was restarted.
 * @param {Context} root
 */
export function reportMissingFeatures(root) {
  /** @type {string | undefined} */
  let reported
  async function report() {
    // A plugin that failed to load is DSH's to report.
    await Promise.allSettled([root.get('loader')?.await?.()])
    const missing = missingFeatures(root)
    if (JSON.stringify(missing) === reported) return
    reported = JSON.stringify(missing)
    await tellHost(root, missing)
  }

  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer
  function reportSoon() {
    clearTimeout(timer)
    timer = setTimeout(report, QUIET_MS)
  }

  root.on('internal/service', reportSoon)
  root.on('slots/changed', reportSoon)
  root.on('connection/reset', () => {
    reported = undefined
    reportSoon()
  })
  root.effect(() => {
    reportSoon()
    const unsubscribe = foundInUse.subscribe(reportSoon)
    return () => {
      unsubscribe()
      clearTimeout(timer)
    }
  })
}
