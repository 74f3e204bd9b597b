import type { Chat } from '../../history/chats.ts'
import type { Profile } from '../../models/profiles.ts'
import type { Meter, ModelCaller } from '../../models/requests.ts'
import type { Usage } from '../../models/usage.ts'
import type { Logger } from '../../sdk/koishi.ts'
import type { Schema } from '../../store/migrate.ts'
import type { Store } from '../../store/store.ts'
import { Refusal } from '../../text/errors.ts'
import type { Speak } from '../../text/strings.ts'
import { type Account, accountsOf, keyOf, type Ledger } from './ledger.ts'
import { type BudgetWord, figure } from './strings.ts'

const NEAR = 0.8

export const budgetSchema: Schema = {
  part: 'budgets',
  steps: [
    `CREATE TABLE budget_limits (account TEXT PRIMARY KEY, tokens INTEGER NOT NULL) STRICT, WITHOUT ROWID;
     CREATE TABLE budget_notices (day TEXT NOT NULL, topic TEXT NOT NULL, PRIMARY KEY (day, topic)) STRICT, WITHOUT ROWID;`,
  ],
}

interface Parts {
  store: Store
  ledger: Ledger
  /** From the settings. 0 is no limit. */
  defaults: Record<Account['kind'], number>
  tellSuperusers(text: string): unknown
  logger: Logger
  speak: Speak<BudgetWord>
}

/** The daily limits on tokens. */
export class Budgets implements Meter {
  readonly #parts: Parts
  readonly #limits: Map<string, number>

  constructor(parts: Parts) {
    this.#parts = parts
    const rows = parts.store.all<{ account: string; tokens: number }>('SELECT * FROM budget_limits')
    this.#limits = new Map(rows.map(({ account, tokens }) => [account, tokens]))
  }

  /** 0 is no limit. */
  limitOf(account: Account): number {
    return this.#limits.get(keyOf(account)) ?? this.#parts.defaults[account.kind]
  }

  /** With no `tokens`, the setting holds again. */
  setLimit(account: Account, tokens: number | undefined): void {
    const key = keyOf(account)
    if (tokens === undefined) {
      this.#parts.store.write('DELETE FROM budget_limits WHERE account = ?', key)
      this.#limits.delete(key)
    } else {
      this.#parts.store.write('REPLACE INTO budget_limits VALUES (?, ?)', key, tokens)
      this.#limits.set(key, tokens)
    }
  }

  /** Whether the rest should be saved for those who ask. */
  isNearLimit(chat: Chat, userId?: string): boolean {
    return accountsOf(chat, userId).some((account) => this.#shareOf(account) >= NEAR)
  }

  check({ chat, userId, purpose }: ModelCaller): void {
    const spent = accountsOf(chat, userId).find((account) => this.#shareOf(account) >= 1)
    if (!spent) return
    // Only a turn passes a notice on, so a tool's call mustn't use it up.
    const isNews = purpose === 'turn' && this.#isFirst(spent, `notice ${chat.id}`)
    const notice = isNews ? this.#parts.speak(`${spent.kind}Spent`) : undefined
    throw new Refusal('budget', `today's ${spent.kind} budget for tokens is spent`, notice)
  }

  record(caller: ModelCaller, { name }: Profile, usage: Usage): void {
    this.#parts.ledger.add(caller, name, usage)
    for (const account of accountsOf(caller.chat, caller.userId)) {
      const share = this.#shareOf(account)
      if (share >= NEAR && this.#isFirst(account, share >= 1 ? 'spent' : 'near')) this.#warn(account)
    }
  }

  #shareOf(account: Account): number {
    const limit = this.limitOf(account)
    return limit && this.#parts.ledger.tokensOf(account) / limit
  }

  /** Once a day, across restarts, and again under a new limit. */
  #isFirst(account: Account, what: string): boolean {
    const { store, ledger } = this.#parts
    if (!store.takesWrites()) return false
    const topic = `${what} ${keyOf(account)} ${this.limitOf(account)}`
    if (!store.write('INSERT OR IGNORE INTO budget_notices VALUES (?, ?)', ledger.day, topic).changes) return false
    store.write('DELETE FROM budget_notices WHERE day < ?', ledger.day)
    return true
  }

  #warn(account: Account): void {
    const { ledger, speak, logger, tellSuperusers } = this.#parts
    const text = speak('warning', {
      who: speak(account.kind, { id: account.id }),
      used: figure(ledger.tokensOf(account)),
      limit: figure(this.limitOf(account)),
      target: keyOf(account).trim(),
    })
    logger.warn('%s', text)
    tellSuperusers(text)
  }
}
