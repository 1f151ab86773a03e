// The parts of the language that Node has and goja lacks.

// These are the symbols that esbuild falls back on when it lowers `using`.
export const dispose = Symbol.for('Symbol.dispose')
export const asyncDispose = Symbol.for('Symbol.asyncDispose')

/**
 * Array.fromAsync.
 * @param {any} items
 * @param {(item: unknown, index: number) => unknown} [map]
 * @param {unknown} [self]
 */
export async function fromAsync(items, map, self) {
  const isIterable = items[Symbol.asyncIterator] != null || items[Symbol.iterator] != null
  const list = []
  for await (const item of isIterable ? items : Array.from(items)) list.push(map ? await map.call(self, item, list.length) : item)
  return list
}

/**
 * Error.captureStackTrace.
 * @param {object} target
 */
export function captureStackTrace(target) {
  const frames = new Error().stack?.split('\n').slice(2) ?? []
  const value = [Error.prototype.toString.call(target), ...frames].join('\n')
  Object.defineProperty(target, 'stack', { value, writable: true, configurable: true })
}
