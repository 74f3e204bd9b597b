import { setImmediate, setTimeout } from 'node:timers/promises'
import type { PictureFiles } from '../../chat/picture-files.ts'
import type { Chat } from '../../history/chats.ts'
import type { Store } from '../../store/store.ts'
import { baseOf, rangeOf } from '../search/keys.ts'
import type { StoredSpan } from '../tracing/local.ts'

const SCAN_ROWS = 20_000
const TRACES_AT_ONCE = 50
const LOG_TRIES = 40
const POLL_MS = 50

/** Its steps, times and counts stay. */
const withoutWords = ({ facts, error, children, ...span }: StoredSpan): StoredSpan => ({
  ...span,
  facts: Object.fromEntries(
    Object.entries(facts).filter(([key, value]) => typeof value !== 'string' || key.includes('.')),
  ),
  error: error && '…',
  children: children?.map(withoutWords),
})

/** Clears what erased messages leave behind outside the history. */
export class Remains {
  readonly #store: Store
  readonly #files: PictureFiles

  constructor(store: Store, files: PictureFiles) {
    this.#store = store
    this.#files = files
  }

  /** Deletes the traces of erased messages. The chat's others lose their words, since a search may have shown anyone's. */
  async clearTraces(chat: Chat, signal: AbortSignal): Promise<void> {
    const store = this.#store
    for (let after = 0; ; await setImmediate(undefined, { signal })) {
      const traces = store.all<{ id: number; root: string; kind: string | null }>(
        `SELECT t.id, root, kind FROM traces AS t LEFT JOIN messages AS m ON m.chat = t.chat AND m.seq = t.askedAt
         WHERE t.id > ? AND t.chat = ? ORDER BY t.id LIMIT ${TRACES_AT_ONCE}`,
        [after, chat.id],
      )
      if (!traces.length) return
      for (const { id, root, kind } of traces) {
        if (kind === 'recalled') store.write('DELETE FROM traces WHERE id = ?', id)
        else store.write('UPDATE traces SET root = ? WHERE id = ?', JSON.stringify(withoutWords(JSON.parse(root))), id)
        after = id
      }
    }
  }

  /** Waits for the search index, which follows in the background, to take in the chat's changes so far. */
  async awaitIndex(chat: Chat, signal: AbortSignal): Promise<void> {
    const store = this.#store
    const last = store.get<{ seq: number }>('SELECT max(seq) AS seq FROM messages WHERE chat = ?', chat.id)?.seq ?? 0
    const ranges = [[rangeOf(chat.id, 'messages')[0], baseOf(chat.id, 'messages') + last], rangeOf(chat.id, 'facts')]
    while (ranges.some((range) => store.get('SELECT 1 FROM search_queue WHERE key BETWEEN ? AND ?', ...range)))
      await setTimeout(POLL_MS, undefined, { signal })
  }

  /** Deletes the pictures that no message holds any more. */
  async clearPictures(signal: AbortSignal): Promise<void> {
    const store = this.#store
    const loose = store.all<{ name: string }>('SELECT name FROM loose_pictures').map(({ name }) => name)
    if (!loose.length) return
    const unused = new Set(loose)
    const lastId = () => store.get<{ id: number }>('SELECT max(id) AS id FROM messages')?.id ?? 0
    for (let from = 0; from <= lastId(); from += SCAN_ROWS) {
      const held = await store.scan<{ name: string }>(
        `SELECT DISTINCT atom AS name FROM messages AS m, json_tree(m.elements)
         WHERE m.id >= ? AND m.id < ? AND instr(m.elements, '"stored"') AND key = 'stored'`,
        [from, from + SCAN_ROWS],
      )
      signal.throwIfAborted()
      for (const { name } of held) unused.delete(name)
    }
    for (const name of loose) {
      if (unused.has(name) && /^\w+$/.test(name)) this.#files.remove(name)
      await setImmediate()
      signal.throwIfAborted()
      store.write('DELETE FROM loose_pictures WHERE name = ?', name)
    }
  }

  /** Empties SQLite's log, which holds old copies of pages. Throws if a reader, such as a backup, is in the way. */
  async clearLog(signal: AbortSignal): Promise<void> {
    const store = this.#store
    for (let tries = 0; tries < LOG_TRIES; tries++) {
      store.commit()
      // SQLite would wait for readers, and every chat with it.
      const patience = store.get<{ timeout: number }>('PRAGMA busy_timeout')?.timeout
      store.get('PRAGMA busy_timeout = 0')
      try {
        if (!store.get<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')?.busy) return
      } finally {
        store.get(`PRAGMA busy_timeout = ${patience}`)
      }
      await setTimeout(POLL_MS, undefined, { signal })
    }
    throw new Error("a long read keeps the database's log from being emptied")
  }
}
