// node:string_decoder.
import { encoding, encodingName } from './internal/encodings.js'
import { unsupported } from './internal/errors.js'
import { bytesOf, TextDecoder } from './web/encoding.js'

export class StringDecoder {
  #utf8 = new TextDecoder('utf-8', { ignoreBOM: true })
  #toText

  /** @param {string} [name] */
  constructor(name) {
    this.#toText = encoding(name).toText
    this.encoding = encodingName(name || 'utf8')
    if (!['utf8', 'latin1', 'ascii', 'hex'].includes(String(this.encoding))) throw unsupported(`a StringDecoder for ${name}`)
  }

  /** @param {string | ArrayBufferView} piece */
  write(piece) {
    if (typeof piece === 'string') return piece
    return this.encoding === 'utf8' ? this.#utf8.decode(piece, { stream: true }) : this.#toText(bytesOf(piece))
  }

  /** @param {string | ArrayBufferView} piece */
  end(piece = '') {
    return this.write(piece) + this.#utf8.decode()
  }
}
