import { HumanMessage } from '@langchain/core/messages'
import { distance } from 'fastest-levenshtein'
import type { Arrival } from '../../chat/inbound.ts'
import type { Chat } from '../../history/chats.ts'
import { IS_CONVERSATION, type StoredMessage } from '../../history/messages.ts'
import type { Store } from '../../store/store.ts'
import { oneLine } from '../../text/clip.ts'
import { Refusal } from '../../text/errors.ts'
import type { Clock } from '../../time/clock.ts'
import type { QuietHours } from '../../time/quiet-hours.ts'
import type { TurnRecord } from '../../turn/records.ts'
import type { Work } from '../../turn/work.ts'
import { addresseesOf } from './follow-ups.ts'

const COOL_DOWN_MS = 5 * 60_000
const RECENT = 20
const MOST_SHARE = 0.2
const DIALOGUE = 4
const JUDGED = 10
const MOVED_ON_MESSAGES = 5
const MOVED_ON_MS = 60_000
const MOST_LIKENESS = 0.6

interface Parts {
  store: Store
  clock: Clock
  quiet: QuietHours
  botName: string
  probabilityIn(chat: Chat): number
  /** False while there is no real model, or little budget left. */
  canAfford(chat: Chat): boolean
  askCheaply(work: Work, question: HumanMessage): Promise<string>
}

/** Decides when the bot joins in unaddressed: by chance and free checks first, and only then by the cheap model. */
export class Remarks {
  readonly #parts: Parts
  readonly #consideredAt = new Map<Chat, number>()

  constructor(parts: Parts) {
    this.#parts = parts
  }

  isWorthConsidering({ chat, message }: Arrival): boolean {
    const { clock, quiet, probabilityIn, canAfford } = this.#parts
    if (!chat.enabled || Math.random() >= probabilityIn(chat)) return false
    const now = clock.now()
    if (now - (this.#consideredAt.get(chat) ?? 0) < COOL_DOWN_MS || quiet.holdAt(now) || !canAfford(chat)) return false
    const hasWords = message.text.replace(/\[[^\]]*\]|[^\p{L}]/gu, '').length >= 4
    if (!hasWords || addresseesOf(message).length) return false

    const recent = this.#recent(chat, RECENT)
    const own = recent.filter(({ kind }) => kind === 'self')
    if (own.some(({ time }) => now - time < COOL_DOWN_MS) || own.length > MOST_SHARE * recent.length) return false
    const last = recent.slice(-DIALOGUE)
    if (last.length === DIALOGUE && new Set(last.map(({ userId }) => userId)).size === 2) return false
    this.#consideredAt.set(chat, now)
    return true
  }

  /** Throws a `Refusal` if the cheap model sees nothing to add. Gives hints for the main one. */
  async judge({ chat }: TurnRecord, work: Work): Promise<string[]> {
    const { botName, askCheaply } = this.#parts
    const lines = this.#recent(chat, JUDGED).map(
      ({ userName, text }) => `${oneLine(userName, 20)}: ${oneLine(text, 200)}`,
    )
    const question =
      `${botName} is a member of this group chat, and nobody has addressed it. Would a short remark from it be welcome now: ` +
      `an answer to an open question, or a good line? Not in private or sensitive talk. Reply YES or NO.\n\n${lines.join('\n')}`
    const verdict = await askCheaply(work, new HumanMessage(question))
    if (/^\P{L}*($|no\b|否|不)/iu.test(verdict)) throw new Refusal('silent', 'the cheap model saw nothing to add')
    return ['Nobody addressed you. Join in with one short remark that adds something, or write only [silent].']
  }

  /** Throws a `Refusal` for a remark that comes too late, or that the bot has made before. */
  vet({ chat, askedAt, createdAt }: TurnRecord, text: string): void {
    const { store, clock } = this.#parts
    const since = this.#recent(chat, RECENT).filter(({ seq }) => seq > (askedAt ?? 0))
    if (
      since.length >= MOVED_ON_MESSAGES ||
      since.some(({ kind }) => kind === 'self') ||
      clock.now() - createdAt > MOVED_ON_MS
    ) {
      throw new Refusal('moved on', 'the talk has moved on')
    }
    const said = store.all<{ text: string }>(
      "SELECT text FROM messages WHERE chat = ? AND userId = ? AND kind = 'self' ORDER BY time DESC LIMIT ?",
      [chat.id, chat.account, RECENT],
    )
    const plain = (words: string) => oneLine(words.toLowerCase().replace(/\p{P}/gu, ''), 300)
    const likeness = (a: string, b: string) => 1 - distance(a, b) / Math.max(a.length, b.length, 1)
    if (said.some((earlier) => likeness(plain(earlier.text), plain(text)) > MOST_LIKENESS))
      throw new Refusal('repeat', 'it was said before')
  }

  /** Oldest first. */
  #recent(chat: Chat, count: number): StoredMessage[] {
    const sql = `SELECT * FROM messages WHERE chat = ? AND ${IS_CONVERSATION} AND kind != 'note' ORDER BY seq DESC LIMIT ?`
    return this.#parts.store.all<StoredMessage>(sql, chat.id, count).reverse()
  }
}
