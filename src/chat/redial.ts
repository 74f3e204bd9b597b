import { setTimeout } from 'node:timers/promises'
import type { Logger } from '../sdk/koishi.ts'
import { messageOf } from '../text/errors.ts'
import { httpFault } from './faults.ts'

const FIRST_RETRY_MS = 250
const LONGEST_RETRY_MS = 3000

export interface Advice {
  /** What the operator should look at. */
  hint: string
  /** For a fault that trying again soon would make worse. */
  waitMs?: number
}

interface Dialling {
  signal: AbortSignal
  logger: Logger
  /** Connects, and settles when the connection has ended. It calls `onUp` once it works. */
  connect(onUp: () => void): Promise<void>
  advise(error: unknown): Advice
}

/** Keeps a connection up, from the start on, and never gives up. Each fault is logged once in a row. */
export async function redial({ signal, logger, connect, advise }: Dialling): Promise<void> {
  let retryMs = FIRST_RETRY_MS / 2
  let lastComplaint: string | undefined
  while (!signal.aborted) {
    const dialledAt = Date.now()
    let leastMs = 0
    try {
      await connect(() => {
        lastComplaint = undefined
      })
    } catch (error) {
      if (signal.aborted) return
      const { hint, waitMs = 0 } = advise(error)
      const fault = httpFault(error)
      const complaint = messageOf(error)
      leastMs = typeof fault === 'object' ? fault.waitMs : waitMs
      if (complaint !== lastComplaint)
        logger.warn("Can't connect: %s. %s. Trying again until it works.", complaint, hint)
      lastComplaint = complaint
    }
    const hadLasted = Date.now() - dialledAt > LONGEST_RETRY_MS
    retryMs = hadLasted ? FIRST_RETRY_MS : Math.min(retryMs * 2, LONGEST_RETRY_MS)
    await setTimeout(Math.max(retryMs, leastMs), undefined, { signal }).catch(() => {})
  }
}
