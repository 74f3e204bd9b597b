import type { Chat } from '../../history/chats.ts'
import type { Store } from '../../store/store.ts'
import { oneLine } from '../../text/clip.ts'
import { Refusal } from '../../text/errors.ts'
import type { Speak } from '../../text/strings.ts'
import type { Clock } from '../../time/clock.ts'
import { Attribution, type Statement } from './attribution.ts'
import { FACT_CHARACTERS, type Facts, MOST_FACTS, type StoredFact } from './facts.ts'
import { isOrder } from './orders.ts'
import type { Profiles } from './profiles.ts'
import type { MemoryString } from './strings.ts'

// More than a prompt's window ever holds.
const MESSAGES_IN_SIGHT = 120

interface Parts {
  store: Store
  facts: Facts
  profiles: Profiles
  clock: Clock
  speak: Speak<MemoryString>
}

/** Remembers and forgets single facts on request. */
export class Keeper {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** Keeps what a person typed. Throws a `Refusal` that says why not. */
  remember(chat: Chat, userId: string, words: string, sources: number[], claimedBy: string | null = null): StoredFact {
    const { store, facts, clock, speak } = this.#parts
    const refusal = (key: MemoryString, most = 0) => new Refusal('memory', speak(key, { most }))
    const text = oneLine(words, FACT_CHARACTERS + 1).toWellFormed()
    if (!text) throw refusal('rememberUsage')
    if (text.length > FACT_CHARACTERS) throw refusal('tooLong', FACT_CHARACTERS)
    if (isOrder(text)) throw refusal('isOrder')
    const fact = facts.add(chat, { userId, text, claimedBy, source: 'asked', updatedAt: clock.now() }, sources)
    if (!fact) throw refusal('full', MOST_FACTS)
    store.commit()
    return fact
  }

  /** Keeps what a tool gives. Chatter can steer any turn, so words that another member supplied are only their claim. */
  rememberFromTool(chat: Chat, userId: string, words: string, askedAt: number | undefined): StoredFact {
    const said = this.#parts.store.all<Statement>(
      `SELECT seq, userId, substr(text, 1, 8000) AS text FROM messages
       WHERE chat = ? AND seq <= ? AND kind IN ('member', 'bot') ORDER BY seq DESC LIMIT ${MESSAGES_IN_SIGHT}`,
      [chat.id, askedAt ?? Number.MAX_SAFE_INTEGER],
    )
    const { lender } = new Attribution(said).supportOf(words, userId)
    const sources = [askedAt ?? [], lender?.seq ?? []].flat()
    return this.remember(chat, userId, words, sources, lender?.userId)
  }

  forget(chat: Chat, fact: StoredFact): void {
    const { store, facts, profiles } = this.#parts
    facts.remove(fact)
    // A tag may say the same in other words.
    if (fact.claimedBy === null) profiles.clearTags(chat, fact.userId)
    store.commit()
  }
}
