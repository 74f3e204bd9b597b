import type { Chat } from '../../history/chats.ts'
import type { Stretch } from '../../history/contexts.ts'
import type { PersonProfile, Rapport } from '../../sdk/memory.ts'
import type { Store } from '../../store/store.ts'

export const RAPPORTS = ['new', 'friendly', 'close', 'teasing', 'tense'] as const satisfies Rapport[]

type Impression = Omit<PersonProfile, 'preferences'>

/** The bot's impression of each person in each chat, and how they like to be answered there. */
export class Profiles {
  readonly #store: Store

  constructor(store: Store) {
    this.#store = store
  }

  impressionOf(chat: Chat, userId: string): Impression {
    const sql = 'SELECT tags, rapport FROM profiles WHERE chat = ? AND userId = ?'
    const row = this.#store.get<{ tags: string; rapport: Rapport }>(sql, chat.id, userId)
    return { tags: row ? JSON.parse(row.tags) : [], rapport: row?.rapport ?? 'new' }
  }

  setImpression(chat: Chat, userId: string, { tags, rapport }: Impression, read: Stretch, now: number): void {
    this.#store.write(
      `INSERT INTO profiles VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
       SET (tags, rapport, until, updatedAt) = (excluded.tags, excluded.rapport, excluded.until, excluded.updatedAt)`,
      [chat.id, userId, JSON.stringify(tags), rapport, read.from, read.until, now],
    )
  }

  clearTags(chat: Chat, userId: string): void {
    this.#store.write("UPDATE profiles SET tags = '[]' WHERE chat = ? AND userId = ?", chat.id, userId)
  }

  preferencesOf(chat: Chat, userId: string): { kind: string; value: string }[] {
    return this.#store.all('SELECT kind, value FROM preferences WHERE chat = ? AND userId = ?', chat.id, userId)
  }

  prefer(chat: Chat, userId: string, kind: string, value: string | undefined): void {
    const key = [chat.id, userId, kind]
    if (value) this.#store.write('REPLACE INTO preferences VALUES (?, ?, ?, ?)', ...key, value)
    else this.#store.write('DELETE FROM preferences WHERE chat = ? AND userId = ? AND kind = ?', ...key)
  }

  remove(chat: Chat, userId: string): void {
    for (const table of ['profiles', 'preferences'])
      this.#store.write(`DELETE FROM ${table} WHERE chat = ? AND userId = ?`, chat.id, userId)
  }
}
