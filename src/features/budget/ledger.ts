import { type Chat, type Chats, isDirect } from '../../history/chats.ts'
import type { ModelCaller } from '../../models/models.ts'
import type { Usage } from '../../models/usage.ts'
import type { Schema } from '../../store/migrate.ts'
import type { Store } from '../../store/store.ts'

const KEPT_DAYS = 400

/** Metered, but charged to no budget: its tokens are cheap, and one import would spend the day's. */
export const EMBEDDING = 'embedding'

export const ledgerSchema: Schema = {
  part: 'usage',
  steps: [
    `CREATE TABLE model_usage (
       day TEXT NOT NULL, -- in BOT_TIMEZONE
       chat INTEGER NOT NULL,
       userId TEXT NOT NULL, -- '' where no one asked
       model TEXT NOT NULL,
       purpose TEXT NOT NULL,
       calls INTEGER NOT NULL,
       input INTEGER NOT NULL, -- tokens, with the cached ones
       cached INTEGER NOT NULL,
       output INTEGER NOT NULL,
       cost REAL NOT NULL, -- 0 where no prices are set
       PRIMARY KEY (day, chat, userId, model, purpose)
     ) STRICT, WITHOUT ROWID`,
    `-- Whose counts are to lose their name, up to and with a day.
     CREATE TABLE usage_erasures (
       chat INTEGER NOT NULL,
       userId TEXT NOT NULL,
       day TEXT NOT NULL,
       PRIMARY KEY (chat, userId)
     ) STRICT, WITHOUT ROWID`,
  ],
}

const OR_ADD = `ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, input = input + excluded.input,
  cached = cached + excluded.cached, output = output + excluded.output, cost = cost + excluded.cost`

/** Whom a limit is for. The id of `total` is empty. */
export interface Account {
  kind: 'user' | 'group' | 'total'
  id: string
}

export interface UsageRow extends Omit<Usage, 'cost'> {
  chat: Chat
  userId: string
  model: string
  purpose: string
  calls: number
  cost: number
}

export const TOTAL: Account = { kind: 'total', id: '' }

export const keyOf = ({ kind, id }: Account): string => `${kind} ${id}`

/** A group's topics share one account. */
export const groupOf = (chat: Chat): Account => ({
  kind: 'group',
  id: isDirect(chat) ? chat.sessionId : `${chat.platform}:${chat.guildId}`,
})

export const userOf = (chat: Chat, userId: string): Account => ({ kind: 'user', id: `${chat.platform}:${userId}` })

/** All that a call is charged to, widest first. */
export const accountsOf = (chat: Chat, userId: string | undefined): Account[] =>
  userId ? [TOTAL, groupOf(chat), userOf(chat, userId)] : [TOTAL, groupOf(chat)]

/** What the models have used. Today's sums are held in memory, since every call asks for them. */
export class Ledger {
  readonly #store: Store
  readonly #chats: Chats
  readonly #today: () => string
  readonly #tokens = new Map<string, number>()
  #day = ''

  constructor(store: Store, chats: Chats, today: () => string) {
    this.#store = store
    this.#chats = chats
    this.#today = today
  }

  get day(): string {
    this.#rollOver()
    return this.#day
  }

  /** Input and output, today. */
  tokensOf(account: Account): number {
    this.#rollOver()
    return this.#tokens.get(keyOf(account)) ?? 0
  }

  add({ chat, userId = '', purpose }: ModelCaller, model: string, { input, cached, output, cost = 0 }: Usage): void {
    this.#store.writeOrKeep(`INSERT INTO model_usage VALUES (?, ?, ?, ?, ?, 1, ?, ?, ?, ?) ${OR_ADD}`, [
      this.day,
      chat.id,
      userId,
      model,
      purpose,
      input,
      cached,
      output,
      cost,
    ])
    if (purpose !== EMBEDDING) this.#count(chat, userId, input + output)
  }

  rowsToday(): UsageRow[] {
    return this.#store
      .all<Omit<UsageRow, 'chat'> & { chat: number }>('SELECT * FROM model_usage WHERE day = ?', this.day)
      .map((row) => ({ ...row, chat: this.#chats.byId(row.chat) }))
  }

  /** Moves a person's counts in a chat to nobody's. Today's follow tomorrow, or this would be a way around the budget. */
  forget(chat: Chat, userId: string): void {
    this.#store.write('REPLACE INTO usage_erasures VALUES (?, ?, ?)', chat.id, userId, this.day)
    this.#eraseBefore(this.day)
  }

  #eraseBefore(day: string): void {
    const store = this.#store
    // Naming each day lets SQLite use the key, where a range would scan every chat's rows.
    const days = `WITH RECURSIVE days(day) AS (SELECT date(@today, '-${KEPT_DAYS} days')
      UNION ALL SELECT date(day, '+1 day') FROM days WHERE day < @day) SELECT day FROM days WHERE day < @today`
    const theirs = `FROM model_usage WHERE day IN (${days}) AND chat = @chat AND userId = @userId`
    for (const erasure of store.all<object>('SELECT *, ? AS today FROM usage_erasures', day)) {
      const counts = `SELECT day, chat, '', model, purpose, calls, input, cached, output, cost ${theirs}`
      store.writeOrKeep(`INSERT INTO model_usage ${counts} ${OR_ADD}`, erasure)
      store.writeOrKeep(`DELETE ${theirs}`, erasure)
    }
    store.writeOrKeep('DELETE FROM usage_erasures WHERE day < ?', day)
  }

  /** Begins a new day, if there is one. */
  #rollOver(): void {
    const day = this.#today()
    if (day === this.#day) return
    this.#day = day
    this.#tokens.clear()
    this.#store.writeOrKeep(`DELETE FROM model_usage WHERE day < date(?, '-${KEPT_DAYS} days')`, day)
    this.#eraseBefore(day)
    for (const { chat, userId, purpose, input, output } of this.rowsToday())
      if (purpose !== EMBEDDING) this.#count(chat, userId, input + output)
  }

  #count(chat: Chat, userId: string, tokens: number): void {
    for (const key of accountsOf(chat, userId).map(keyOf)) this.#tokens.set(key, (this.#tokens.get(key) ?? 0) + tokens)
  }
}
