import { EventEmitter } from 'node:events'
import { setImmediate } from 'node:timers/promises'
import type Database from 'better-sqlite3'
import type { Logger } from '../sdk/koishi.ts'
import { messageOf } from '../text/errors.ts'

const RETRY_MS = 500
const REMIND_EVERY_MS = 60_000
const MOST_KEPT_WRITES = 20_000

const CAUSES: [code: RegExp, cause: string][] = [
  [/^SQLITE_BUSY/, 'another program has locked the database'],
  [/^SQLITE_FULL/, 'the disk is full'],
  [/^SQLITE_IOERR/, 'the disk is full, over its quota or failing'],
  [/^SQLITE_READONLY/, 'the file or its disk is read-only'],
]

/** The database takes no writes for now, for a cause outside the bot. */
export class StorageFault extends Error {}

type Write = [statement: Database.Statement, params: unknown[]]

/**
 * The writes since the last commit. SQLite forgets a transaction that it can't commit, while the bot has acted on
 * its rows and ids. So the writes are also kept here, and are made again until they land.
 */
export class Batch extends EventEmitter<{ stalled: [StorageFault]; recovered: [] }> {
  /** Set from a failed write until one lands again. */
  fault?: StorageFault
  readonly #db: Database.Database
  readonly #logger: Logger
  readonly #control: Record<'begin' | 'commit', Database.Statement>
  #writes: Write[] = []
  #tickEnd?: Promise<void>
  #retries?: NodeJS.Timeout

  constructor(db: Database.Database, logger: Logger) {
    super()
    this.#db = db
    this.#logger = logger
    this.#control = { begin: db.prepare('BEGIN IMMEDIATE'), commit: db.prepare('COMMIT') }
    // Nothing reaches the disk before the commit, so no fault can cut a batch in two.
    db.pragma('cache_spill = OFF')
  }

  /** Whether writes in this tick will be taken. It takes the database's lock to be sure. */
  open(): boolean {
    if (!this.#db.open) return false
    if (!this.fault && !this.#db.inTransaction) this.#attempt(() => this.#begin())
    return !this.fault
  }

  add(statement: Database.Statement, params: unknown[]): Database.RunResult {
    // On a full disk the transaction stays open in memory, so that work under way can finish its step.
    if (!this.open() && (!this.#db.inTransaction || this.#writes.length >= MOST_KEPT_WRITES))
      throw this.fault ?? new Error('the database is closed')
    const result = statement.run(...params)
    this.#writes.push([statement, params])
    return result
  }

  addOrKeep(statement: Database.Statement, params: unknown[]): void {
    this.open()
    if (this.#db.inTransaction) statement.run(...params)
    this.#writes.push([statement, params])
  }

  /** Gives whether all writes so far are on disk. */
  commit(): boolean {
    if (!this.fault && this.#db.inTransaction) this.#attempt(() => this.#commit())
    return !this.fault
  }

  /** While there are writes to commit, it resolves once that has been tried. */
  get tickEnd(): Promise<void> | undefined {
    return this.#db.inTransaction ? this.#tickEnd : undefined
  }

  close(): void {
    if (this.fault) this.#retry()
    if (!this.commit()) this.#logger.error('Stopping with %d writes unsaved.', this.#writes.length)
    clearInterval(this.#retries)
  }

  #begin(): void {
    this.#control.begin.run()
    for (const [statement, params] of this.#writes) {
      try {
        statement.run(...params)
      } catch (error) {
        if (causeOf(error)) throw error
        // One write that no longer fits mustn't hold up all others for good.
        this.#logger.error('A write that was held back is lost: %s', messageOf(error))
      }
    }
    this.#tickEnd ??= setImmediate().then(() => {
      this.#tickEnd = undefined
      this.commit()
    })
  }

  #commit(): void {
    this.#control.commit.run()
    this.#writes = []
  }

  #attempt(step: () => void): void {
    try {
      step()
    } catch (error) {
      this.#stall(new StorageFault(`Can't write to ${this.#db.name}: ${causeOf(error) ?? messageOf(error)}`))
      this.#restore()
    }
  }

  #stall(fault: StorageFault): void {
    const report = () => this.#logger.error('%s. Messages wait until it can be written again.', fault.message)
    let tries = 0
    this.fault = fault
    this.#retries = setInterval(() => {
      if (++tries % (REMIND_EVERY_MS / RETRY_MS) === 0) report()
      this.#retry()
    }, RETRY_MS)
    report()
    this.emit('stalled', fault)
  }

  #retry(): void {
    if (!this.#restore()) return
    try {
      this.#commit()
    } catch {
      return void this.#restore()
    }
    clearInterval(this.#retries)
    this.fault = undefined
    this.#logger.info('%s can be written again.', this.#db.name)
    this.emit('recovered')
  }

  /** Puts the kept writes back where reads see them, if the lock can be had at once. */
  #restore(): boolean {
    if (this.#db.inTransaction) return true
    const patience = this.#db.pragma('busy_timeout', { simple: true })
    this.#db.pragma('busy_timeout = 0')
    try {
      this.#begin()
    } catch {
      if (this.#db.inTransaction) this.#db.exec('ROLLBACK')
    }
    this.#db.pragma(`busy_timeout = ${patience}`)
    return this.#db.inTransaction
  }
}

/** In the operator's words, for an error of SQLite's that comes from outside the bot. */
export const causeOf = (error: unknown) => CAUSES.find(([code]) => code.test(Object(error).code))?.[1]
