/** The functions that host.go gives to the files in this folder. */
declare module 'sandbox:host' {
  type Failed = (thrown: unknown, explanation: string) => void

  /** Evaluates driver.js, and calls one of the callbacks when that has ended. */
  export function importDriver(loaded: (namespace: any) => void, failed: Failed): void
  /** Does the same for a file of the package. */
  export function importFile(file: string, loaded: (namespace: any) => void, failed: Failed): void
  /** require() for the file at an absolute path. */
  export function requireFrom(filename: string, specifier: string): any
  /** Returns the URL that a specifier has in the file at an absolute path. */
  export function locate(filename: string, specifier: string, kind: 'import' | 'require'): string
  /** Tells whether the body of one of the package's modules is under way. */
  export function isLoading(): boolean

  /** The milliseconds since the sandbox started. */
  export function now(): number
  /** Sets a timer, and returns the id with which to cancel it. */
  export function schedule(callback: () => void, delay: number): number
  export function cancel(id: number): void
  export function nextTick(callback: () => void): void

  /** The value that callbacks inherit from the code that set them up. */
  export function currentContext(): Map<object, unknown> | null
  export function enterContext(context: Map<object, unknown> | null): void

  /** Returns null if the package has nothing at this absolute path, and throws if what is there is no readable file. */
  export function readPackageFile(path: string): ArrayBuffer | null
  /** Tells whether a module that has been loaded is somewhere below this absolute path. */
  export function isPackageFolder(path: string): boolean
  export function encodeUTF8(text: string): ArrayBuffer
  /** Unless atEnd, it does not read a last character that is cut short. */
  export function decodeUTF8(bytes: Uint8Array, atEnd: boolean): [text: string, read: number, isValid: boolean]
  /** Fills with the next bytes of a sequence that is the same in every sandbox. */
  export function fillRandom(bytes: Uint8Array): void
  /** Returns a hash, or an HMAC if there is a key, or null if the algorithm is not there. */
  export function digest(algorithm: string, data: Uint8Array, key?: Uint8Array): ArrayBuffer | null
  /** Returns the parts of a URL, or null if it is invalid. If a part is named, that is first set to the value. */
  export function parseURL(text: string, base: string | undefined, part: string, value: string): Record<string, string> | null
  export function comparer(numeric: boolean, ignoresCase: boolean, ignoresAccents: boolean): (a: string, b: string) => number
}

/** What a driver imports to reach the package. */
declare module 'sandbox:package' {
  /** Imports a file of the package. If that fails, the error names the file and line at fault. */
  export function load(file: string): Promise<any>
}

// goja has these, and TypeScript's library for ES2024 does not.
interface Uint8Array<TArrayBuffer extends ArrayBufferLike> {
  toHex(): string
  toBase64(options?: { alphabet?: string, omitPadding?: boolean }): string
}

interface Uint8ArrayConstructor {
  fromHex(text: string): Uint8Array<ArrayBuffer>
  fromBase64(text: string): Uint8Array<ArrayBuffer>
}
