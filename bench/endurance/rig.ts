import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { folder } from '../../test/support/bot.ts'
import { onebotSite } from '../../test/support/process.ts'

export const SEED = Number(process.env.ENDURANCE_SEED ?? 20_270_102)

/** Whole numbers from 0 up to `below`, the same for the same seed. */
export function seeded(seed = SEED) {
  let state = seed
  return (below: number) => {
    state = (state * 48_271) % 2_147_483_647
    return state % below
  }
}

/** The built bot between a OneBot peer and a model server, with budgets that no run can spend. */
export const rig = (settings = {}) =>
  onebotSite({ USER_DAILY_TOKENS: 0, GROUP_DAILY_TOKENS: 0, TOTAL_DAILY_TOKENS: 0, SERVER_PORT: 0, ...settings })

/** A `write` tool that leaves a line in the file `runs` each time that it runs. */
export const CHARGE = folder(
  'charge',
  "appendFileSync('runs', input.text + '\\n'); await new Promise((resolve) => setTimeout(resolve, 10)); return 'done'",
  { top: "import { appendFileSync } from 'node:fs'" },
)

/** Each question ends in a name of its own, such as `q12`, and its answer is that name. */
export const questionIn = ({ asked }): string => asked.split(' ').at(-1)

export const repeated = (list: string[]) => {
  const seen = new Set()
  return list.filter((item) => seen.size === seen.add(item).size)
}

export const until = (what: () => unknown, timeout = 40_000) => expect.poll(what, { timeout }).toBeTruthy()

export const outcomesOf = (site): Record<string, number> =>
  Object.fromEntries(site.sql('SELECT outcome, count(*) AS count FROM turns GROUP BY 1').map(Object.values))

export const countOf = (site, table: string): number => site.sql(`SELECT count(*) AS count FROM ${table}`)[0].count

/** Waits until no turn is open and nothing waits to be sent, and checks the database. */
export async function expectSettled(site, timeout?: number) {
  await until(async () => {
    await sleep(100)
    return !countOf(site, 'turns WHERE outcome IS NULL') && !countOf(site, 'outbox')
  }, timeout)
  expect(countOf(site, 'journal')).toBe(0)
  expect(site.sql('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }])
}

export function megabytesOf(path: string): number {
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats?.isDirectory()) return (stats?.size ?? 0) / 2 ** 20
  return readdirSync(path).reduce((sum, name) => sum + megabytesOf(join(path, name)), 0)
}
