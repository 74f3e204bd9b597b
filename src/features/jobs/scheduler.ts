import { setMaxListeners } from 'node:events'
import PQueue from 'p-queue'
import type { Chat } from '../../history/chats.ts'
import type { Job } from '../../sdk/jobs.ts'
import type { Logger } from '../../sdk/koishi.ts'
import { messageOf } from '../../text/errors.ts'
import type { Clock } from '../../time/clock.ts'
import type { Toolbox } from '../../toolbox/toolbox.ts'
import type { Activity } from '../../turn/activity.ts'
import { type JobRecord, type JobRecords, type NewJob, publicIdOf } from './records.ts'

const MOST_RUNNING = 64
const RETRY_AFTER_FAULT_MS = 10_000

interface Parts {
  records: JobRecords
  /** Whether its asker may have it run now. */
  allows(job: JobRecord): boolean
  toolbox: Toolbox
  activity: Activity
  clock: Clock
  logger: Logger
  waitOutMute(chat: Chat, signal: AbortSignal): Promise<void>
  /** Runs one try and stores what follows from it. It may give up its place while it only waits. */
  attempt(job: JobRecord, leavePlace: () => void): Promise<void>
}

/** Starts each job when it falls due, late if need be, from one table and one timer. */
export class Scheduler {
  readonly #parts: Parts
  readonly #places = new PQueue({ concurrency: MOST_RUNNING })
  readonly #taken = new Set<number>()
  /** Every job due up to here has been looked at. */
  #seenUntil = Number.NEGATIVE_INFINITY
  readonly #closing = new AbortController()
  #cancelTimer?: () => void
  #state: 'new' | 'started' | 'closed' = 'new'

  constructor(parts: Parts) {
    this.#parts = parts
    setMaxListeners(0, this.#closing.signal)
    parts.toolbox.on('change', () => this.lookAgain())
  }

  start(): void {
    if (this.#state === 'new') this.#state = 'started'
    this.lookAgain()
  }

  close(): void {
    this.#state = 'closed'
    this.#closing.abort()
    this.#cancelTimer?.()
  }

  /** Goes back over the jobs that were due but couldn't run: their folder or chat may be back. */
  lookAgain(): void {
    this.#expect(Number.NEGATIVE_INFINITY)
  }

  add(fields: NewJob): JobRecord {
    const job = this.#parts.records.add(fields)
    this.#expect(job.dueAt)
    return job
  }

  in(chat: Chat): JobRecord[] {
    return this.#parts.records.in(chat)
  }

  cancel(job: JobRecord): void {
    const { records, activity } = this.#parts
    records.remove(job)
    records.commit()
    for (const work of activity.in(job.chat)) if (work.about.id === publicIdOf(job)) work.stop('stopped')
  }

  stateOf(job: JobRecord): Job['state'] {
    return job.isSetAside ? 'set-aside' : this.#taken.has(job.id) ? 'running' : 'waiting'
  }

  hasCodeFor({ folder: name, name: jobName }: JobRecord): boolean {
    const folder = this.#parts.toolbox.find(name)
    return Boolean(folder?.isConfigured && Object.hasOwn(folder.version.exports.jobs ?? {}, jobName))
  }

  get hasWorkToStart(): boolean {
    const { records, clock } = this.#parts
    return this.#state === 'started' && records.dueBetween(this.#seenUntil, clock.now()).length > 0
  }

  #expect(dueAt: number): void {
    this.#seenUntil = Math.min(this.#seenUntil, dueAt - 1)
    this.#setTimer()
  }

  #setTimer(): void {
    if (this.#state !== 'started') return
    const { records, clock } = this.#parts
    this.#cancelTimer?.()
    const next = records.firstDueAfter(this.#seenUntil)
    if (next !== undefined) this.#cancelTimer = clock.after(next - clock.now(), () => this.#takeDue())
  }

  #takeDue(): void {
    const now = this.#parts.clock.now()
    for (const id of this.#parts.records.dueBetween(this.#seenUntil, now)) {
      if (!this.#taken.has(id)) void this.#run(id)
    }
    this.#seenUntil = now
    this.#setTimer()
  }

  async #run(id: number): Promise<void> {
    const { records, attempt, clock, logger } = this.#parts
    this.#taken.add(id)
    const { chat } = records.get(id) ?? {}
    // Otherwise a recurring job would pile up all that it can't say.
    if (chat) await this.#parts.waitOutMute(chat, this.#closing.signal).catch(() => {})
    const leavePlace = await new Promise<() => void>(
      (granted) => void this.#places.add(() => new Promise<void>(granted)),
    )
    try {
      // Read only now, since it may have been cancelled while it waited for a place.
      const job = this.#state === 'started' ? records.get(id) : undefined
      if (!job?.chat.enabled || !this.#parts.allows(job) || !this.hasCodeFor(job)) return
      await attempt(job, leavePlace)
      const next = this.#state === 'started' ? records.get(id) : undefined
      if (next && !next.isSetAside) this.#expect(next.dueAt)
    } catch (error) {
      logger.error("Can't keep track of job j%d: %s", id, messageOf(error))
      clock.after(RETRY_AFTER_FAULT_MS, () => this.lookAgain())
    } finally {
      leavePlace()
      this.#taken.delete(id)
    }
  }
}
