import type { Chat } from '../../history/chats.ts'
import type { PromptWindow } from '../../history/contexts.ts'
import type { GroupProfile } from '../../sdk/memory.ts'
import type { Store } from '../../store/store.ts'
import { isErasingIn } from './erasure.ts'

const KEPT_PER_CONTEXT = 8
const END = Number.MAX_SAFE_INTEGER

export interface Summary {
  id: number
  context: number
  since: number
  until: number
  text: string
  /** JSON. */
  groupProfile: string
  updatedAt: number
}

export const groupProfileIn = (summary: Summary | undefined): GroupProfile =>
  summary ? JSON.parse(summary.groupProfile) : { topics: [], jokes: [] }

/** Each context's rolling summary, and with it the group's profile as it stood then. */
export class Summaries {
  readonly #store: Store

  constructor(store: Store) {
    this.#store = store
  }

  /** The newest that ends by `until`: of one context, or of any. */
  latest(chat: Chat, context: number | null = null, until = END): Summary | undefined {
    return this.#store.get(
      'SELECT * FROM summaries WHERE chat = ? AND until <= ? AND context = coalesce(?, context) ORDER BY until DESC LIMIT 1',
      [chat.id, until, context],
    )
  }

  /**
   * What goes with a turn's window. A summary is made before the window leaves its messages and shown only after,
   * so the two change together and a provider's cache breaks once.
   */
  shownWith({ chat, context, stretches, start }: PromptWindow): { text: string; group: GroupProfile } {
    if (!this.latest(chat) || isErasingIn(this.#store, chat)) return { text: '', group: groupProfileIn(undefined) }
    const first = stretches[0]?.from ?? 0
    // After a burst or a rebuild none may end just there, and an overlap is better than a gap.
    const sql = 'SELECT * FROM summaries WHERE chat = ? AND until >= ? AND context = ? ORDER BY until LIMIT 1'
    const covering = () => this.#store.get<Summary>(sql, chat.id, start, context) ?? this.latest(chat, context)
    const own = start > first ? covering() : undefined
    const profiled = own ?? this.latest(chat, null, first)
    return { text: own?.text ?? '', group: groupProfileIn(profiled) }
  }

  add(chat: Chat, summary: Omit<Summary, 'id'>): void {
    const fields = { ...summary, chat: chat.id }
    this.#store.write(
      `INSERT INTO summaries (chat, context, since, until, text, groupProfile, updatedAt)
       VALUES (@chat, @context, @since, @until, @text, @groupProfile, @updatedAt)`,
      fields,
    )
    this.#store.write(
      `DELETE FROM summaries WHERE id IN (SELECT id FROM summaries WHERE chat = @chat AND context = @context
       ORDER BY until DESC LIMIT -1 OFFSET ${KEPT_PER_CONTEXT})`,
      fields,
    )
  }

  /** With those of other contexts that came later, since their group profile drew on it. */
  removeContext(chat: Chat, context: number): void {
    const sql =
      'DELETE FROM summaries WHERE chat = @chat AND id >= (SELECT min(id) FROM summaries WHERE chat = @chat AND context = @context)'
    this.#store.write(sql, { chat: chat.id, context })
  }
}
