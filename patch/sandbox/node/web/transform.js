// TransformStream, after the WHATWG Streams Standard, and the two text streams that are built on it.
import { TextDecoder, utf8Bytes } from './encoding.js'
import { ReadableStream, stateOf } from './readable.js'
import { WritableStream } from './writable.js'

export class TransformStream {
  #readable
  #writable

  /**
   * @param {Transformer & {cancel?: (reason: unknown) => unknown}} transformer
   * @param {QueuingStrategy} writableStrategy
   * @param {QueuingStrategy} readableStrategy
   */
  constructor(transformer = {}, writableStrategy = {}, readableStrategy = {}) {
    /** @type {PromiseWithResolvers<unknown>} */
    const started = Promise.withResolvers()
    /** @type {PromiseWithResolvers<void> | undefined} It is set while the readable side wants no chunk. */
    let backpressure = Promise.withResolvers()
    /** @type {WritableStreamDefaultController} */
    let input

    const relieve = () => {
      backpressure?.resolve()
      backpressure = undefined
    }
    const stopInput = (/** @type {unknown} */ error) => {
      input.error(error)
      relieve()
    }

    this.#readable = new ReadableStream({
      start: () => started.promise,
      pull: relieve,
      async cancel(reason) {
        await transformer.cancel?.(reason)
        stopInput(reason)
      },
    }, { highWaterMark: readableStrategy.highWaterMark ?? 0, size: readableStrategy.size })
    const output = stateOf(this.#readable)

    const controller = {
      get desiredSize() {
        return output.controller.desiredSize
      },
      /** @param {unknown} chunk */
      enqueue(chunk) {
        output.controller.enqueue(chunk)
        if (!output.wantsChunk) backpressure ??= Promise.withResolvers()
      },
      /** @param {unknown} error */
      error(error) {
        output.fail(error)
        stopInput(error)
      },
      terminate() {
        if (output.isOpen) output.controller.close()
        stopInput(new TypeError('Invalid state: TransformStream has been terminated'))
      },
    }

    /** @param {() => unknown} step */
    async function failingBothSides(step) {
      try {
        await step()
      } catch (error) {
        controller.error(error)
        throw error
      }
    }

    this.#writable = new WritableStream({
      start(writableController) {
        input = writableController
        return started.promise
      },
      write: (chunk) => failingBothSides(async () => {
        await backpressure?.promise
        if (!output.isOpen) return
        await (transformer.transform ? transformer.transform(chunk, controller) : controller.enqueue(chunk))
      }),
      close: () => failingBothSides(async () => {
        await transformer.flush?.(controller)
        if (output.isOpen) output.controller.close()
      }),
      async abort(reason) {
        await transformer.cancel?.(reason)
        output.fail(reason)
      },
    }, writableStrategy)
    started.resolve(transformer.start?.(controller))
  }

  get readable() {
    return this.#readable
  }

  get writable() {
    return this.#writable
  }

  get [Symbol.toStringTag]() {
    return 'TransformStream'
  }
}

export class TextDecoderStream extends TransformStream {
  /**
   * @param {string} [label]
   * @param {TextDecoderOptions} [options]
   */
  constructor(label, options) {
    const decoder = new TextDecoder(label, options)
    /** @type {(controller: TransformStreamDefaultController, text: string) => void} */
    const send = (controller, text) => {
      if (text) controller.enqueue(text)
    }
    super({
      transform: (chunk, controller) => send(controller, decoder.decode(chunk, { stream: true })),
      flush: (controller) => send(controller, decoder.decode()),
    })
    this.encoding = decoder.encoding
  }
}

export class TextEncoderStream extends TransformStream {
  encoding = 'utf-8'

  constructor() {
    // The first half of a surrogate pair waits for the next chunk.
    let pending = ''
    super({
      transform(chunk, controller) {
        const text = pending + chunk
        pending = /[\uD800-\uDBFF]$/.test(text) ? text.slice(-1) : ''
        if (text !== pending) controller.enqueue(utf8Bytes(pending ? text.slice(0, -1) : text))
      },
      flush(controller) {
        if (pending) controller.enqueue(utf8Bytes(pending))
      },
    })
  }
}
