import { type JobOptions, z } from 'chimein'
import type { Context } from './settings.ts'

const LEAST_DELAY_SECONDS = 10
const LEAST_INTERVAL_SECONDS = 300
const MOST_YEARS = 10
const YEAR_MS = 365.25 * 86_400_000
// A cron's pattern repeats by the minute, hour and day, so a gap that is too short shows this early.
const RUNS_EXAMINED = 16

// Coerced, because models fill the fields that they don't use with null, "" or 0.
export const whenFields = {
  delaySeconds: z.coerce.number().optional(),
  at: z.coerce.string().optional().describe('YYYY-MM-DD HH:MM'),
  cron: z.coerce.string().optional().describe('5 fields; repeats'),
}

export type When = z.output<z.ZodObject<typeof whenFields>>

const filled = (text = '') => (/^(null|none|undefined)?$/i.test(text.trim()) ? undefined : text.trim())

// Making one costs far more than using it, and a list holds up to 50 times.
const formats = new Map<string, Intl.DateTimeFormat>()

/** `Sun 2027-01-31 18:05:00 Asia/Shanghai (GMT+8)`. The offset tells apart the two hours that DST repeats. */
export function stamp(time: Date, timeZone: string): string {
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat('en-US', {
      timeZone,
      timeZoneName: 'shortOffset',
      weekday: 'short',
      hourCycle: 'h23',
      year: 'numeric',
      month: '2-digit',
      day: '2-digit',
      hour: '2-digit',
      minute: '2-digit',
      second: '2-digit',
    })
  formats.set(timeZone, format)
  const { weekday, year, month, day, hour, minute, second, timeZoneName } = Object.fromEntries(
    format.formatToParts(time).map(({ type, value }) => [type, value]),
  )
  return `${weekday} ${year}-${month}-${day} ${hour}:${minute}:${second} ${timeZone} (${timeZoneName})`
}

function checkRepeats(ctx: Context, cron: string): void {
  const least = ctx.settings.minIntervalSeconds ?? ctx.settings.minDelaySeconds ?? LEAST_INTERVAL_SECONDS
  const times = ctx.jobs.preview({ cron }, RUNS_EXAMINED).map(Number)
  const gap = Math.min(...times.slice(1).map((time, index) => time - (times[index] ?? 0))) / 1000
  if (gap < least) throw new Error(`that cron repeats after ${gap} s, and the least is ${least} s`)
}

function checkDelay(ctx: Context, ms: number): void {
  const least = ctx.settings.minDelaySeconds ?? LEAST_DELAY_SECONDS
  if (ms <= 0) throw new Error(`that time has passed. It is now ${stamp(ctx.now(), ctx.timezone)}`)
  if (ms < least * 1000) throw new Error(`it must be at least ${least} s from now`)
  if (ms > MOST_YEARS * YEAR_MS) throw new Error(`it must be within ${MOST_YEARS} years`)
}

/** Throws an error that tells the model what to change. */
export function readWhen(ctx: Context, when: When): Pick<JobOptions, 'at' | 'cron'> {
  const at = filled(when.at)
  const cron = filled(when.cron)
  if ([when.delaySeconds, at, cron].filter(Boolean).length !== 1)
    throw new Error('give exactly one of delaySeconds, at and cron')
  if (cron) {
    checkRepeats(ctx, cron)
    return { cron }
  }
  const now = ctx.now().getTime()
  const due = at ? Number(ctx.jobs.preview({ at })[0]) : now + Math.round((when.delaySeconds ?? 0) * 1000)
  checkDelay(ctx, due - now)
  return { at: new Date(due) }
}
