import { setImmediate } from 'node:timers/promises'
import type { Chat } from '../../history/chats.ts'
import type { Contexts, Stretch } from '../../history/contexts.ts'
import { IS_CONVERSATION } from '../../history/messages.ts'
import type { Store } from '../../store/store.ts'
import { oneLine } from '../../text/clip.ts'

const MOST_SESSIONS = 200
const ERASED_AT_ONCE = 200

export interface SessionInfo {
  number: number
  /** The one given to `/new`, or else the first words said in it. */
  title: string
  isCurrent: boolean
  isArchived: boolean
  lastActive: Date | undefined
}

/** Why a change was refused. */
export class SessionFault extends Error {
  readonly kind: 'unknown' | 'current' | 'tooMany'

  constructor(kind: SessionFault['kind'], message: string) {
    super(message)
    this.kind = kind
  }
}

interface Parts {
  store: Store
  contexts: Contexts
  /** Drops what memory made of a context. */
  forget(chat: Chat, number: number): void
}

type Row = { number: number; title: string | null; state: 'open' | 'archived' | 'deleted' }

/** A chat's contexts, as people and programs manage them. */
export class Sessions {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  list(chat: Chat): SessionInfo[] {
    const { store, contexts } = this.#parts
    const current = contexts.numberAt(chat)
    const edge = (order: string, stretches: Stretch[]) =>
      stretches
        .map(({ from, until }) =>
          store.get<{ time: number; text: string }>(
            `SELECT time, text FROM messages WHERE chat = ? AND seq >= ? AND seq < ? AND ${IS_CONVERSATION} ORDER BY seq ${order} LIMIT 1`,
            [chat.id, from, until],
          ),
        )
        .find(Boolean)
    return this.#live(chat).map(({ number, title, state }) => {
      const stretches = contexts.stretchesOf(chat, number)
      const last = edge('DESC', stretches.toReversed())
      return {
        number,
        title: title ?? oneLine(edge('ASC', stretches)?.text ?? '', 30),
        isCurrent: number === current,
        isArchived: state === 'archived',
        lastActive: last && new Date(last.time),
      }
    })
  }

  /** Starts a fresh context, and gives its number. */
  start(chat: Chat, title?: string): number {
    if (this.#live(chat).length >= MOST_SESSIONS)
      throw new SessionFault('tooMany', `a chat may have ${MOST_SESSIONS} sessions`)
    const number = (this.#rows(chat).at(-1)?.number ?? 1) + 1
    this.#save(chat, { number, title: title ? oneLine(title, 60) : null, state: 'open' })
    this.#parts.contexts.switchTo(chat, number)
    return number
  }

  /** Goes back to one, and takes it out of the archive. */
  switchTo(chat: Chat, number: number): void {
    this.#save(chat, { ...this.#find(chat, number), state: 'open' })
    this.#parts.contexts.switchTo(chat, number)
  }

  archive(chat: Chat, number: number): void {
    this.#save(chat, { ...this.#other(chat, number), state: 'archived' })
  }

  /** Erases its messages for good. */
  async delete(chat: Chat, number: number): Promise<void> {
    const { store, contexts, forget } = this.#parts
    const row = this.#other(chat, number)
    // Before its messages go, or the facts that came from them would go too.
    forget(chat, number)
    // Erased before it is marked, so that one cut short is still listed and can be deleted again.
    for (const { from, until } of contexts.stretchesOf(chat, number)) {
      for (let start = from; start < until; start += ERASED_AT_ONCE) {
        store.write(
          "UPDATE messages SET kind = 'recalled', text = '', elements = NULL, quote = NULL WHERE chat = ? AND seq >= ? AND seq < ?",
          [chat.id, start, Math.min(start + ERASED_AT_ONCE, until)],
        )
        await setImmediate()
      }
    }
    this.#save(chat, { ...row, title: null, state: 'deleted' })
  }

  #rows(chat: Chat): Row[] {
    const rows = this.#parts.store.all<Row>(
      'SELECT number, title, state FROM contexts WHERE chat = ? ORDER BY number',
      chat.id,
    )
    return rows[0]?.number === 1 ? rows : [{ number: 1, title: null, state: 'open' }, ...rows]
  }

  #live(chat: Chat): Row[] {
    return this.#rows(chat).filter(({ state }) => state !== 'deleted')
  }

  #find(chat: Chat, number: number): Row {
    const row = this.#live(chat).find((row) => row.number === number)
    if (!row) throw new SessionFault('unknown', `there is no session ${number}`)
    return row
  }

  #other(chat: Chat, number: number): Row {
    if (number === this.#parts.contexts.numberAt(chat))
      throw new SessionFault('current', `session ${number} is the current one`)
    return this.#find(chat, number)
  }

  #save(chat: Chat, { number, title, state }: Row): void {
    this.#parts.store.write('INSERT OR REPLACE INTO contexts VALUES (?, ?, ?, ?)', chat.id, number, title, state)
  }
}
