import { existsSync, rmSync } from 'node:fs'
import { EXIT } from './exit-codes.ts'

/** Runs `work`, then removes what it left at `path`, after Ctrl-C too. */
export async function clearingAfter<Value>(path: string, work: () => Promise<Value>): Promise<Value> {
  const clear = () => existsSync(path) && rmSync(path, { recursive: true, force: true, maxRetries: 3 })
  const giveUp = () => {
    clear()
    process.exit(EXIT.cancelled)
  }
  process.once('SIGINT', giveUp).once('SIGTERM', giveUp)
  try {
    return await work()
  } finally {
    process.off('SIGINT', giveUp).off('SIGTERM', giveUp)
    clear()
  }
}
