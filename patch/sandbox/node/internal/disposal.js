// DisposableStack and AsyncDisposableStack.
import { unsupported } from './errors.js'
import { asyncDispose, dispose } from './language.js'

/** @type {WeakMap<object, Function[] | undefined>} What each stack has to call. It is unset once the stack is disposed. */
const callbacks = new WeakMap()

/**
 * Empties a stack, and returns its callbacks in the order in which to call them.
 * @param {Stack} stack
 */
function take(stack) {
  const taken = callbacks.get(stack) ?? []
  callbacks.delete(stack)
  return taken.reverse()
}

/** @param {unknown[]} errors */
function rethrow(errors) {
  if (errors.length > 1) throw unsupported('SuppressedError')
  if (errors.length === 1) throw errors[0]
}

class Stack {
  constructor() {
    callbacks.set(this, [])
  }

  get disposed() {
    return !callbacks.has(this)
  }

  /** @param {Function} callback */
  defer(callback) {
    if (this.disposed) throw new ReferenceError('The stack is already disposed')
    callbacks.get(this)?.push(callback)
  }

  /** @type {(value: unknown, release: Function) => unknown} */
  adopt(value, release) {
    this.defer(() => release(value))
    return value
  }

  /** @param {any} resource */
  use(resource) {
    if (resource != null) this.defer(((this instanceof AsyncDisposableStack && resource[asyncDispose]) || resource[dispose]).bind(resource))
    return resource
  }

  move() {
    const moved = this instanceof AsyncDisposableStack ? new AsyncDisposableStack() : new DisposableStack()
    callbacks.set(moved, take(this).reverse())
    return moved
  }
}

export class DisposableStack extends Stack {
  dispose() {
    const errors = []
    for (const callback of take(this)) {
      try {
        callback()
      } catch (error) {
        errors.push(error)
      }
    }
    rethrow(errors)
  }

  [dispose]() {
    this.dispose()
  }
}

export class AsyncDisposableStack extends Stack {
  async disposeAsync() {
    const errors = []
    for (const callback of take(this)) {
      try {
        await callback()
      } catch (error) {
        errors.push(error)
      }
    }
    rethrow(errors)
  }

  [asyncDispose]() {
    return this.disposeAsync()
  }
}
