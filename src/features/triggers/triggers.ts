import type { Target, Trigger } from '../../sdk/plugin.ts'
import type { Store } from '../../store/store.ts'
import type { Clock } from '../../time/clock.ts'
import { dueTimes, nextCronTime } from '../../time/due-times.ts'
import type { QuietHours } from '../../time/quiet-hours.ts'
import { pause } from '../../time/waiting.ts'
import type { Zone } from '../../time/zone.ts'
import type { Folder } from '../../toolbox/folder.ts'
import type { Armed } from './firing.ts'

const MINUTE_MS = 60_000
const SHORTEST_INTERVAL_MS = 1000

interface Parts {
  store: Store
  clock: Clock
  zone: Zone
  quiet: QuietHours
  /** Another folder may bring a check on what a trigger sends. */
  foldersLoaded(): Promise<void>
  fire(armed: Armed, dueAt: number): Promise<boolean>
}

/** Runs each trigger's check when it falls due: once for all the times missed, and never in quiet hours. */
export class Triggers {
  readonly #parts: Parts
  readonly #armed = new Map<string, Armed>()
  #firing = 0

  constructor(parts: Parts) {
    this.#parts = parts
  }

  list(): Armed[] {
    return [...this.#armed.values()]
  }

  get isIdle(): boolean {
    return this.#firing === 0
  }

  /** Throws on a bad trigger. Gives the function that ends it. */
  add<Found extends Target>(folder: Folder, given: Trigger<Found>): () => void {
    const trigger = given as unknown as Trigger
    const key = `${folder.name}/${trigger.name}`
    if (!/^\S+$/.test(trigger.name ?? '')) throw new Error('a trigger needs a name without spaces')
    if (this.#armed.has(key)) throw new Error(`there is already a trigger named ${trigger.name}`)
    if (!['message', 'task'].some((key) => key in trigger))
      throw new Error(`the trigger ${trigger.name} needs message or task`)
    const schedule = this.#scheduleOf(trigger)
    const controller = new AbortController()
    const armed = { key, folder, trigger, signal: controller.signal }
    this.#armed.set(key, armed)
    this.#keep(armed, schedule).catch(
      (error) => armed.signal.aborted || folder.logError(`The trigger ${trigger.name} has stopped`, error),
    )
    return () => {
      this.#armed.delete(key)
      controller.abort()
    }
  }

  #scheduleOf(trigger: Trigger): { text: string; after(time: number): number } {
    if ('cron' in trigger) {
      const { cron, timezone = this.#parts.zone.name } = trigger
      dueTimes({ cron }, timezone, this.#parts.clock.now(), 1)
      return { text: `${cron} ${timezone}`, after: (time) => nextCronTime(cron, timezone, time) }
    }
    const { everyMs } = trigger
    if (!(everyMs >= SHORTEST_INTERVAL_MS))
      throw new Error(`the trigger ${trigger.name} needs cron, or everyMs of 1000 or more`)
    return { text: String(everyMs), after: (time) => Math.round(time + everyMs) }
  }

  async #keep(armed: Armed, { text, after }: { text: string; after(time: number): number }): Promise<void> {
    const { store, clock, quiet } = this.#parts
    const { key, signal } = armed
    const stored = store.get<{ dueAt: number }>(
      'SELECT dueAt FROM trigger_times WHERE trigger = ? AND schedule = ?',
      key,
      text,
    )
    for (let dueAt = stored?.dueAt ?? after(clock.now()); ; dueAt = after(clock.now())) {
      store.writeOrKeep('INSERT OR REPLACE INTO trigger_times VALUES (?, ?, ?)', key, text, dueAt)
      await pause(clock, dueAt - clock.now(), signal)
      await this.#parts.foldersLoaded()
      for (const givingUpAt = after(clock.now()); ; ) {
        while (quiet.holdAt(clock.now())) await pause(clock, quiet.endAfter(clock.now()) - clock.now(), signal)
        const isComplete = await this.#fire(armed, dueAt)
        signal.throwIfAborted()
        // A platform that is away, or a database that takes no writes, gets until the next check to come back.
        if (isComplete || clock.now() + MINUTE_MS >= givingUpAt) break
        await pause(clock, MINUTE_MS, signal)
      }
    }
  }

  async #fire(armed: Armed, dueAt: number): Promise<boolean> {
    this.#firing++
    try {
      await this.#parts.store.writable()
      return await this.#parts.fire(armed, dueAt)
    } finally {
      this.#firing--
    }
  }
}
