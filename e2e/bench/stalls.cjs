// For `node --require`: prints each time that the event loop was blocked for long.
const LONG_MS = 25

let lastTick = performance.now()
setInterval(() => {
  const blocked = performance.now() - lastTick
  if (blocked > LONG_MS) console.error(`blocked ${blocked}`)
  lastTick = performance.now()
}, 1).unref()
