import QuickLRU from 'quick-lru'
import { mentionsIn } from '../../chat/address.ts'
import { loadElements } from '../../chat/elements.ts'
import type { Arrival } from '../../chat/inbound.ts'
import type { Chat } from '../../history/chats.ts'
import type { Messages, StoredMessage } from '../../history/messages.ts'
import type { Store } from '../../store/store.ts'
import { Refusal } from '../../text/errors.ts'
import { wordsPattern } from '../../text/words.ts'
import type { Clock } from '../../time/clock.ts'
import { pause, withAnyOf } from '../../time/waiting.ts'
import type { Tracer } from '../../trace/span.ts'
import type { Activity } from '../../turn/activity.ts'
import type { TurnRecord } from '../../turn/records.ts'
import type { Work } from '../../turn/work.ts'

const MOST_IN_A_ROW = 3
const JUST_BEFORE_MS = 2 * 60_000
const WAIT_FOR_WORDS_MS = 5000
const AFTER_BARE_MENTION_MS = 60_000
const RECENT_SPEAKERS = 20

/** The people whom a message mentions or quotes. */
export function addresseesOf({ elements, quote, userId }: StoredMessage): string[] {
  const quoted: string[] = quote ? [JSON.parse(quote).userId ?? ''] : []
  return [...(elements ? mentionsIn(loadElements(elements)) : []), ...quoted].filter((id) => id !== userId)
}

interface Parts {
  store: Store
  messages: Messages
  activity: Activity
  tracer: Tracer
  clock: Clock
  /** Matches the bot's name at the start of a text. */
  name: RegExp
  windowMs: number
}

const keyOf = ({ chat, userId }: { chat: Chat; userId: string }) => `${chat.id}:${userId}`

/** Knows who is still talking to the bot without addressing it. */
export class FollowUps {
  readonly #parts: Parts
  readonly #talks = new QuickLRU<string, { until: number; left: number }>({ maxSize: 10_000 })
  readonly #awaitingWords = new Map<string, () => void>()

  constructor(parts: Parts) {
    this.#parts = parts
    const { tracer, clock, windowMs } = parts
    tracer.on('start', ({ kind, subject }) => kind === 'turn' && this.#awaitingWords.get(keyOf(subject))?.())
    tracer.on('end', ({ kind, subject, facts }) => {
      const talk = kind === 'turn' && facts['chimein.outcome'] === 'answered' && this.#talks.get(keyOf(subject))
      if (talk) talk.until = Math.max(talk.until, clock.now() + windowMs)
    })
  }

  /** Whether a message that doesn't address the bot goes on with something that did. */
  continues({ chat, message }: Arrival): boolean {
    const { userId } = message
    const addressees = addresseesOf(message)
    // Once someone else speaks to them, their next words are likely the answer to that.
    for (const id of addressees) this.#talks.delete(keyOf({ chat, userId: id }))
    const isUnderWay = this.#parts.activity
      .in(chat)
      .some(
        ({ about, isBusy }) =>
          isBusy && about.userId === userId && (about.origin === 'message' || about.origin === 'follow-up'),
      )
    if (!isUnderWay && !this.#isOpen({ chat, userId })) return false
    if (!addressees.length && !this.#startsWithSomeonesName(chat, message)) return true
    this.#talks.delete(keyOf({ chat, userId }))
    return false
  }

  /** At the start of a turn. Gives hints for the model. */
  async begin(turn: TurnRecord, work: Work): Promise<string[]> {
    const { name, clock } = this.#parts
    if (turn.origin === 'follow-up') {
      const talk = this.#talks.get(keyOf(turn))
      if (!talk || !this.#isOpen(turn))
        throw new Refusal('not addressed', 'its author was no longer talking to the bot')
      talk.left--
      return [
        "They didn't address you this time. If the message isn't meant for you or needs no reply, write only [silent].",
      ]
    }
    const talk = { until: 0, left: MOST_IN_A_ROW }
    this.#talks.set(keyOf(turn), talk)
    if (work.about.label.replace(name, '').trim() || this.#parts.messages.at(turn.chat, turn.askedAt ?? 0)?.quote)
      return []

    if (this.#spokeJustBefore(turn)) return ['They only called your name: answer what they said just before.']
    Object.assign(talk, { until: clock.now() + AFTER_BARE_MENTION_MS, left: this.#parts.windowMs ? MOST_IN_A_ROW : 1 })
    await this.#waitForWords(turn, work)
    return []
  }

  /** A bare mention has nothing to answer yet, and its question is usually on its way. */
  async #waitForWords(turn: TurnRecord, { signal }: Work): Promise<void> {
    const { activity, clock } = this.#parts
    if (
      activity
        .in(turn.chat)
        .some(({ about }) => about.userId === turn.userId && (about.askedAt ?? 0) > (turn.askedAt ?? 0))
    )
      return
    const words = new AbortController()
    this.#awaitingWords.set(keyOf(turn), () => words.abort())
    await withAnyOf([signal, words.signal], (either) => pause(clock, WAIT_FOR_WORDS_MS, either)).catch(() => {})
    this.#awaitingWords.delete(keyOf(turn))
  }

  #isOpen(who: { chat: Chat; userId: string }): boolean {
    const talk = this.#talks.get(keyOf(who))
    return talk !== undefined && talk.left > 0 && this.#parts.clock.now() < talk.until
  }

  /** Whether their last message is recent, and got no turn. */
  #spokeJustBefore({ chat, userId, askedAt }: TurnRecord): boolean {
    const { store, clock } = this.#parts
    const last = store.get<{ seq: number }>(
      "SELECT seq FROM messages WHERE chat = ? AND userId = ? AND time > ? AND kind = 'member' AND +seq < ? ORDER BY time DESC, seq DESC",
      [chat.id, userId, clock.now() - JUST_BEFORE_MS, askedAt],
    )
    const sql = "SELECT 1 FROM turns WHERE chat = ? AND askedAt = ? AND outcome IN ('answered', 'merged')"
    return last !== undefined && !store.get(sql, chat.id, last.seq)
  }

  #startsWithSomeonesName(chat: Chat, { seq, userId, text }: StoredMessage): boolean {
    const speakers = this.#parts.store.all<{ userName: string }>(
      "SELECT DISTINCT userName FROM messages WHERE chat = ? AND seq >= ? AND kind = 'member' AND +userId != ?",
      [chat.id, seq - RECENT_SPEAKERS, userId],
    )
    const names = speakers.map(({ userName }) => userName).filter((name) => name.length > 1)
    return names.length > 0 && text.replace(/^@/, '').search(wordsPattern(names)) === 0
  }
}
