import { useEffect, useRef, useState } from 'react'

/**
 * @import { Problem } from './service.js'
 * @typedef {'counting' | 'recalling' | 'saving' | 'copying'} Activity
 * @typedef {{name: string, percent: number}} Upload
 * @typedef {ReturnType<typeof useTask>} Task
 */

/** After this long without progress the user is told that DSH has not answered, and may try again. */
const SLOW_MS = 8000

/** A hook that runs one request at a time, and follows how it goes. `activity` is set while it waits for the answer. */
export function useTask() {
  const [state, setState] = useState(/** @type {{activity?: Activity, upload?: Upload, isSlow?: boolean, problem?: Problem}} */ ({}))
  const latest = useRef(/** @type {AbortController | undefined} */ (undefined))

  useEffect(() => {
    if (!state.activity || state.isSlow) return
    const timer = setTimeout(() => setState({ ...state, isSlow: true }), SLOW_MS)
    return () => clearTimeout(timer)
  }, [state])

  return {
    ...state,
    isBusy: Boolean(state.activity && !state.isSlow),
    /**
     * Gives up on the request before, which would otherwise keep one of the browser's few connections.
     * @param {Activity} activity
     * @param {(signal: AbortSignal) => Promise<Problem | undefined>} job
     */
    async run(activity, job) {
      latest.current?.abort()
      latest.current = new AbortController()
      const { signal } = latest.current
      setState({ activity })
      const problem = await job(signal)
      if (!signal.aborted) setState({ problem })
    },
    /** @param {Upload | undefined} upload Undefined once it has ended. */
    showUpload: (upload) => setState(({ activity, problem }) => ({ activity, problem, upload })),
    /** @param {Problem | undefined} problem */
    setProblem: (problem) => setState({ problem }),
  }
}
