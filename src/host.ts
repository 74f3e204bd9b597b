import { setTimeout } from 'node:timers/promises'
import type { HostParts } from './host-parts.ts'
import { systemClock } from './time/clock.ts'
import { within } from './time/waiting.ts'
import { isBackstage, type Work } from './turn/work.ts'

const GRACE_MS = 5000
const WIND_DOWN_MS = 2000

const atMost = (ms: number, work: Promise<unknown>) => within(systemClock, ms, work).catch(() => {})

const isAtWork = ({ isWaiting, tasks }: Work) => !isWaiting || tasks.size > 0

const owesReply = ({ isBusy, about: { kind, origin } }: Work) =>
  isBusy && kind === 'turn' && !isBackstage(origin) && origin !== 'report'

/** The order in which the parts start and stop. */
export class Host {
  readonly parts: HostParts
  #started?: Promise<void>
  #stopped?: Promise<void>

  constructor(parts: HostParts) {
    this.parts = parts
    // Before any new message, so that each person's turns keep their order.
    parts.turns.resume()
  }

  /** Resolves once the tool folders are loaded. */
  start(): Promise<void> {
    const { toolbox, scheduler, outbox, services } = this.parts
    this.#started ??= Promise.all([toolbox.ready(), ...services]).then(() => {
      this.parts.checkProviders()
      scheduler.start()
      outbox.resume()
    })
    return this.#started
  }

  /** Resolves once every command and turn has ended or waits for an approval, and its words are out. Background work may still run. */
  async answered(): Promise<void> {
    const { toolbox, intake, activity, outbox } = this.parts
    do {
      await toolbox.swaps.over()
      await activity.idle(owesReply)
      await outbox.idle()
      await setTimeout(1)
    } while (!intake.isIdle || !outbox.isIdle || activity.all().some(owesReply))
  }

  /** Whether nothing is under way, apart from waiting for an approval, or for a platform that is away. */
  get isIdle(): boolean {
    const { activity, scheduler, triggers, outbox } = this.parts
    const isBusy = activity.all().some((work) => isAtWork(work) && !outbox.isStalled(work.about.chat))
    return !isBusy && outbox.isIdle && triggers.isIdle && !scheduler.hasWorkToStart
  }

  /** Gives running work a few seconds. What is left then stays on disk for the next start. */
  stop(graceMs = GRACE_MS): Promise<void> {
    this.#stopped ??= this.#stop(graceMs)
    return this.#stopped
  }

  async #stop(graceMs: number): Promise<void> {
    const { store, toolbox, activity, turns, scheduler, outbox, services } = this.parts
    turns.close()
    scheduler.close()
    await atMost(graceMs, activity.idle(isAtWork))
    for (const work of activity.all()) work.stop('shutdown')
    await atMost(WIND_DOWN_MS, Promise.all([activity.idle(), outbox.idle()]))
    await toolbox.close()
    outbox.close()
    await Promise.allSettled(services.map(async (stop) => (await stop)()))
    await store.close()
  }
}
