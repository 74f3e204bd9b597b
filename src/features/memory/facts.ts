import type { Chat } from '../../history/chats.ts'
import type { Fact } from '../../sdk/memory.ts'
import type { Store } from '../../store/store.ts'

export const FACT_CHARACTERS = 500
export const MOST_FACTS = 200
const MOST_CLAIMS = 20

export const NEXT_NUMBER = '(SELECT coalesce(max(number), 0) + 1 FROM facts WHERE chat = @chat AND userId = @userId)'

export interface StoredFact extends Pick<Fact, 'id' | 'userId' | 'text' | 'source'> {
  number: number
  claimedBy: string | null
  updatedAt: number
}

type NewFact = Omit<StoredFact, 'id' | 'number'>

export const publishFact = ({ id, userId, text, claimedBy, source, updatedAt }: StoredFact): Fact => ({
  id,
  userId,
  text,
  source,
  claimedBy: claimedBy ?? undefined,
  time: new Date(updatedAt),
})

const fold = (text: string) => text.toLowerCase().replace(/[.。!！]$/, '')

/** What is known about each person in each chat, and which messages it came from. */
export class Facts {
  readonly #store: Store

  constructor(store: Store) {
    this.#store = store
  }

  /** Newest first. */
  about(chat: Chat, userId: string, limit = -1): StoredFact[] {
    const sql = 'SELECT * FROM facts WHERE chat = ? AND userId = ? ORDER BY updatedAt DESC, id DESC LIMIT +?'
    return this.#store.all(sql, chat.id, userId, limit)
  }

  get(chat: Chat, id: number): StoredFact | undefined {
    return this.#store.get('SELECT * FROM facts WHERE id = ? AND chat = ?', id, chat.id)
  }

  /**
   * Gives the fact, or its twin if that is there. Past the limit the oldest extracted fact makes room, and with
   * none of those it gives nothing. Claims have room of their own, so they can't push a person's own words out.
   */
  add(chat: Chat, fact: NewFact, sources: number[]): StoredFact | undefined {
    const isClaim = fact.claimedBy !== null
    const known = this.about(chat, fact.userId)
    const twin = known.find(({ text, claimedBy }) => fold(text) === fold(fact.text) && (isClaim || claimedBy === null))
    if (twin) return twin
    const peers = known.filter(({ claimedBy }) => (claimedBy !== null) === isClaim)
    if (peers.length >= (isClaim ? MOST_CLAIMS : MOST_FACTS)) {
      const oldest = peers.findLast(({ source }) => isClaim || source === 'extracted')
      if (!oldest) return
      this.remove(oldest)
    }
    const id = this.#store.insert(
      `INSERT INTO facts (chat, userId, number, text, claimedBy, source, updatedAt)
       VALUES (@chat, @userId, ${NEXT_NUMBER}, @text, @claimedBy, @source, @updatedAt)`,
      { ...fact, chat: chat.id },
    )
    this.#cite(chat, id, sources)
    return this.get(chat, id)
  }

  rewrite(chat: Chat, { id }: StoredFact, { text, claimedBy, source, updatedAt }: NewFact, sources: number[]): void {
    const sql = 'UPDATE facts SET text = ?, claimedBy = ?, source = ?, updatedAt = ? WHERE id = ?'
    this.#store.write(sql, text, claimedBy, source, updatedAt, id)
    this.#cite(chat, id, sources)
  }

  remove({ id }: StoredFact): void {
    this.#store.write('DELETE FROM facts WHERE id = ?', id)
  }

  /** Those about a person, and their claims about others. */
  removeAllOf(chat: Chat, userId: string): void {
    this.#store.write('DELETE FROM facts WHERE chat = ? AND ? IN (userId, claimedBy)', chat.id, userId)
  }

  /** Lets facts outlive the erasure of these messages. */
  detach(chat: Chat, from: number, until: number): void {
    this.#store.write('DELETE FROM fact_sources WHERE chat = ? AND seq >= ? AND seq < ?', chat.id, from, until)
  }

  #cite(chat: Chat, id: number, sources: number[]): void {
    for (const seq of sources)
      this.#store.write('INSERT OR IGNORE INTO fact_sources VALUES (?, ?, ?)', chat.id, seq, id)
  }
}
