import { type Chat, isDirect } from '../../history/chats.ts'
import type { People } from '../../history/people.ts'
import type { Role } from '../../sdk/context.ts'
import type { Schema } from '../../store/migrate.ts'
import type { Store } from '../../store/store.ts'
import { matcherOf } from '../../text/globs.ts'
import { type Commission, roleOf } from '../../turn/work.ts'

/** From the least. */
export const ROLES: Role[] = ['member', 'admin', 'superuser']

export const limitSchema: Schema = {
  part: 'limits',
  steps: ['CREATE TABLE limits (name TEXT PRIMARY KEY, role TEXT NOT NULL, chats TEXT NOT NULL) STRICT'],
}

export interface Limit {
  /** A folder's or a tool's, in lower case. It may be a glob. */
  name: string
  role: Role
  /** Each a chat's `sessionId`, or a whole group's `platform:groupId`. None is every chat. */
  chats: string[]
}

const isFor = ({ chats }: Limit, { sessionId, platform, guildId }: Chat) =>
  !chats.length || chats.includes(sessionId) || (guildId !== null && chats.includes(`${platform}:${guildId}`))

/** The folders and tools that superusers have kept for a role, or for some chats. */
export class Limits {
  readonly #store: Store
  readonly #people: People
  #all: (Limit & { matches(name: string): boolean })[] = []

  constructor(store: Store, people: People) {
    this.#store = store
    this.#people = people
    this.#read()
  }

  all(): Limit[] {
    return this.#all
  }

  /** Whether every limit on a folder's or a tool's name lets this person have it in this chat. */
  allows(asker: Commission, name: string): boolean {
    return this.#all.every(
      (limit) => !limit.matches(name) || (isFor(limit, asker.chat) && this.#rankOf(asker) >= ROLES.indexOf(limit.role)),
    )
  }

  /** Like `allows`, for what a folder does in nobody's name. */
  allowsIn(chat: Chat, folder: string): boolean {
    return this.#all.every((limit) => !limit.matches(folder) || isFor(limit, chat))
  }

  set({ name, role, chats }: Limit): void {
    this.#store.write('REPLACE INTO limits VALUES (?, ?, ?)', name, role, JSON.stringify(chats))
    this.#read()
  }

  remove(name: string): void {
    this.#store.write('DELETE FROM limits WHERE name = ?', name)
    this.#read()
  }

  #rankOf(asker: Commission): number {
    const role = roleOf(this.#people, asker)
    // Everyone is the admin of their own direct chat, which mustn't be a way around a limit.
    return ROLES.indexOf(role === 'admin' && isDirect(asker.chat) ? 'member' : role)
  }

  #read(): void {
    this.#all = this.#store
      .all<Omit<Limit, 'chats'> & { chats: string }>('SELECT * FROM limits ORDER BY name')
      .map((row) => ({ ...row, chats: JSON.parse(row.chats), matches: matcherOf([row.name]) }))
  }
}
