import type { Temporal } from 'temporal-polyfill'
import type { JobOptions } from '../sdk/jobs.ts'
import { nodeCron, temporal } from '../text/late-packages.ts'

const HOUR_MS = 3_600_000
const HAS_OFFSET = /\d[T ].*(Z|[+-]\d\d(:?\d\d)?)(\[.*\])?$/i

/** A wall-clock time that a DST change skips comes an hour later, and one that it repeats comes the first time. */
const instantOf = (wall: Temporal.PlainDateTime, timezone: string) => wall.toZonedDateTime(timezone).epochMilliseconds

const wallClockAt = (time: number, timezone: string) =>
  temporal().Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(timezone).toPlainDateTime()

/** `YYYY-MM-DD HH:MM[:SS]` in `timezone`, or ISO 8601. Throws an error that says how to write it. */
export function parseTime(at: Date | string, timezone: string): number {
  try {
    if (typeof at !== 'string') return temporal().Instant.fromEpochMilliseconds(at.getTime()).epochMilliseconds
    const text = at.trim()
    // A date alone would silently mean midnight.
    if (!/\d[T ]\d/i.test(text)) throw new RangeError()
    return HAS_OFFSET.test(text)
      ? temporal().Instant.from(text).epochMilliseconds
      : instantOf(temporal().PlainDateTime.from(text), timezone)
  } catch {
    throw new Error(`"${at}" is not a time. Write YYYY-MM-DD HH:MM, such as 2027-03-01 09:30, or ISO 8601`)
  }
}

/**
 * The first time after `after` that a cron names. node-cron only does the matching, and on plain wall-clock
 * time: its own timers skip a run that is late, and its own zones skip one that DST jumps over.
 */
export function nextCronTime(cron: string, timezone: string, after: number): number {
  const { createTask, validateDetailed } = nodeCron()
  const { valid, errors } = validateDetailed(cron)
  if (!valid) throw new Error(`"${cron}" is not a cron expression: ${errors[0]?.message}`)
  const task = createTask(cron, () => {}, { timezone: 'UTC' })
  void task.destroy()
  // The public `getNextRuns` can only start from the system's date.
  const { timeMatcher } = task as unknown as { timeMatcher: { getNextMatch(date: Date): Date } }
  const offsetAt = (time: number) => instantOf(wallClockAt(time, timezone), 'UTC') - time
  // In the hour after clocks jump ahead, the times that they skipped are still to come.
  let wall = new Date(after + Math.min(offsetAt(after), offsetAt(after - HOUR_MS)))
  for (;;) {
    wall = timeMatcher.getNextMatch(wall)
    const time = instantOf(wallClockAt(wall.getTime(), 'UTC'), timezone)
    if (time > after) return time
  }
}

/** The first `count` times at which a job would run. Throws an error that says what is wrong with the options. */
export function dueTimes({ at, cron }: JobOptions, timezone: string, now: number, count: number): number[] {
  try {
    wallClockAt(now, timezone)
  } catch {
    throw new Error(`"${timezone}" is not an IANA time zone, such as Asia/Shanghai`)
  }
  if (at !== undefined && cron !== undefined) throw new Error('give either at or cron, not both')
  if (cron === undefined) return [at === undefined ? now : parseTime(at, timezone)]
  const times: number[] = []
  while (times.length < count) times.push(nextCronTime(cron, timezone, times.at(-1) ?? now))
  return times
}
