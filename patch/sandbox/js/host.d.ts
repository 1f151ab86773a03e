/** What host.go gives to the sandbox's own code, and what that adds for Go and for the package's bundle. */
declare const $host: {
  platform: string
  arch: string
  /** Ends the run, because the sandbox lacks this. */
  refuse(what: string): any
  /** Makes a prototype that refuses the names, which are parted by white space. */
  lacking(owner: string, names: string): object
  encode(text: string): ArrayBuffer
  /** Leaves a character that is cut short. */
  decode(bytes: Uint8Array): [text: string, read: number]
  /** In hexadecimal. */
  sha256(text: string): string
  misreadsPattern(pattern: string): boolean
  misreadsJSON(text: string): boolean
}
