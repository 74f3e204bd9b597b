import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises'

const REST_MS = 500
const LONGEST_REST_MS = 60_000

/**
 * Calls `step` again and again, resting when it gives false and for ever longer while it throws. `onFault` hears of
 * the first failure in a row. Gives the function that stops it. It runs on real time: this is upkeep, and is never due.
 */
export function inBackground(
  step: (signal: AbortSignal) => boolean | Promise<boolean>,
  onFault: (error: unknown) => void,
) {
  const stopping = new AbortController()
  const { signal } = stopping
  const rest = (ms: number) => sleep(ms, undefined, { signal, ref: false }).catch(() => {})

  async function run() {
    let faults = 0
    for (await nextTick(); !signal.aborted; ) {
      try {
        const didWork = await step(signal)
        faults = 0
        await (didWork ? nextTick() : rest(REST_MS))
      } catch (error) {
        if (!faults && !signal.aborted) onFault(error)
        await rest(Math.min(REST_MS * 2 ** ++faults, LONGEST_REST_MS))
      }
    }
  }

  const running = run()
  return () => {
    stopping.abort()
    return running
  }
}
