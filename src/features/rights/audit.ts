import type { Chat, Chats } from '../../history/chats.ts'
import type { Schema } from '../../store/migrate.ts'
import type { Store } from '../../store/store.ts'
import type { Clock } from '../../time/clock.ts'

const MOST_KEPT = 50_000

export const auditSchema: Schema = {
  part: 'audit',
  steps: [
    `CREATE TABLE audit (
       id INTEGER PRIMARY KEY,
       time INTEGER NOT NULL,
       chat INTEGER NOT NULL,
       action TEXT NOT NULL,
       subject TEXT NOT NULL,
       askedBy TEXT,
       decidedBy TEXT
     ) STRICT;
     CREATE INDEX audit_by_chat ON audit (chat, id);`,
  ],
}

/** How a request ended. It is `withdrawn` with its turn, and `void` if its folder changed before it ran. */
export type Ending = 'approved' | 'denied' | 'expired' | 'withdrawn' | 'void'

export interface Decision {
  time: number
  chat: Chat
  action: Ending | 'level' | 'limit'
  /** The tool and its arguments, or what was set. */
  subject: string
  askedBy: string | null
  /** Null where nobody decided. */
  decidedBy: string | null
}

/** Names someone for the log. A name alone can be copied. */
export const signatureOf = (chat: Chat, { userId, userName }: { userId: string; userName: string }): string =>
  `${userName} (${chat.platform}:${userId})`

/** Every decision on a call, and every change of rights. */
export class Audit {
  readonly #store: Store
  readonly #chats: Chats
  readonly #clock: Clock

  constructor({ store, chats, clock }: { store: Store; chats: Chats; clock: Clock }) {
    this.#store = store
    this.#chats = chats
    this.#clock = clock
  }

  add({ chat, action, subject, askedBy, decidedBy }: Omit<Decision, 'time'>): void {
    const row = [this.#clock.now(), chat.id, action, subject, askedBy, decidedBy]
    this.#store.writeOrKeep('INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?)', ...row)
    this.#store.writeOrKeep('DELETE FROM audit WHERE id <= (SELECT max(id) FROM audit) - ?', MOST_KEPT)
  }

  /** Newest first, in one chat or in all. */
  latest(count: number, chat?: Chat): Decision[] {
    return this.#store
      .all<Omit<Decision, 'chat'> & { chat: number }>(
        `SELECT * FROM audit ${chat ? 'WHERE chat = ?' : ''} ORDER BY id DESC LIMIT ?`,
        ...(chat ? [chat.id, count] : [count]),
      )
      .map((row) => ({ ...row, chat: this.#chats.byId(row.chat) }))
  }
}
