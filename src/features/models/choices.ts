import type { Chat } from '../../history/chats.ts'
import type { Choice } from '../../models/roster.ts'
import type { Schema } from '../../store/migrate.ts'
import type { Store } from '../../store/store.ts'

const EVERY_CHAT = 0

export const choiceSchema: Schema = {
  part: 'model-choices',
  steps: [
    `CREATE TABLE model_choices (
       chat INTEGER PRIMARY KEY, -- 0 is every chat without a row
       profile TEXT NOT NULL,
       model TEXT
     ) STRICT`,
  ],
}

/** The models that were picked by command. */
export class ModelChoices {
  readonly #store: Store
  readonly #byChat: Map<number, Choice>

  constructor(store: Store) {
    this.#store = store
    const rows = store.all<Choice & { chat: number }>('SELECT * FROM model_choices')
    this.#byChat = new Map(rows.map(({ chat, ...choice }) => [chat, choice]))
  }

  readonly in = (chat: Chat): Choice | undefined => this.#byChat.get(chat.id) ?? this.#byChat.get(EVERY_CHAT)

  /** With no chat it is for all that have no choice of their own. With no choice it takes one back. */
  set(chat: Chat | undefined, choice: Choice | undefined): void {
    const id = chat?.id ?? EVERY_CHAT
    if (choice) {
      this.#store.write('REPLACE INTO model_choices VALUES (?, ?, ?)', id, choice.profile, choice.model)
      this.#byChat.set(id, choice)
    } else {
      this.#store.write('DELETE FROM model_choices WHERE chat = ?', id)
      this.#byChat.delete(id)
    }
  }
}
