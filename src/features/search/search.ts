import type { Chat } from '../../history/chats.ts'
import type { FoundMessage } from '../../history/queries.ts'
import type { Store } from '../../store/store.ts'
import type { Clock } from '../../time/clock.ts'
import type { Zone } from '../../time/zone.ts'
import { rankFacts } from './facts.ts'
import type { Indexer } from './indexer.ts'
import { baseOf, type Key, rangeOf } from './keys.ts'
import type { Meaning } from './meaning.ts'
import { type MessageFilter, rankMessages, scopeOf, testOf } from './messages.ts'
import { bestFirst, type Scope } from './postings.ts'
import { type Named, type Question, readQuestion } from './question.ts'

/** The usual constant of reciprocal rank fusion. */
const FUSION_OFFSET = 60

export interface Hit extends FoundMessage {
  seq: number
  /** False for a message that only lies beside a match. */
  isMatch: number
}

export interface Found {
  hits: Hit[]
  /** The words that were looked for. */
  terms: string[]
  /** False while older messages still wait to be indexed. */
  isComplete: boolean
}

interface Parts {
  store: Store
  indexer: Indexer
  meaning: Meaning | undefined
  clock: Clock
  zone: Zone
}

function fuse(...rankings: Key[][]): Key[] {
  const scores = new Map<Key, number>()
  for (const ranking of rankings) {
    for (const [rank, key] of ranking.entries()) scores.set(key, (scores.get(key) ?? 0) + 1 / (FUSION_OFFSET + rank))
  }
  return bestFirst(scores)
}

/** Finds one chat's messages and facts by their words and, where there is an embedding model, by their meaning. */
export class Search {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** Best first. With `matchesOnly`, it leaves out the messages that only lie beside a match. */
  async messages(chat: Chat, query: string, filter: MessageFilter, limit: number, matchesOnly = false): Promise<Found> {
    const { store, indexer, meaning } = this.#parts
    const isComplete = await indexer.catchUp(rangeOf(chat.id, 'messages'))
    const question = await this.#read(chat, query)
    const scope = scopeOf(store, chat, filter)
    const terms = [...question.terms.keys()]
    if (!scope || !terms.length) return { hits: [], terms, isComplete }

    const [{ ranked, matching }, near = []] = await Promise.all([
      rankMessages(store, chat, scope, question, filter, limit),
      meaning?.nearest(query, scope),
    ])
    for (const key of near) matching.add(key)
    const base = baseOf(chat.id, 'messages')
    const chosen = fuse(ranked, near)
      .filter((key) => !matchesOnly || matching.has(key))
      .slice(0, limit + 1)
    // The filter once more, since a message may have been recalled meanwhile.
    const [sql, ...params] = testOf(chat, filter)
    const hits = await store.scan<Hit>(
      `SELECT seq, platformId, time, kind, userId, userName, text, value ->> 1 AS isMatch
       FROM json_each(?) AS chosen CROSS JOIN messages INDEXED BY messages_in_order
       WHERE seq = value ->> 0 AND ${sql} ORDER BY chosen.key LIMIT ?`,
      [JSON.stringify(chosen.map((key) => [key - base, matching.has(key)])), ...params, limit],
    )
    return { hits, terms, isComplete }
  }

  /** The ids of the facts that fit best, best first. */
  findFacts = async (chat: Chat, query: string, { userId, limit }: { userId?: string; limit: number }) => {
    const { store, indexer, meaning } = this.#parts
    const scope: Scope = { range: rangeOf(chat.id, 'facts'), userId }
    await indexer.catchUp(scope.range)
    const total = store.get<{ count: number }>('SELECT count(*) AS count FROM facts WHERE chat = ?', chat.id)?.count
    if (!total) return []
    const question = await this.#read(chat, query)
    if (!question.terms.size) return []
    const [ranked, near = []] = await Promise.all([
      rankFacts(store, scope, question, total),
      meaning?.nearest(query, scope),
    ])
    return fuse(ranked, near)
      .slice(0, limit)
      .map((key) => key - baseOf(chat.id, 'facts'))
  }

  #read(chat: Chat, query: string): Promise<Question> {
    const { store, zone, clock } = this.#parts
    const people = store.all<Named>('SELECT id, name FROM members WHERE chat = ?', chat.id)
    return readQuestion(query, people, zone.day(clock.now()))
  }
}
