// What the tests of the guard's card, notice and notes do with the page.
import assert from 'node:assert/strict'
import { until } from '../harness/until.js'
import { composer } from './page.js'

export const card = (page) => page.getByRole('region', { name: 'Channel Guard' })
export const notice = (page) => page.locator('.dcg-notice')
export const notes = (within) => within.locator('.dcg-notes:visible')
/** The last tag beside the name on a plugin's page. */
export const badge = (page) => page.locator('[data-plugin-detail] h3 ~ * [data-tone]').last()

export const headline = (page, text) => card(page).last().locator('strong').getByText(text, { exact: true }).waitFor()

/** The text of each element, with its line breaks as spaces. */
export const shownIn = async (locator) => (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim())

/** Types a slash command into the composer and runs it. */
export async function runCommand(page, line) {
  await composer(page).fill(line)
  await composer(page).press('Enter')
}

/** Goes to the list of plugins. */
export async function openPlugins(page) {
  const back = page.getByRole('button', { name: /^(Back to plugins|返回插件)$/ })
  await (await back.count() > 0 ? back : page.getByRole('button', { name: /^(Plugins|插件)$/ })).click()
}

export async function openPlugin(page, name = 'dsh-channel-guard') {
  await openPlugins(page)
  await page.locator(`[data-plugin-package="${name}"]`).getByRole('button').first().click()
  await page.locator(`[data-plugin-detail="${name}"]`).waitFor()
}

/** Flips a switch, and waits until DSH has done it. */
export async function flip(page, name, checked) {
  await page.getByRole('switch', { name }).click()
  await page.getByRole('switch', { name, checked, disabled: false }).waitFor()
}

/**
 * Answers the status endpoint for every page of `context`, in place of the host half. DSH must have the plugin in
 * ./announcer. Resolves to a function that sets the state and has the given page ask for it.
 */
export async function fakeStatus(context, state) {
  await context.route('**/channel-guard.status', (route) => {
    const { rpcId } = route.request().postDataJSON()
    return route.fulfill({ json: { type: 'server-response', rpcId, result: { ok: true, value: state } } })
  })
  return async (page, next) => {
    state = next
    const answered = page.waitForResponse('**/channel-guard.status')
    await page.evaluate(() => void fetch('/api/announce', { method: 'POST' }))
    await answered
  }
}

/**
 * Fails if the notice lies over any of DSH's controls, or has pushed one out of the window.
 * Rows of the chat are left out: they scroll under the composer and all that is docked to it.
 */
export async function assertCoversNothing(page) {
  const covered = await notice(page).evaluate((element) => {
    const box = element.getBoundingClientRect()
    const isInWindow = (it) => it.top >= 0 && it.bottom <= innerHeight
    const overlaps = (it) => it.left < box.right && box.left < it.right && it.top < box.bottom && box.top < it.bottom
    const controls = [...document.querySelectorAll('button, a, input, [data-composer-input], [role=tab], [role=button], [role=treeitem]')]
      .filter((control) => !element.contains(control) && !control.closest('[data-chat-flow]') && control.checkVisibility())
    if (controls.length < 5) return ['too few controls were found']
    const isLost = (control) => overlaps(control.getBoundingClientRect()) || (control.closest('[data-composer-seat]') && !isInWindow(control.getBoundingClientRect()))
    return [...(isInWindow(box) ? [] : ['the notice itself']), ...controls.filter(isLost).map((control) => control.outerHTML.slice(0, 200))]
  })
  assert.deepEqual(covered, [])
}

/** Fails if any text of `locator` is cut off or reaches past its sides. */
export async function assertWhole(locator) {
  const cut = await locator.evaluate((element) => {
    const box = element.getBoundingClientRect()
    const sticksOut = (part) => part.scrollWidth > part.clientWidth + 1 || part.getBoundingClientRect().right > Math.min(box.right, innerWidth) + 1
    return [element, ...element.querySelectorAll('*')].filter((part) => part instanceof HTMLElement && sticksOut(part)).map((part) => part.textContent)
  })
  assert.deepEqual(cut, [])
}

/** Presses the button `name` inside `locator`, and returns what it has put on the clipboard. `at` picks among several. */
export async function copiedBy(locator, name, at = 0) {
  const page = locator.page()
  await page.evaluate(() => navigator.clipboard.writeText(''))
  await locator.getByRole('button', { name, exact: true }).nth(at).click()
  return until(() => page.evaluate(() => navigator.clipboard.readText()), `"${name}" to copy`)
}
