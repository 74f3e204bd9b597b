import { setMaxListeners } from 'node:events'
import type { Chat, Chats } from '../history/chats.ts'
import type { Messages } from '../history/messages.ts'
import type { Content } from '../sdk/context.ts'
import type { Logger } from '../sdk/koishi.ts'
import type { Schema } from '../store/migrate.ts'
import type { Store } from '../store/store.ts'
import { messageOf } from '../text/errors.ts'
import type { Clock } from '../time/clock.ts'
import type { Accounts } from './accounts.ts'
import type { Courier } from './courier.ts'
import { loadElements } from './elements.ts'
import type { Mutes } from './mutes.ts'
import { prepareMessage } from './outgoing.ts'
import type { Recorder } from './recorder.ts'

export const outboxSchema: Schema = {
  part: 'outbox',
  steps: [
    `CREATE TABLE outbox (
       chat INTEGER NOT NULL,
       seq INTEGER NOT NULL, -- the message's place in the history
       part INTEGER NOT NULL, -- each is one request, and is deleted once it has arrived
       elements TEXT NOT NULL,
       PRIMARY KEY (chat, seq, part)
     ) STRICT`,
  ],
}

const MOST_WAITING = 500

export interface SendOptions {
  /** `self` is the bot's own speech, in Markdown. A `notice` is plain text, and is kept out of prompts. */
  kind?: 'self' | 'notice'
  /** The platform's id of a message to quote. */
  quote?: string | null
}

interface Parts {
  store: Store
  chats: Chats
  messages: Messages
  recorder: Recorder
  accounts: Accounts
  mutes: Mutes
  courier: Courier
  clock: Clock
  logger: Logger
  redact(text: string): string
}

type Part = { seq: number; part: number; elements: string }

type Waiter = { resolve(ids: string[]): void; reject(error: Error): void }

const keyOf = (chat: Chat, seq: number) => `${chat.id}:${seq}`

/** The one way out. A message waits on disk until its platform has taken it, and each chat's go in order. */
export class Outbox {
  readonly #parts: Parts
  readonly #draining = new Map<Chat, Promise<void>>()
  readonly #waiters = new Map<string, Waiter[]>()
  /** Why a part of the message that each chat is on was refused. */
  readonly #refusals = new Map<Chat, Error>()
  /** Each cancels the wait for a mute to end. */
  readonly #muted = new Map<Chat, () => void>()
  readonly #closing = new AbortController()

  constructor(parts: Parts) {
    this.#parts = parts
    setMaxListeners(0, this.#closing.signal)
    parts.accounts.on('online', () => this.resume())
    parts.mutes.on('change', () => this.resume())
  }

  /** Records and queues a message, and gives its place in the history. Throws on one that can never be sent. */
  enqueue(chat: Chat, content: Content, { kind = 'self', quote }: SendOptions = {}): number {
    const { store, recorder, mutes } = this.#parts
    const { elements, parts } = prepareMessage(chat, content, { isMarkdown: kind === 'self', quote }, this.#parts)
    const { seq } = recorder.recordOwn(chat, kind, elements)
    // Or all the commands typed during a mute would be answered at its end, and a flood of them for hours.
    if (kind === 'notice' && (mutes.until(chat) || this.isFull(chat))) return seq
    for (const [part, json] of parts.entries())
      store.write('INSERT INTO outbox VALUES (?, ?, ?, ?)', chat.id, seq, part, json)
    this.#wake(chat)
    return seq
  }

  /** Whether tools and jobs must hold back. Replies are bounded by the limits on turns. */
  isFull(chat: Chat): boolean {
    return Boolean(
      this.#parts.store.get('SELECT 1 FROM outbox WHERE chat = ? LIMIT 1 OFFSET ?', chat.id, MOST_WAITING - 1),
    )
  }

  /** Resolves with a queued message's ids once it is out, and rejects if the platform refused it. */
  async delivery(chat: Chat, seq: number): Promise<string[]> {
    if (this.#isWaiting(chat, seq)) {
      const key = keyOf(chat, seq)
      return new Promise((resolve, reject) =>
        this.#waiters.set(key, [...(this.#waiters.get(key) ?? []), { resolve, reject }]),
      )
    }
    return this.#parts.messages.platformIdsOf(chat, seq)
  }

  /** Whether the platform took no part of a message. */
  wasRefused(chat: Chat, seq: number): boolean {
    const { kind, platformId } = this.#parts.messages.at(chat, seq) ?? {}
    return kind === 'recalled' && !platformId && !this.#isWaiting(chat, seq)
  }

  /** Sends what is waiting, in every chat whose account is online. */
  resume(): void {
    const { store, chats } = this.#parts
    if (this.#closing.signal.aborted) return
    for (const { chat } of store.all<{ chat: number }>('SELECT DISTINCT chat FROM outbox')) this.#wake(chats.byId(chat))
  }

  /** Whether the chat's account is connected, and not muted there. */
  isOnline(chat: Chat): boolean {
    return this.#parts.accounts.online(chat) !== undefined && !this.#parts.mutes.until(chat)
  }

  /** Whether messages wait for this chat's platform to come back. */
  isStalled(chat: Chat): boolean {
    return !this.isOnline(chat) && Boolean(this.#parts.store.get('SELECT 1 FROM outbox WHERE chat = ?', chat.id))
  }

  get isIdle(): boolean {
    return this.#draining.size === 0
  }

  /** Resolves when all is out that can go out now. */
  async idle(): Promise<void> {
    while (!this.isIdle) await Promise.all(this.#draining.values())
  }

  /** What hasn't gone out stays on disk for the next start. */
  close(): void {
    this.#closing.abort()
    for (const cancel of this.#muted.values()) cancel()
  }

  #isWaiting(chat: Chat, seq: number): boolean {
    return Boolean(this.#parts.store.get('SELECT 1 FROM outbox WHERE chat = ? AND seq = ?', chat.id, seq))
  }

  #wake(chat: Chat): void {
    if (this.#draining.has(chat)) return
    // Not at once, so that whatever the caller writes next is committed together with the message.
    const drained = Promise.resolve().then(() => this.#drain(chat))
    this.#draining.set(chat, drained)
  }

  async #drain(chat: Chat): Promise<void> {
    const { store, courier, logger } = this.#parts
    const { signal } = this.#closing
    try {
      while (!signal.aborted && this.isOnline(chat)) {
        const next = store.get<Part>('SELECT * FROM outbox WHERE chat = ? ORDER BY seq, part LIMIT 1', chat.id)
        if (!next) return
        await store.savedSoon()
        const outcome = await courier.deliver(chat, loadElements(next.elements), `${next.seq}.${next.part}`, signal)
        if (!outcome || signal.aborted) continue
        await store.writable()
        this.#settle(chat, next, outcome)
        // At once: until this is on disk, a crash would send the part again.
        await store.saved()
      }
      if (!signal.aborted) this.#awaitMuteEnd(chat)
    } catch (error) {
      if (!signal.aborted) logger.error("Can't send to %s: %s", chat.sessionId, messageOf(error))
    } finally {
      this.#draining.delete(chat)
    }
  }

  #awaitMuteEnd(chat: Chat): void {
    const { mutes, clock } = this.#parts
    const until = mutes.until(chat)
    this.#muted.get(chat)?.()
    if (until)
      this.#muted.set(
        chat,
        clock.after(until - clock.now(), () => this.#wake(chat)),
      )
  }

  /** A refused part doesn't hold back the rest of its message. */
  #settle(chat: Chat, { seq, part }: Part, outcome: string[] | Error): void {
    const { store, messages, logger } = this.#parts
    store.write('DELETE FROM outbox WHERE chat = ? AND seq = ? AND part = ?', chat.id, seq, part)
    if (outcome instanceof Error) {
      this.#refusals.set(chat, outcome)
      logger.warn('In %s, %s', chat.sessionId, outcome.message)
    } else for (const id of outcome) messages.markDelivered(chat, seq, id)
    if (!this.#isWaiting(chat, seq)) this.#finish(chat, seq)
  }

  #finish(chat: Chat, seq: number): void {
    const { messages } = this.#parts
    const key = keyOf(chat, seq)
    const refusal = this.#refusals.get(chat)
    const ids = messages.platformIdsOf(chat, seq)
    if (refusal && !ids.length) messages.recall(chat, seq)
    for (const { resolve, reject } of this.#waiters.get(key) ?? []) refusal ? reject(refusal) : resolve(ids)
    this.#refusals.delete(chat)
    this.#waiters.delete(key)
  }
}
