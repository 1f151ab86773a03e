// What the benchmarks share: timing, and the wording of a row.

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]
export const ms = (time) => `${time.toFixed(time < 1 ? 2 : 1)} ms`
export const times = (time, base) => `${ms(time)} (${(time / base).toFixed(2)}x)`

export async function timed(work) {
  const began = performance.now()
  await work()
  return performance.now() - began
}

/** Runs the measurements in turn, round after round, so that a change in the machine's load hits them alike. */
export async function medians(rounds, ...measurements) {
  const results = measurements.map(() => [])
  for (let round = 0; round < rounds; round++) {
    for (const [at, measure] of measurements.entries()) results[at].push(await measure())
  }
  return results.map(median)
}

/** Resolves to the very time at which `text` appears on one of DSH's streams. */
export function appearance(dsh, stream, text) {
  return new Promise((resolve) => dsh.child[stream].on('data', () => dsh[stream].includes(text) && resolve(performance.now())))
}
