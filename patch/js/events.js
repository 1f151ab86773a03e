// Edits the server-sent events of a response body on their way to Subscriptions' parser.

/**
 * Is shown everything in one body, in order.
 * @typedef {object} Editor
 * @property {(data: string) => string[] | undefined} event Given one event's data, returns the data of the events to
 *   send in its place, or nothing to leave it as it is.
 * @property {(text: string) => void} stray Is given text that is no part of any event, such as a bare JSON error.
 * @property {() => string[]} end Is called when the body has ended, and returns the data of events to add.
 */

/** An unfinished event that grows past this goes on unread, so that the parser's own buffer limit still applies. */
const MAX_EVENT_LENGTH = 8 * 1024 * 1024

const LINE_FEED = 10

export const isFilled = (/** @type {unknown} */ value) => typeof value === 'string' && value !== ''

/**
 * @param {string} text
 * @returns {any} Nothing if it is not JSON.
 */
export function parseJson(text) {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/**
 * @param {string} frame The lines of one event, without the blank line that ends it.
 * @param {Editor} editor
 * @returns {string | undefined} The text to send in its place, with that blank line, if it must change.
 */
function editFrame(frame, editor) {
  const lines = frame.includes('\n') ? frame.split(/\r?\n/) : [frame]
  let data
  let otherFields = ''
  for (const line of lines) {
    if (line.startsWith('data:')) data = data === undefined ? line.slice(5) : `${data}\n${line.slice(5)}`
    else if (/^(:|event:|id:|retry:|$)/.test(line)) otherFields += line && `${line}\n`
    else editor.stray(line)
  }
  const replacements = data === undefined ? undefined : editor.event(data.trim())
  return replacements && framesOf(replacements, otherFields)
}

/** @param {string[]} events The data of each. */
export function framesOf(events, otherFields = '') {
  return events.map((data) => `${otherFields}data: ${data}\n\n`).join('')
}

/**
 * @param {Editor} editor
 * @returns {(piece: string | Uint8Array | undefined, isLast: boolean) => Uint8Array} Takes the body piece by piece, and
 *   returns the edited bytes of the events that each piece completes.
 */
function pieceEditor(editor) {
  const decoder = new TextDecoder()
  const encoder = new TextEncoder()
  let unfinished = ''
  let isBetweenEvents = true

  return (piece, isLast) => {
    const text = unfinished + (typeof piece === 'string' ? piece : decoder.decode(piece, { stream: !isLast }))
    const frames = text.split(text.includes('\r') ? /\r?\n\r?\n/ : '\n\n')
    unfinished = frames.pop() ?? ''
    // Some vendors do not end their last event, and the parser would drop it.
    if (isLast && unfinished) frames.push(unfinished)
    const replacements = frames.map((frame) => editFrame(frame, editor))

    // Most pieces are whole events that need no change, and go on without being encoded again.
    const beganBetweenEvents = isBetweenEvents
    isBetweenEvents = unfinished === '' && piece?.[piece.length - 1] === LINE_FEED
    const isUnchanged = beganBetweenEvents && isBetweenEvents && replacements.every((replacement) => replacement === undefined)
    if (isUnchanged) return /** @type {Uint8Array} */ (piece)

    let edited = frames.map((frame, at) => replacements[at] ?? `${frame}\n\n`).join('')
    if (isLast) {
      edited += framesOf(editor.end())
      unfinished = ''
    } else if (unfinished.length > MAX_EVENT_LENGTH) {
      edited += unfinished
      unfinished = ''
    }
    return encoder.encode(edited)
  }
}

/** @typedef {{done: boolean, value?: Uint8Array}} Step One read of a web stream. */

/**
 * @param {ReadableStream} original
 * @param {ReturnType<typeof pieceEditor>} edit
 */
function editWebStream(original, edit) {
  /** @type {ReadableStreamDefaultReader | undefined} */
  let reader
  const open = () => (reader ??= original.getReader())
  const release = () => reader?.releaseLock?.()
  /** @type {((step: Step) => void) | undefined} */
  let finishRead

  /**
   * Even an empty piece is passed on, since it tells the parser's idle timer that the vendor is still there.
   * @type {(step: Step) => Step}
   */
  function editStep({ done, value }) {
    const bytes = edit(value, done)
    return done && bytes.length === 0 ? { done } : { done: false, value: bytes }
  }

  /** @returns {Promise<Step>} */
  function read() {
    return new Promise((resolve, reject) => {
      finishRead = resolve
      open().read().then((step) => resolve(editStep(step))).catch(reject)
    })
  }

  /** @param {unknown} reason */
  function cancel(reason) {
    // A real reader ends a waiting read at once, and the parser races that against its abort.
    finishRead?.({ done: true })
    return open().cancel(reason)
  }

  const edited = new ReadableStream({
    async pull(controller) {
      const { done, value } = await read()
      if (done) controller.close()
      else controller.enqueue(value)
    },
    cancel,
  }, { highWaterMark: 0 })
  // A parser that takes a reader is spared the second stream's queue, which is slow.
  return { edited: Object.assign(edited, { getReader: () => ({ read, cancel, releaseLock() {} }) }), release }
}

const isWebStream = (/** @type {any} */ source) => typeof source?.getReader === 'function'
const isIterable = (/** @type {any} */ source) => typeof source?.[Symbol.asyncIterator] === 'function'
const isResponse = (/** @type {any} */ source) => isWebStream(source?.body) || isIterable(source?.body)

/**
 * The same response with another body. Its methods, such as `text`, still read the original one.
 * @param {any} response
 * @param {unknown} body
 */
function withBody(response, body) {
  return new Proxy(response, {
    get(_, key) {
      const value = key === 'body' ? body : response[key]
      return typeof value === 'function' ? value.bind(response) : value
    },
  })
}

/**
 * The edited source is of the same kind as the original, and one read of it is one read of the original. That keeps
 * the parser's idle timeout, abort and cancellation as they were. Nothing is read until the parser asks for it.
 * @param {any} source What the parser was given: a web stream, an async iterable, a string or a `Response`.
 *   Anything else is handed on as it is, and the editor hears nothing of it.
 * @param {Editor} editor
 * @returns {{edited: unknown, release?: () => void}} `release` unlocks the original once the parser is done.
 */
export function editEvents(source, editor) {
  const edit = pieceEditor(editor)
  if (typeof source === 'string') return { edited: new TextDecoder().decode(edit(source, true)) }
  if (isWebStream(source)) return editWebStream(source, edit)

  if (isIterable(source)) {
    const pieces = async function* () {
      for await (const piece of source) yield edit(piece, false)
      const rest = edit(undefined, true)
      if (rest.length > 0) yield rest
    }
    return { edited: pieces() }
  }

  if (isResponse(source)) {
    const { edited, release } = editEvents(source.body, editor)
    return { edited: withBody(source, edited), release }
  }

  // A response with no content has `null` for its body.
  if (source === null) editor.end()
  return { edited: source }
}

/**
 * Makes a source that contains `text`, for a parser that accepts `example`.
 * @param {unknown} example
 * @param {string} text
 */
export function sourceLike(example, text) {
  if (typeof example === 'string') return text
  const body = new ReadableStream({
    start(controller) {
      controller.enqueue(new TextEncoder().encode(text))
      controller.close()
    },
  })
  return isResponse(example) ? withBody(example, body) : body
}
