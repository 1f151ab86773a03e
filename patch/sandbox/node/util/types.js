// node:util/types. There is one realm, so instanceof is enough.

/** @type {(Class: Function) => (value: unknown) => boolean} */
const instanceOf = (Class) => (value) => value instanceof Class

export const isArrayBuffer = instanceOf(ArrayBuffer)
export const isAnyArrayBuffer = isArrayBuffer
export const isArrayBufferView = ArrayBuffer.isView
export const isDataView = instanceOf(DataView)
export const isDate = instanceOf(Date)
export const isMap = instanceOf(Map)
export const isNativeError = instanceOf(Error)
export const isPromise = instanceOf(Promise)
export const isRegExp = instanceOf(RegExp)
export const isSet = instanceOf(Set)
export const isTypedArray = instanceOf(Object.getPrototypeOf(Uint8Array))
export const isUint8Array = instanceOf(Uint8Array)
export const isWeakMap = instanceOf(WeakMap)
export const isWeakSet = instanceOf(WeakSet)
