import type { Settings } from '../../config/schema.ts'
import type { Chat } from '../../history/chats.ts'
import type { Risk } from '../../sdk/tool.ts'
import type { Schema } from '../../store/migrate.ts'
import type { Store } from '../../store/store.ts'

export type Level = Settings['PERMISSION_LEVEL']

/** From the strictest. */
export const LEVELS: Level[] = ['readonly', 'review', 'full']

export const RIGHTS: Record<Level, Record<Risk, 'runs' | 'waits' | 'refused'>> = {
  readonly: { read: 'runs', write: 'refused', sensitive: 'refused' },
  review: { read: 'runs', write: 'runs', sensitive: 'waits' },
  full: { read: 'runs', write: 'runs', sensitive: 'runs' },
}

export const levelSchema: Schema = {
  part: 'levels',
  steps: ['CREATE TABLE levels (chat INTEGER PRIMARY KEY, granted TEXT, chosen TEXT) STRICT'],
}

interface Own {
  /** By a superuser, in place of the setting. */
  granted: Level | null
  /** By an admin. It counts only where it is stricter. */
  chosen: Level | null
}

export const isLooser = (level: Level, than: Level): boolean => LEVELS.indexOf(level) > LEVELS.indexOf(than)

/** Each chat's permission level. */
export class Levels {
  readonly #store: Store
  readonly #setting: Level
  readonly #byChat: Map<number, Own>

  constructor(store: Store, setting: Level) {
    this.#store = store
    this.#setting = setting
    this.#byChat = new Map(store.all<Own & { chat: number }>('SELECT * FROM levels').map((row) => [row.chat, row]))
  }

  in(chat: Chat): Level {
    const most = this.mostIn(chat)
    const chosen = this.#byChat.get(chat.id)?.chosen
    return chosen && isLooser(most, chosen) ? chosen : most
  }

  /** The loosest that the chat's admins may have. */
  mostIn(chat: Chat): Level {
    return this.#byChat.get(chat.id)?.granted ?? this.#setting
  }

  set(chat: Chat, level: Level | null, by: 'admin' | 'superuser'): void {
    const granted = by === 'superuser' ? level : (this.#byChat.get(chat.id)?.granted ?? null)
    const chosen = by === 'admin' ? level : null
    this.#store.write('REPLACE INTO levels VALUES (?, ?, ?)', chat.id, granted, chosen)
    this.#byChat.set(chat.id, { granted, chosen })
  }
}
