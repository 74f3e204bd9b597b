import type { Chat } from '../../history/chats.ts'
import type { Locale } from '../../sdk/context.ts'
import type { Schema } from '../../store/migrate.ts'
import type { Store } from '../../store/store.ts'
import { inLocale } from '../../text/strings.ts'

export const preferenceSchema: Schema = {
  part: 'chat-preferences',
  steps: ['CREATE TABLE chat_preferences (chat INTEGER PRIMARY KEY, chosen TEXT NOT NULL) STRICT'],
}

/** What a chat's admins have chosen. What is absent follows the settings. */
export interface Chosen {
  persona?: string
  /** The name of one of the operator's personas. */
  agent?: string
  locale?: Locale
  talkativeness?: number
  foldersOff?: string[]
}

/** Each chat's own choices. They are read for every message, so all are kept in memory. */
export class Preferences {
  readonly #store: Store
  readonly #locale: Locale
  readonly #byChat: Map<number, Chosen>

  constructor(store: Store, locale: Locale) {
    this.#store = store
    this.#locale = locale
    const rows = store.all<{ chat: number; chosen: string }>('SELECT * FROM chat_preferences')
    this.#byChat = new Map(rows.map(({ chat, chosen }) => [chat, JSON.parse(chosen)]))
  }

  of(chat: Chat): Chosen {
    return this.#byChat.get(chat.id) ?? {}
  }

  change(chat: Chat, changes: Chosen): void {
    const chosen = { ...this.of(chat), ...changes }
    this.#store.write('INSERT OR REPLACE INTO chat_preferences VALUES (?, ?)', chat.id, JSON.stringify(chosen))
    this.#byChat.set(chat.id, chosen)
  }

  readonly localeOf = (chat: Chat): Locale => this.of(chat).locale ?? this.#locale

  readonly speakingIn = <Value>(chat: Chat, code: () => Value): Value => inLocale(this.of(chat).locale, code)
}
