// node:stream/web.

export { ReadableStream, ReadableStreamDefaultController, ReadableStreamDefaultReader } from '../web/readable.js'
export { TextDecoderStream, TextEncoderStream, TransformStream } from '../web/transform.js'
export { ByteLengthQueuingStrategy, CountQueuingStrategy, WritableStream, WritableStreamDefaultWriter } from '../web/writable.js'
