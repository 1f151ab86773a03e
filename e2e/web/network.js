// What can go wrong between the page and recall's endpoint.

/**
 * Hands the page's next `times` requests for `action` to `handle`, with Playwright's route and the request's payload.
 * Resolves once it is in place.
 */
export function intercept(page, action, handle, times = 1) {
  return page.route('**/channel-guard.recall', async (route) => {
    const { payload } = route.request().postDataJSON()
    if (payload.action === action && times-- > 0) await handle(route, payload)
    else await route.fallback()
  })
}

export const loseRequest = (route) => route.abort()

export async function loseAnswer(route) {
  await route.fetch()
  await route.abort()
}

export const hang = () => {}

/** Holds the next request for `action` back. `arrived` resolves once the page has made it, and `release` lets it go on. */
export async function holdBack(page, action) {
  const [arrived, released] = [Promise.withResolvers(), Promise.withResolvers()]
  await intercept(page, action, async (route) => {
    arrived.resolve()
    await released.promise
    await route.fallback()
  })
  return { arrived: arrived.promise, release: released.resolve }
}
