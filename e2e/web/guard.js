// What the tests of the guard's card and notice do with the page.
import assert from 'node:assert/strict'
import { until } from '../harness/until.js'

export const card = (page) => page.getByRole('region', { name: 'Channel Guard' })
export const notice = (page) => page.locator('.dcg-notice')

/** Types a slash command into the composer and runs it. */
export async function runCommand(page, line) {
  await page.locator('textarea').fill(line)
  await page.locator('textarea').press('Enter')
}

/**
 * Answers the status endpoint for every page of `context`, in place of the host half.
 * Resolves to a function that sets the state and has the given page ask for it.
 */
export async function fakeStatus(context, state) {
  await context.clock.install()
  await context.route('**/channel-guard.status', (route) => {
    const { rpcId } = route.request().postDataJSON()
    return route.fulfill({ json: { type: 'server-response', rpcId, result: { ok: true, value: state } } })
  })
  return async (page, next) => {
    state = next
    const answered = page.waitForResponse('**/channel-guard.status')
    await context.clock.fastForward(2000)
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
    const controls = [...document.querySelectorAll('button, a, input, textarea, [role=tab], [role=button], [role=treeitem]')]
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

/** Presses the button `name` inside `locator`, and returns what it has put on the clipboard. */
export async function copiedBy(locator, name) {
  const page = locator.page()
  await page.evaluate(() => navigator.clipboard.writeText(''))
  await locator.getByRole('button', { name }).click()
  return until(() => page.evaluate(() => navigator.clipboard.readText()), `"${name}" to copy`)
}
