import { closeSync, mkdirSync, openSync } from 'node:fs'
import Database from 'better-sqlite3'
import type { Logger } from '../sdk/koishi.ts'
import { messageOf, SetupError } from '../text/errors.ts'
import { Batch, causeOf, type StorageFault } from './batch.ts'
import { databaseFileIn } from './file.ts'
import { lockDataFolder } from './lock.ts'
import { migrate, type Schema } from './migrate.ts'
import { Reader } from './reader.ts'

// The whole bot stands still while SQLite waits for a lock. Past this, it waits without blocking.
const OWNERS_PATIENCE_MS = 1000

/**
 * The database. All writes in one tick of the event loop share a transaction, so they land together or
 * not at all, and a burst of messages costs one commit. Call `commit` before acting on the outside world.
 *
 * While the disk is full or the database locked, `write` and `commit` may throw a `StorageFault`. What was written
 * before is kept, and lands once the fault is over. Work that can wait for that uses `writable` and `saved`.
 */
export class Store {
  readonly #db: Database.Database
  readonly #unlock: () => void
  readonly #batch: Batch
  readonly #reader: Reader
  readonly #statements = new Map<string, Database.Statement>()

  /** A visitor takes no lock, and so can work beside the bot that owns the folder. */
  constructor(dataDir: string, schemas: Schema[], logger: Logger, as: 'owner' | 'visitor' = 'owner') {
    const file = databaseFileIn(dataDir)
    let unlock: (() => void) | undefined
    let db: Database.Database | undefined
    try {
      mkdirSync(dataDir, { recursive: true, mode: 0o700 })
      unlock = as === 'owner' ? lockDataFolder(dataDir) : () => {}
      // SQLite gives its side files the mode of this one.
      closeSync(openSync(file, 'a', 0o600))
      db = new Database(file)
      db.pragma('journal_mode = WAL')
      db.pragma('synchronous = NORMAL')
      // Or what `/forget` erases would live on in free pages.
      db.pragma('secure_delete = ON')
      db.pragma(`journal_size_limit = ${16 * 2 ** 20}`)
      migrate(db, schemas)
      if (as === 'owner') db.pragma(`busy_timeout = ${OWNERS_PATIENCE_MS}`)
    } catch (error) {
      db?.close()
      unlock?.()
      throw error instanceof SetupError
        ? error
        : new SetupError(`Can't open ${file}: ${causeOf(error) ?? messageOf(error)}`)
    }
    this.#db = db
    this.#unlock = unlock
    this.#batch = new Batch(db, logger).setMaxListeners(0)
    this.#reader = new Reader(file)
  }

  get<Row>(sql: string, ...params: unknown[]): Row | undefined {
    return this.#prepare(sql).get(...params) as Row | undefined
  }

  all<Row>(sql: string, ...params: unknown[]): Row[] {
    return this.#prepare(sql).all(...params) as Row[]
  }

  /** Like `all`, on a read-only worker, for queries that may scan a whole chat. */
  scan<Row>(sql: string, ...params: unknown[]): Promise<Row[]> {
    this.#batch.commit()
    return this.#reader.all(sql, params) as Promise<Row[]>
  }

  write(sql: string, ...params: unknown[]): Database.RunResult {
    return this.#batch.add(this.#prepare(sql), params)
  }

  /** For a write that nothing reads back soon. It throws no `StorageFault`: it is made once the fault is over. */
  writeOrKeep(sql: string, ...params: unknown[]): void {
    this.#batch.addOrKeep(this.#prepare(sql), params)
  }

  /** Writes one row and gives its id. */
  insert(sql: string, ...params: unknown[]): number {
    return Number(this.write(sql, ...params).lastInsertRowid)
  }

  commit(): void {
    if (!this.#batch.commit()) throw this.fault
  }

  /** Like `commit`, but it waits out a fault. */
  async saved(): Promise<void> {
    if (!this.#batch.commit()) await this.#recovery()
  }

  /** Like `saved`, but it waits for the commit that ends the tick, so that all turns in one tick share that. */
  async savedSoon(): Promise<void> {
    await this.#batch.tickEnd
    if (this.fault) await this.#recovery()
  }

  /** Whether writes in this tick will be taken. */
  takesWrites(): boolean {
    return this.#batch.open()
  }

  /** Resolves in a tick in which writes will be taken. */
  async writable(): Promise<void> {
    while (!this.takesWrites()) await this.#recovery()
  }

  /** Why nothing can be written, while that lasts. */
  get fault(): StorageFault | undefined {
    return this.#batch.fault
  }

  onFault(listener: (fault: StorageFault) => void): void {
    this.#batch.on('stalled', listener)
  }

  async close(): Promise<void> {
    await this.#reader.close()
    this.#batch.removeAllListeners().close()
    this.#db.close()
    this.#unlock()
  }

  #recovery(): Promise<void> {
    return new Promise((resolve) => this.#batch.once('recovered', resolve))
  }

  #prepare(sql: string): Database.Statement {
    let statement = this.#statements.get(sql)
    if (!statement) {
      statement = this.#db.prepare(sql)
      this.#statements.set(sql, statement)
    }
    return statement
  }
}
