// As much of a Response as the probes use.
Object.defineProperty(globalThis, 'Response', {
  value: class {
    ok = true
    status = 200
    headers = new Map()
    /** @param {unknown} body */
    constructor(body) {
      this.body = body
    }
  },
})
