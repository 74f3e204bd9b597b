import type { Zone } from './zone.ts'

const MINUTE_MS = 60_000
const DAY_MS = 24 * 60 * MINUTE_MS

/** The hours in which the bot starts nothing by itself. */
export class QuietHours {
  readonly #zone: Zone
  readonly #hours: { from: string; until: string } | undefined

  /** Times of day are `HH:MM`. */
  constructor(zone: Zone, hours: { from: string; until: string } | undefined) {
    this.#zone = zone
    this.#hours = hours
  }

  holdAt(time: number): boolean {
    if (!this.#hours) return false
    const now = this.#zone.timeOfDay(time)
    const { from, until } = this.#hours
    return from <= until ? from <= now && now < until : from <= now || now < until
  }

  /** Minute by minute, which is right across a DST change too. */
  endAfter(time: number): number {
    let end = time - (time % MINUTE_MS)
    while (this.holdAt(end) && end < time + DAY_MS) end += MINUTE_MS
    return end
  }
}
