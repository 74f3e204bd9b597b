import type { Journal } from '../agent/run.ts'
import type { Chat, Chats } from '../history/chats.ts'
import type { Schema } from '../store/migrate.ts'
import type { Store } from '../store/store.ts'
import type { Commission, Origin } from './work.ts'

export const turnSchema: Schema = {
  part: 'turns',
  steps: [
    `CREATE TABLE turns (
       id INTEGER PRIMARY KEY,
       requestId TEXT NOT NULL,
       origin TEXT NOT NULL,
       chat INTEGER NOT NULL,
       account TEXT NOT NULL,
       userId TEXT NOT NULL,
       userName TEXT NOT NULL,
       parent TEXT, -- the requestId of the turn or job that started it
       depth INTEGER NOT NULL,
       isUnasked INTEGER NOT NULL,
       askedAt INTEGER, -- the asking message's seq
       task TEXT, -- the input, where there is no such message
       createdAt INTEGER NOT NULL,
       handedOn TEXT, -- JSON from the middleware; NULL until the message is through it
       cuts INTEGER NOT NULL DEFAULT 0, -- starts that never reached an end
       outcome TEXT
     ) STRICT;
     CREATE INDEX turns_by_message ON turns (chat, askedAt);
     CREATE INDEX turns_open ON turns (id) WHERE outcome IS NULL;

     CREATE TABLE journal (
       turn INTEGER NOT NULL,
       key TEXT NOT NULL,
       entry TEXT NOT NULL,
       PRIMARY KEY (turn, key)
     ) STRICT, WITHOUT ROWID;`,
    `ALTER TABLE turns ADD COLUMN agent TEXT;
     ALTER TABLE turns ADD COLUMN hasWaited INTEGER NOT NULL DEFAULT 0;`,
  ],
}

/** All that a turn starts from. */
export interface TurnRecord extends Commission {
  id: number
  requestId: string
  origin: Origin
  parent: string | null
  askedAt: number | null
  task: string | null
  /** A subagent's name. */
  agent: string | null
  createdAt: number
  /** What middleware handed on to tools, as JSON. Null while the message is still on its way through. */
  handedOn: string | null
  cuts: number
  /** For an approval. */
  hasWaited: boolean
}

/** Whether nobody addressed the bot, so that silence is a fine answer. */
export const isOptional = ({ origin }: TurnRecord): boolean => origin === 'follow-up' || origin === 'remark'

export type NewTurn = Omit<TurnRecord, 'id' | 'cuts' | 'hasWaited'>

/** How a turn ended: with an answer, merged into another, cancelled, held back by a rule, or with a notice. */
export type Outcome = 'answered' | 'merged' | `cancelled: ${string}` | `held: ${string}` | `notice: ${string}`

/** Whether someone stopped the turn, or the bot may no longer speak there. Nothing more is to be said of it then. */
export const wasCalledOff = (outcome: Outcome): boolean =>
  outcome.startsWith('cancelled') || outcome === 'held: off' || outcome === 'held: not allowed'

const ANSWERED = 'answered'

/** Notes that a tool has given the turn's answer, so that the model may end without words. */
export const markAnswered = (journal: Journal): void => journal.write(ANSWERED, true)

export const hasAnswered = (journal: Journal): boolean => journal.read(ANSWERED) === true

export class TurnRecords {
  readonly #store: Store
  readonly #chats: Chats

  constructor(store: Store, chats: Chats) {
    this.#store = store
    this.#chats = chats
  }

  add(turn: NewTurn): TurnRecord {
    const id = this.#store.insert(
      `INSERT INTO turns (requestId, origin, chat, account, userId, userName, parent, depth, isUnasked, askedAt, task, agent, createdAt, handedOn)
       VALUES (@requestId, @origin, @chat, @account, @userId, @userName, @parent, @depth, @isUnasked, @askedAt, @task, @agent, @createdAt, @handedOn)`,
      { ...turn, chat: turn.chat.id, account: turn.chat.account, isUnasked: Number(turn.isUnasked) },
    )
    return { ...turn, id, cuts: 0, hasWaited: false }
  }

  unfinished(): TurnRecord[] {
    return this.#select('outcome IS NULL')
  }

  /** The turns that a message started. */
  askedAt(chat: Chat, seq: number): TurnRecord[] {
    return this.#select('chat = ? AND askedAt = ?', chat.id, seq)
  }

  /** Opens again the questions among the messages `seqs` that were merged into a turn. */
  reopen({ chat }: TurnRecord, seqs: number[]): TurnRecord[] {
    const merged = seqs.flatMap((seq) => this.#select("chat = ? AND askedAt = ? AND origin = 'message'", chat.id, seq))
    for (const { id } of merged) this.#store.writeOrKeep('UPDATE turns SET outcome = NULL WHERE id = ?', id)
    return merged
  }

  /** A start counts as a cut until it is taken back, so a crash needs no last word to be counted. */
  setCuts(turn: TurnRecord, cuts: number): void {
    this.#store.writeOrKeep('UPDATE turns SET cuts = ? WHERE id = ?', cuts, turn.id)
  }

  setWaited(turn: TurnRecord): void {
    turn.hasWaited = true
    this.#store.writeOrKeep('UPDATE turns SET hasWaited = 1 WHERE id = ?', turn.id)
  }

  /** Leaves a subagent's report in its parent's journal, if that turn is still open. */
  handUp({ requestId, parent }: TurnRecord, report: string): void {
    this.#store.writeOrKeep(
      'INSERT OR REPLACE INTO journal SELECT id, ?, ? FROM turns WHERE requestId = ? AND outcome IS NULL',
      [requestId, JSON.stringify(report), parent],
    )
  }

  handedUp(parent: TurnRecord, requestId: string): string | undefined {
    return this.journalOf(parent).read(requestId)
  }

  setHandedOn(turn: TurnRecord, values: object): void {
    turn.handedOn = JSON.stringify(values)
    this.#store.writeOrKeep('UPDATE turns SET handedOn = ? WHERE id = ?', turn.handedOn, turn.id)
  }

  end(turn: TurnRecord, outcome: Outcome): void {
    this.#store.writeOrKeep('UPDATE turns SET outcome = ?, task = NULL WHERE id = ?', outcome, turn.id)
    this.#store.writeOrKeep('DELETE FROM journal WHERE turn = ?', turn.id)
  }

  /** Resolves once the database takes writes, which is at once unless it is locked or its disk is full. */
  writable(): Promise<void> {
    return this.#store.writable()
  }

  journalOf(turn: TurnRecord): Journal {
    const rows = this.#store.all<{ key: string; entry: string }>(
      'SELECT key, entry FROM journal WHERE turn = ?',
      turn.id,
    )
    const entries = new Map(rows.map(({ key, entry }) => [key, JSON.parse(entry)]))
    return {
      read: (key) => entries.get(key),
      write: (key, entry) => {
        entries.set(key, entry)
        // A task that outlives its turn writes nothing.
        this.#store.writeOrKeep(
          'INSERT OR REPLACE INTO journal SELECT id, ?, ? FROM turns WHERE id = ? AND outcome IS NULL',
          key,
          JSON.stringify(entry),
          turn.id,
        )
      },
      commit: (when) => (when ? this.#store.saved() : this.#store.savedSoon()),
    }
  }

  #select(where: string, ...params: unknown[]): TurnRecord[] {
    return this.#store
      .all<Omit<TurnRecord, 'chat'> & { chat: number }>(`SELECT * FROM turns WHERE ${where} ORDER BY id`, ...params)
      .map((row) => ({
        ...row,
        chat: this.#chats.byId(row.chat),
        isUnasked: Boolean(row.isUnasked),
        hasWaited: Boolean(row.hasWaited),
      }))
  }
}
