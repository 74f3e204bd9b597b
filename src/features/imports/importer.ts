import { existsSync, rmSync, writeFileSync } from 'node:fs'
import Database from 'better-sqlite3'
import { moveFile } from '../../files/move.ts'
import type { Chat, Chats, Place } from '../../history/chats.ts'
import type { Messages, StoredMessage } from '../../history/messages.ts'
import type { Store } from '../../store/store.ts'
import { importFact } from '../memory/portable.ts'
import { type ImportReport, importFolder, withoutHandles } from './folder.ts'

const BATCH_ROWS = 125

type Staged = Omit<StoredMessage, 'seq' | 'elements'>

interface Parts {
  store: Store
  chats: Chats
  messages: Messages
  dataDir: string
}

/**
 * Hands out `seq`, newest message first. Those later than all that the chat holds get places after its end, from the top
 * down, so that live messages come after them. The others go below zero, since existing rows must keep their places.
 */
function createPlaces({ store, messages }: Parts, chat: Chat, staged: Database.Database) {
  const edge = (sql: string) =>
    store.get<{ edge: number | null }>(`${sql} AS edge FROM messages WHERE chat = ?`, chat.id)
  const latest = edge('SELECT max(time)')?.edge ?? Number.MIN_SAFE_INTEGER
  const later = staged.prepare('SELECT count(*) FROM messages WHERE time > ?').pluck().get(latest) as number
  let above = Math.max(messages.nextSeq(chat), 1) + later
  let below = Math.min(edge('SELECT min(seq)')?.edge ?? 0, 0)
  return (time: number) => (time > latest ? --above : --below)
}

/** Knows a message by its id and time, or else by being the nth with its speaker, time and text. */
function createIsKnown(store: Store, chat: Chat) {
  let held = { time: Number.NaN, counts: new Map<string, number>() }
  /** Uses up one of the rows that the chat had at that time. A recalled row stands for any text. */
  function take(userId: string, text: string | null): boolean {
    const key = JSON.stringify([userId, text])
    const count = held.counts.get(key) ?? 0
    if (count) held.counts.set(key, count - 1)
    return count > 0
  }
  return ({ platformId, time, userId, text }: Staged): boolean => {
    if (held.time !== time) {
      held = { time, counts: new Map() }
      const sql = 'SELECT userId, text FROM messages INDEXED BY messages_by_time WHERE chat = ? AND time = ?'
      for (const row of store.all<Staged>(sql, chat.id, time)) {
        const key = JSON.stringify([row.userId, row.text ? withoutHandles(row.text) : null])
        held.counts.set(key, (held.counts.get(key) ?? 0) + 1)
      }
    }
    if (platformId === null) return take(userId, text) || take(userId, null)
    const sql = 'SELECT 1 FROM messages WHERE chat = ? AND platformId = ? AND time = ?'
    const isKnown = Boolean(store.get(sql, chat.id, platformId, time))
    if (isKnown) take(userId, text)
    return isKnown
  }
}

/** Yields after each row. It can start over at any point, since what is already there is skipped. */
function* addRows(parts: Parts, staged: Database.Database, report: ImportReport): Generator<void> {
  const { store, chats, messages } = parts
  const chat = chats.open(staged.prepare('SELECT * FROM place').get() as Place)
  const placeFor = createPlaces(parts, chat, staged)
  const isKnown = createIsKnown(store, chat)
  for (const row of staged.prepare<[], Staged>('SELECT * FROM messages ORDER BY time DESC, line DESC').iterate()) {
    if (!isKnown(row)) {
      report.messages += Number(messages.add(chat, { ...row, seq: placeFor(row.time), elements: null }))
      if (row.kind === 'member' || row.kind === 'bot') {
        store.write('INSERT OR IGNORE INTO members (chat, id, name, isAdmin, isBot) VALUES (?, ?, ?, 0, ?)', [
          chat.id,
          row.userId,
          row.userName,
          Number(row.kind === 'bot'),
        ])
      }
    }
    yield
  }
  for (const { json } of staged.prepare<[], { json: string }>('SELECT json FROM facts').iterate()) {
    report.facts += Number(importFact(store, chat, JSON.parse(json)))
    yield
  }
}

/** The second half of an import. It runs in the process that owns the data folder, so nobody waits for a lock. */
export class Importer {
  readonly #parts: Parts
  readonly #folder: ReturnType<typeof importFolder>
  #open?: { staged: Database.Database; rows: Generator<void>; report: ImportReport }

  constructor(parts: Parts) {
    this.#parts = parts
    this.#folder = importFolder(parts.dataDir)
  }

  /** Adds one batch. Gives false if no import is waiting. */
  step(): boolean {
    const { accepted, report: reportFile } = this.#folder
    if (!this.#open && !existsSync(accepted)) return false
    try {
      this.#open ??= this.#start()
      const { rows, report } = this.#open
      let count = 0
      while (count < BATCH_ROWS && !rows.next().done) count++
      this.#parts.store.commit()
      report.done += count
      writeFileSync(`${reportFile}.new`, JSON.stringify(report))
      moveFile(`${reportFile}.new`, reportFile)
      if (count === BATCH_ROWS) return true
    } catch (error) {
      this.close()
      throw error
    }
    this.close()
    rmSync(accepted)
    return true
  }

  close(): void {
    this.#open?.rows.return(undefined)
    this.#open?.staged.close()
    this.#open = undefined
  }

  #start() {
    const staged = new Database(this.#folder.accepted, { readonly: true })
    const total = staged.prepare('SELECT (SELECT count(*) FROM messages) + (SELECT count(*) FROM facts)').pluck().get()
    const report = { done: 0, total: Number(total), messages: 0, facts: 0 }
    return { staged, report, rows: addRows(this.#parts, staged, report) }
  }
}
