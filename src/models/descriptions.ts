import { hash } from 'node:crypto'
import { type ContentBlock, HumanMessage } from '@langchain/core/messages'
import type { Schema } from '../store/migrate.ts'
import type { Store } from '../store/store.ts'
import { oneLine } from '../text/clip.ts'

const MOST_KEPT = 5000
const MOST_CHARACTERS = 2000
const INSTRUCTION =
  "Describe this picture for someone who can't see it, in a few sentences. Copy out any text in it, in its own language."

export const descriptionSchema: Schema = {
  part: 'descriptions',
  steps: ['CREATE TABLE picture_descriptions (digest TEXT NOT NULL UNIQUE, text TEXT NOT NULL) STRICT'],
}

/** Pictures in words, made once for each. The vision model sees no chat, so a description carries nothing between chats. */
export class Descriptions {
  readonly #store: Store
  readonly #underWay = new Map<string, Promise<string | undefined>>()

  constructor(store: Store) {
    this.#store = store
  }

  /** Gives nothing if the vision model fails. */
  async of(picture: ContentBlock, ask: (question: HumanMessage) => Promise<string>): Promise<string | undefined> {
    const digest = hash('sha256', JSON.stringify(picture))
    const known = this.#store.get<{ text: string }>('SELECT text FROM picture_descriptions WHERE digest = ?', digest)
    if (known) return known.text
    let making = this.#underWay.get(digest)
    if (!making) {
      making = ask(new HumanMessage({ content: [{ type: 'text', text: INSTRUCTION }, picture] }))
        .then((text) => this.#keep(digest, oneLine(text, MOST_CHARACTERS)))
        .catch(() => undefined)
        .finally(() => this.#underWay.delete(digest))
      this.#underWay.set(digest, making)
    }
    return making
  }

  #keep(digest: string, text: string): string | undefined {
    if (!text) return
    const row = this.#store.insert('INSERT INTO picture_descriptions VALUES (?, ?)', digest, text)
    this.#store.write('DELETE FROM picture_descriptions WHERE rowid <= ?', row - MOST_KEPT)
    return text
  }
}
