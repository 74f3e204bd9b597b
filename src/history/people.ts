import type { Role } from '../sdk/context.ts'
import type { Store } from '../store/store.ts'
import type { Chat } from './chats.ts'
import { Claims } from './claims.ts'

export interface Person {
  id: string
  name: string
  isAdmin: boolean
  isBot: boolean
  /** The platform's address for it, which may hold a token: never show it. */
  avatar: string | null
}

const COLUMNS = 'id, name, isAdmin, isBot, avatar'

const fromRow = (row: Person): Person => ({ ...row, isAdmin: Boolean(row.isAdmin), isBot: Boolean(row.isBot) })

/** Who has been seen in each chat, as they were when last seen. */
export class People {
  readonly claims: Claims
  readonly #store: Store
  readonly #superusers: Set<string>

  constructor(store: Store, superusers: string[]) {
    this.claims = new Claims(store)
    this.#store = store
    this.#superusers = new Set(superusers)
  }

  see(chat: Chat, { id, name, isAdmin, isBot, avatar }: Person): void {
    // The WHERE spares a page write for each message.
    this.#store.write(
      `INSERT INTO members (chat, ${COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET (name, isAdmin, avatar) = (excluded.name, excluded.isAdmin, excluded.avatar)
       WHERE (name, isAdmin, avatar) IS NOT (excluded.name, excluded.isAdmin, excluded.avatar)`,
      chat.id,
      id,
      name,
      Number(isAdmin),
      Number(isBot),
      avatar,
    )
  }

  setAdmin(chat: Chat, id: string, isAdmin: boolean): void {
    this.#store.write('UPDATE members SET isAdmin = ? WHERE id = ? AND chat = ?', Number(isAdmin), id, chat.id)
  }

  get(chat: Chat, id: string): Person | undefined {
    const row = this.#store.get<Person>(`SELECT ${COLUMNS} FROM members WHERE id = ? AND chat = ?`, id, chat.id)
    return row && fromRow(row)
  }

  list(chat: Chat): Person[] {
    return this.#store.all<Person>(`SELECT ${COLUMNS} FROM members WHERE chat = ?`, chat.id).map(fromRow)
  }

  isSuperuser(platform: string, id: string): boolean {
    const name = `${platform}:${id}`
    return this.#superusers.has(name) || this.claims.has(name)
  }

  /** Each as `platform:userId`: those in the settings, and those who sent a code. */
  superusers(): string[] {
    return [...new Set([...this.#superusers, ...this.claims.all().map(({ name }) => name)])]
  }

  roleOf(chat: Chat, id: string): Role {
    if (this.isSuperuser(chat.platform, id)) return 'superuser'
    return this.get(chat, id)?.isAdmin ? 'admin' : 'member'
  }

  wasSeenInGroup(platform: string, id: string): boolean {
    return Boolean(
      this.#store.get(
        `SELECT 1 FROM members JOIN chats ON chats.id = chat
         WHERE members.id = ? AND platform = ? AND guildId IS NOT NULL`,
        id,
        platform,
      ),
    )
  }
}
