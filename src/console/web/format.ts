import { language, zone } from './state.ts'

const DAY_MS = 24 * 60 * 60_000

const number = (value: number, options?: Intl.NumberFormatOptions) => value.toLocaleString(language.value, options)

const date = (time: number, options: Intl.DateTimeFormatOptions) =>
  new Date(time).toLocaleString(language.value, { timeZone: zone.value, hourCycle: 'h23', ...options })

export const count = (value: number): string => number(value)

export const compact = (value: number): string => number(value, { notation: 'compact', maximumSignificantDigits: 3 })

/** Prices have no currency: it is whichever the operator wrote them in. */
export const money = (value: number): string =>
  number(value, value >= 1 ? { minimumFractionDigits: 2, maximumFractionDigits: 2 } : { maximumSignificantDigits: 2 })

export const percent = (share: number): string => number(share, { style: 'percent' })

export function duration(ms: number): string {
  const units = [
    ['day', DAY_MS],
    ['hour', 3_600_000],
    ['minute', 60_000],
    ['second', 1000],
  ] as const
  const [unit, size] = units.find(([, size]) => ms >= size) ?? ['millisecond', 1]
  return number(Math.max(0, ms) / size, { style: 'unit', unit, maximumFractionDigits: unit === 'second' ? 1 : 0 })
}

export const hour = (time: number): string => date(time, { timeStyle: 'short' })

/** Of `2027-01-31`. */
export const day = (text: string): string => date(Date.parse(text), { month: 'short', day: 'numeric', timeZone: 'UTC' })

/** As short as it can be: with no date for today, and no year for this one. */
export function moment(time: number): string {
  const isSame = (options: Intl.DateTimeFormatOptions) => date(time, options) === date(Date.now(), options)
  if (isSame({ dateStyle: 'short' })) return date(time, { timeStyle: 'medium' })
  const year = isSame({ year: 'numeric' }) ? undefined : 'numeric'
  return date(time, { year, month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit' })
}
