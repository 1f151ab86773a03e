// With SCREENSHOTS set to a directory, the web tests leave pictures there for a person to look at.
import { join } from 'node:path'

/** `target` is a page or a locator. */
export async function screenshot(target, name) {
  if (process.env.SCREENSHOTS) await target.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) })
}
