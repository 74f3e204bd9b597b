import type { Store } from '../store/store.ts'

/** Where a message was said, and which of our accounts heard it. */
export interface Place {
  platform: string
  /** Null in a direct chat. */
  guildId: string | null
  channelId: string
  account: string
}

export interface Chat extends Place {
  readonly id: number
  readonly sessionId: string
  /** False after `/ai off`. */
  enabled: boolean
}

export const isDirect = (place: Place): boolean => place.guildId === null

export function sessionIdOf({ platform, guildId, channelId, account }: Place): string {
  if (guildId === null) return `${platform}:${account}:direct:${channelId}`
  // A topic's id is only unique within its group.
  return guildId === channelId ? `${platform}:${guildId}` : `${platform}:${guildId}:${channelId}`
}

/** Every chat that the bot has recorded. Each has one object, so chats compare by identity. */
export class Chats {
  readonly #store: Store
  readonly #byId = new Map<number, Chat>()
  readonly #bySessionId = new Map<string, Chat>()

  constructor(store: Store) {
    this.#store = store
    for (const row of store.all<Chat>('SELECT * FROM chats')) this.#keep({ ...row, enabled: Boolean(row.enabled) })
  }

  byId(id: number): Chat {
    const chat = this.#byId.get(id)
    if (!chat) throw new Error(`the database has no chat ${id}`)
    return chat
  }

  find(sessionId: string): Chat | undefined {
    return this.#bySessionId.get(sessionId)
  }

  all(): Iterable<Chat> {
    return this.#byId.values()
  }

  has(place: Place): boolean {
    return this.#bySessionId.has(sessionIdOf(place))
  }

  open(place: Place): Chat {
    const sessionId = sessionIdOf(place)
    const known = this.find(sessionId)
    if (known) return known
    const id = this.#store.insert(
      `INSERT INTO chats (sessionId, platform, guildId, channelId, account)
       VALUES (@sessionId, @platform, @guildId, @channelId, @account)`,
      { ...place, sessionId },
    )
    return this.#keep({ ...place, id, sessionId, enabled: true })
  }

  update(chat: Chat, changes: Partial<Pick<Chat, 'enabled' | 'account'>>): void {
    const { enabled, account } = { ...chat, ...changes }
    this.#store.write('UPDATE chats SET enabled = ?, account = ? WHERE id = ?', Number(enabled), account, chat.id)
    Object.assign(chat, changes)
  }

  #keep(chat: Chat): Chat {
    this.#byId.set(chat.id, chat)
    this.#bySessionId.set(chat.sessionId, chat)
    return chat
  }
}
