import type { Chat, Chats } from '../../history/chats.ts'
import type { Schema } from '../../store/migrate.ts'
import type { Store } from '../../store/store.ts'
import type { Clock } from '../../time/clock.ts'
import { Watchers } from '../../time/watchers.ts'
import { type Audit, type Ending, signatureOf } from './audit.ts'

export const approvalSchema: Schema = {
  part: 'approvals',
  steps: [
    `CREATE TABLE approvals (
       id INTEGER PRIMARY KEY AUTOINCREMENT, -- superusers answer by id, so none is used twice
       requestId TEXT NOT NULL, -- the turn's
       call INTEGER NOT NULL, -- its number in the turn
       chat INTEGER NOT NULL,
       userId TEXT NOT NULL,
       userName TEXT NOT NULL,
       tool TEXT NOT NULL,
       args TEXT NOT NULL,
       fingerprint TEXT NOT NULL,
       expiresAt INTEGER NOT NULL,
       isShown INTEGER NOT NULL,
       ending TEXT
     ) STRICT`,
  ],
}

/** A sensitive call that was put to the superusers. */
export interface Approval {
  id: number
  requestId: string
  call: number
  chat: Chat
  userId: string
  userName: string
  tool: string
  /** JSON, as it was shown. */
  args: string
  /** Of the code that would run. */
  fingerprint: string
  /** Once it is approved, the time by which it must have begun. */
  expiresAt: number
  /** False while the request is still with the output checks. */
  isShown: boolean
  /** Null while it waits. */
  ending: Ending | null
}

interface Parts {
  store: Store
  chats: Chats
  audit: Audit
  clock: Clock
  lifetimeMs: number
}

/** The approvals of all open turns. */
export class Approvals {
  readonly #parts: Parts
  /** Each with the function that cancels its timer. */
  readonly #open = new Map<Approval, () => void>()
  readonly #watchers = new Watchers()

  constructor(parts: Parts) {
    this.#parts = parts
    // Their turns will ask again.
    parts.store.writeOrKeep('DELETE FROM approvals WHERE NOT isShown')
    for (const row of parts.store.all<Omit<Approval, 'chat'> & { chat: number }>(
      'SELECT * FROM approvals WHERE isShown',
    ))
      this.#keep({ ...row, chat: parts.chats.byId(row.chat), isShown: true })
  }

  /** Oldest first. */
  waiting(): Approval[] {
    return [...this.#open.keys()].filter(({ ending, isShown }) => isShown && !ending)
  }

  /** With those that are about to be shown. */
  undecidedIn(chat: Chat): Approval[] {
    return [...this.#open.keys()].filter((one) => one.chat === chat && !one.ending)
  }

  /** Gives false if no call of that id waits. `by` is for the audit log. */
  decide(id: number, ending: 'approved' | 'denied', by: string): boolean {
    const approval = this.waiting().find((one) => one.id === id)
    if (!approval) return false
    const isLate = this.#parts.clock.now() >= approval.expiresAt
    this.end(approval, isLate ? 'expired' : ending, isLate ? null : by)
    return !isLate
  }

  /** Those that a turn has yet to act on. */
  of(requestId: string): Approval[] {
    return [...this.#open.keys()].filter((one) => one.requestId === requestId)
  }

  add(fields: Omit<Approval, 'id' | 'expiresAt' | 'isShown' | 'ending'>): Approval {
    const { store, clock, lifetimeMs } = this.#parts
    const expiresAt = clock.now() + lifetimeMs
    const id = store.insert(
      'INSERT INTO approvals VALUES (NULL, @requestId, @call, @chat, @userId, @userName, @tool, @args, @fingerprint, @expiresAt, 0, NULL)',
      { ...fields, chat: fields.chat.id, expiresAt },
    )
    const approval = { ...fields, id, expiresAt, isShown: false, ending: null }
    this.#keep(approval)
    return approval
  }

  /** From now on it can be answered. Call it as its request is queued, so that both are stored together. */
  markShown(approval: Approval): void {
    this.#parts.store.writeOrKeep('UPDATE approvals SET isShown = 1 WHERE id = ?', approval.id)
    approval.isShown = true
  }

  /** For one that is used up, or that nobody was shown. */
  discard(approval: Approval): void {
    this.#open.get(approval)?.()
    this.#open.delete(approval)
    this.#parts.store.writeOrKeep('DELETE FROM approvals WHERE id = ?', approval.id)
    this.#watchers.wake()
  }

  end(approval: Approval, ending: Ending, decidedBy: string | null = null): void {
    const { store, audit, clock, lifetimeMs } = this.#parts
    const { id, chat, tool, args } = approval
    const expiresAt = clock.now() + lifetimeMs
    store.writeOrKeep('UPDATE approvals SET ending = ?, expiresAt = ? WHERE id = ?', ending, expiresAt, id)
    audit.add({ chat, action: ending, subject: `${tool} ${args}`, askedBy: signatureOf(chat, approval), decidedBy })
    Object.assign(approval, { ending, expiresAt })
    this.#open.get(approval)?.()
    this.#watchers.wake()
  }

  ended(approval: Approval): Promise<void> {
    return this.#watchers.until(() => approval.ending !== null || !this.#open.has(approval))
  }

  /** Their turn has ended. */
  forget(requestId: string): void {
    for (const approval of this.of(requestId)) {
      if (approval.isShown && !approval.ending) this.end(approval, 'withdrawn')
      this.discard(approval)
    }
  }

  close(): void {
    for (const cancelTimer of this.#open.values()) cancelTimer()
  }

  #keep(approval: Approval): void {
    const { clock } = this.#parts
    const expire = () => approval.ending || this.end(approval, 'expired')
    this.#open.set(approval, clock.after(approval.expiresAt - clock.now(), expire))
  }
}
