// Child processes that can neither crash DSH nor keep it from exiting.
const { spawn } = process.getBuiltinModule('node:child_process')

const STDERR_KEPT = 32_768

/**
 * @typedef {object} Ending
 * @property {string} [failure] What went wrong, to follow the program's name in a sentence. Absent after exit 0.
 * @property {string} [code] The system's error code, if the program could not be started.
 * @property {string} said The end of its stderr.
 */

/**
 * @param {string} program
 * @param {string[]} args
 * @param {{cwd?: string, env?: NodeJS.ProcessEnv}} options
 */
export function startChild(program, args, options) {
  const child = spawn(program, args, { ...options, windowsHide: true })
  let stderr = ''
  /** @type {Promise<Ending>} */
  const ended = new Promise((resolve) => {
    child.on('error', (/** @type {NodeJS.ErrnoException} */ { code }) => resolve({ failure: `could not be started (${code})`, code, said: '' }))
    child.on('close', (status, signal) => {
      const said = gist(stderr)
      const how = signal ? `was killed by ${signal}` : `exited with code ${status}`
      resolve({ failure: status === 0 ? undefined : said ? `${how} (${said})` : how, said })
    })
  })
  child.unref()
  // The pipes are missing when the process has run out of descriptors.
  for (const pipe of /** @type {any[]} */ (child.stdio ?? [])) pipe?.on('error', () => {}).unref()
  child.stderr?.setEncoding('utf8').on('data', (text) => (stderr = (stderr + text).slice(-STDERR_KEPT)))
  return { child, ended }
}

/**
 * The cause is at the top of a Go stack trace, and at the end of anything else.
 * @param {string} stderr
 */
const gist = (stderr) => stderr.match(/^(?:panic|fatal error): .*/m)?.[0] ?? stderr.trim().split('\n').slice(-4).join('\n').slice(-1000)
