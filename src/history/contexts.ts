import type { Schema } from '../store/migrate.ts'
import type { Store } from '../store/store.ts'
import type { Chat } from './chats.ts'
import { IS_CONVERSATION, type Messages, type PromptLine } from './messages.ts'

export const contextSchema: Schema = {
  part: 'contexts',
  steps: [
    `CREATE TABLE contexts (
       chat INTEGER NOT NULL,
       number INTEGER NOT NULL, -- what /sessions shows; the first has no row until there is a second
       title TEXT,
       state TEXT NOT NULL DEFAULT 'open',
       PRIMARY KEY (chat, number)
     ) STRICT, WITHOUT ROWID;

     -- From fromSeq up to the next row's, a chat's messages belong to this context.
     CREATE TABLE context_switches (
       chat INTEGER NOT NULL,
       fromSeq INTEGER NOT NULL,
       number INTEGER NOT NULL,
       PRIMARY KEY (chat, fromSeq)
     ) STRICT, WITHOUT ROWID;`,
  ],
}

const LEAST_MESSAGES = 30
export const BLOCK = 50
const END = Number.MAX_SAFE_INTEGER

/** Messages from `from` up to, but without, `until`. */
export interface Stretch {
  from: number
  until: number
}

/** The part of a chat's history that a turn sees, which answers message `before`. */
export interface PromptWindow {
  chat: Chat
  before: number
  /** The number of that message's context, and all its stretches. */
  context: number
  stretches: Stretch[]
  start: number
}

/** A chat's history is one log, and `/new` and `/sessions` divide it into contexts. A prompt sees one of them. */
export class Contexts {
  readonly #store: Store
  readonly #messages: Messages

  constructor(store: Store, messages: Messages) {
    this.#store = store
    this.#messages = messages
  }

  /** The number of the context that holds a message, or of the current one. */
  numberAt(chat: Chat, seq = END): number {
    const sql = 'SELECT number FROM context_switches WHERE chat = ? AND fromSeq <= ? ORDER BY fromSeq DESC LIMIT 1'
    return this.#store.get<{ number: number }>(sql, chat.id, seq)?.number ?? 1
  }

  /** Oldest first. There are several where people left a context and came back to it. */
  stretchesOf(chat: Chat, number: number): Stretch[] {
    const sql = 'SELECT fromSeq, number FROM context_switches WHERE chat = ? ORDER BY fromSeq'
    const switches = [{ fromSeq: 0, number: 1 }, ...this.#store.all<{ fromSeq: number; number: number }>(sql, chat.id)]
    return switches.flatMap((row, index) =>
      row.number === number ? { from: row.fromSeq, until: switches[index + 1]?.fromSeq ?? END } : [],
    )
  }

  switchTo(chat: Chat, number: number): void {
    this.#store.write(
      'INSERT OR REPLACE INTO context_switches VALUES (?, ?, ?)',
      chat.id,
      this.#messages.nextSeq(chat),
      number,
    )
  }

  /**
   * It holds the last 30 messages of that message's context, and starts on a multiple of 50, so its beginning
   * stays the same for many turns.
   */
  windowAt(chat: Chat, before = END): PromptWindow {
    const context = this.numberAt(chat, before)
    const stretches = this.stretchesOf(chat, context)
    return { chat, before, context, stretches, start: this.#startIn(chat, stretches, before) }
  }

  /** A window's conversation up to message `before`, and what the bot has said since. */
  linesIn({ chat, before, stretches, start }: PromptWindow): PromptLine[] {
    return stretches
      .filter(({ until }) => until > start)
      .flatMap(({ from, until }) =>
        this.#store.all<PromptLine>(
          `SELECT seq, time, kind, userId, userName, text FROM messages
           WHERE chat = ? AND seq >= ? AND seq < ? AND ${IS_CONVERSATION} AND (seq < ? OR kind IN ('self', 'note'))
           ORDER BY seq LIMIT ${2 * LEAST_MESSAGES + BLOCK}`,
          ...[chat.id, Math.max(from, start), until, before],
        ),
      )
  }

  #startIn(chat: Chat, stretches: Stretch[], before: number): number {
    let wanted = LEAST_MESSAGES
    for (const { from, until } of stretches.toReversed()) {
      // SQLite plans a statement with a bare `LIMIT ?` anew on each run.
      const { count = 0, oldest = 0 } =
        this.#store.get<{ count: number; oldest: number }>(
          `SELECT count(*) AS count, min(seq) AS oldest FROM
           (SELECT seq FROM messages WHERE chat = ? AND seq >= ? AND seq < ? AND ${IS_CONVERSATION} ORDER BY seq DESC LIMIT +?)`,
          ...[chat.id, from, Math.min(until, before), wanted],
        ) ?? {}
      wanted -= count
      if (!wanted) return Math.floor(oldest / BLOCK) * BLOCK
    }
    return 0
  }
}
