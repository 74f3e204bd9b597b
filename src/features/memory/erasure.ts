import { setImmediate } from 'node:timers/promises'
import { type Chat, type Chats, isDirect } from '../../history/chats.ts'
import type { Logger } from '../../sdk/koishi.ts'
import type { Store } from '../../store/store.ts'
import { messageOf } from '../../text/errors.ts'
import type { Clock } from '../../time/clock.ts'
import { Lanes } from '../../time/lanes.ts'
import { pause, unlessAborted, within } from '../../time/waiting.ts'
import type { Tracer } from '../../trace/span.ts'
import type { Activity } from '../../turn/activity.ts'
import type { Facts } from './facts.ts'
import type { Profiles } from './profiles.ts'
import type { Remains } from './remains.ts'

const SCAN_ROWS = 5000
const WRITE_ROWS = 100
const TURNS_WAIT_MS = 2000
const REPLY_WAIT_MS = 15_000
const RETRY_MS = 60_000
// How far a command's reply, or a tool's note on what it sent, may lie behind it.
const NOTICE_REACH = 50
const NOTE_REACH = 5

const NEAR = 'near.chat = m.chat AND near.seq < m.seq AND near.userId = @userId AND near.seq >= m.seq -'
const THEIRS = `SELECT seq FROM messages AS m INDEXED BY messages_in_order
  WHERE chat = @chat AND seq > @low AND seq <= @high AND (kind != 'recalled' OR userName != '') AND (
    seq <= @lastSeq AND (@isDirect OR userId = @userId)
    OR kind IN ('self', 'notice') AND EXISTS (SELECT 1 FROM answers AS a WHERE a.chat = m.chat AND a.seq = m.seq AND a.userId = @userId)
    OR kind = 'note' AND EXISTS (SELECT 1 FROM answers AS near WHERE ${NEAR} ${NOTE_REACH})
    OR kind = 'notice' AND EXISTS (
      SELECT 1 FROM messages AS near INDEXED BY messages_in_order WHERE ${NEAR} ${NOTICE_REACH} AND near.kind IN ('command', 'recalled')))
  ORDER BY seq DESC`
const QUOTING = `SELECT seq FROM messages INDEXED BY messages_in_order
  WHERE chat = @chat AND seq > @low AND seq <= @high AND quote ->> 'userId' = @userId`

const AMONG = 'IN (SELECT value FROM json_each(@seqs)) AND chat = @chat'
const ERASE_THEIRS = [
  // This cache doesn't know whose picture each entry describes.
  `DELETE FROM picture_descriptions WHERE EXISTS (SELECT 1 FROM messages WHERE seq ${AMONG} AND instr(elements, '"type":"im'))`,
  `UPDATE messages SET kind = 'recalled', userName = '', text = '', elements = NULL, quote = NULL WHERE seq ${AMONG}`,
  `UPDATE turns SET userName = '', handedOn = '{}' WHERE askedAt ${AMONG}`,
]
const ERASE_PERSON = [
  'DELETE FROM job_deeds WHERE job IN (SELECT id FROM jobs WHERE chat = @chat AND userId = @userId)',
  'DELETE FROM jobs WHERE chat = @chat AND userId = @userId',
  'DELETE FROM goals WHERE chat = @chat AND userId = @userId',
  'DELETE FROM members WHERE chat = @chat AND id = @userId',
]
const ERASE_QUOTES = `UPDATE messages SET quote = json_object('id', quote ->> 'id', 'text', '')
  WHERE seq ${AMONG} AND quote IS NOT NULL`

interface Parts {
  store: Store
  chats: Chats
  facts: Facts
  profiles: Profiles
  remains: Remains
  activity: Activity
  tracer: Tracer
  clock: Clock
  logger: Logger
  /** Aborts when the host stops. */
  signal: AbortSignal
  forgetUsage(chat: Chat, userId: string): void
  onErased(chat: Chat): void
}

/** Whether an erasure is under way in a chat: anyone's, or that person's. */
export const isErasingIn = (store: Store, chat: Chat, userId: string | null = null): boolean =>
  Boolean(store.get('SELECT 1 FROM erasures WHERE chat = ? AND userId = coalesce(?, userId)', chat.id, userId))

/** `/forget all`. It is noted first and then done in chunks, so it holds nobody up and outlasts a restart. */
export class Erasure {
  readonly #parts: Parts
  readonly #lanes = new Lanes()

  constructor(parts: Parts) {
    const { store, chats, tracer } = parts
    this.#parts = parts
    tracer.on('start', ({ kind, facts, subject }) => {
      if (kind !== 'send' || typeof facts.seq !== 'number') return
      store.write('INSERT OR IGNORE INTO answers VALUES (?, ?, ?)', subject.chat.id, facts.seq, subject.userId)
    })
    for (const { chat, userId, lastSeq } of store.all<{ chat: number; userId: string; lastSeq: number }>(
      'SELECT * FROM erasures',
    ))
      void this.#finish(chats.byId(chat), userId, lastSeq)
  }

  /** Erases a person from a chat, up to message `lastSeq`. Gives false if that is still going on after a while. */
  erase(chat: Chat, userId: string, lastSeq: number): Promise<boolean> {
    const { store, facts, profiles, activity, clock, forgetUsage } = this.#parts
    store.write('REPLACE INTO erasures VALUES (?, ?, ?)', chat.id, userId, lastSeq)
    for (const work of activity.in(chat)) if (work.about.userId === userId) work.stop('stopped')
    for (const change of ERASE_PERSON) store.write(change, { chat: chat.id, userId })
    forgetUsage(chat, userId)
    facts.removeAllOf(chat, userId)
    profiles.remove(chat, userId)
    // Nobody can tell any more who wrote what retention has deleted.
    const sql =
      'DELETE FROM summaries WHERE chat = @chat AND since < (SELECT min(seq) FROM messages WHERE chat = @chat)'
    store.write(sql, { chat: chat.id })
    return within(clock, REPLY_WAIT_MS, this.#finish(chat, userId, lastSeq)).catch(() => false)
  }

  async #finish(chat: Chat, userId: string, lastSeq: number): Promise<boolean> {
    const { store, remains, signal, onErased } = this.#parts
    try {
      await this.#lanes.run(chat.sessionId, async () => {
        await setImmediate(undefined, { signal })
        store.commit()
        await this.#eraseMessages(chat, userId, lastSeq)
        await remains.clearPictures(signal)
        await remains.awaitIndex(chat, signal)
        await this.#eraseTurns(chat, userId)
        store.write('DELETE FROM erasures WHERE chat = ? AND userId = ? AND lastSeq = ?', chat.id, userId, lastSeq)
        store.commit()
      })
      onErased(chat)
      return true
    } catch (error) {
      this.#retry(chat, error, () => this.#finish(chat, userId, lastSeq))
      return false
    }
  }

  /** Newest first, so that prompts are clean at once. The table's triggers take along what was made from them. */
  async #eraseMessages(chat: Chat, userId: string, lastSeq: number): Promise<void> {
    const { store, signal } = this.#parts
    const sql =
      'SELECT (SELECT min(seq) FROM messages WHERE chat = @chat) AS first, (SELECT max(seq) FROM messages WHERE chat = @chat) AS last'
    const { first = 0, last = 0 } = store.get<{ first: number; last: number }>(sql, { chat: chat.id }) ?? {}
    const update = async (select: string, range: object, ...updates: string[]) => {
      const rows = await store.scan<{ seq: number }>(select, { ...range, chat: chat.id, userId })
      for (let index = 0; index < rows.length; index += WRITE_ROWS) {
        await setImmediate(undefined, { signal })
        const seqs = JSON.stringify(rows.slice(index, index + WRITE_ROWS).map(({ seq }) => seq))
        for (const change of updates) store.write(change, { chat: chat.id, seqs })
      }
      signal.throwIfAborted()
    }
    for (let high = last; high >= first; high -= SCAN_ROWS) {
      const range = { low: high - SCAN_ROWS, high, lastSeq, isDirect: Number(isDirect(chat)) }
      await update(THEIRS, range, ...ERASE_THEIRS)
      await update(QUOTING, range, ERASE_QUOTES)
    }
  }

  async #eraseTurns(chat: Chat, userId: string): Promise<void> {
    const { store, remains, activity, clock, signal } = this.#parts
    const clear = async () => {
      await remains.clearTraces(chat, signal)
      await remains.clearLog(signal)
    }
    // Another's turn may have read the messages. Its journal goes, and its trace comes, when it ends.
    const running = activity.all().filter(({ about }) => about.chat === chat)
    const ended = unlessAborted(
      signal,
      activity.idle((work) => running.includes(work)),
    )
    const haveEnded = await within(clock, TURNS_WAIT_MS, ended).then(
      () => true,
      () => false,
    )
    signal.throwIfAborted()
    store.write(
      "UPDATE turns SET userName = '' WHERE chat = ? AND askedAt IS NULL AND userId = ? AND outcome IS NOT NULL",
      chat.id,
      userId,
    )
    await clear()
    const clearLater = (): unknown => ended.then(clear).catch((error) => this.#retry(chat, error, clearLater))
    if (!haveEnded) clearLater()
  }

  #retry(chat: Chat, error: unknown, again: () => unknown): void {
    const { clock, logger, signal } = this.#parts
    if (signal.aborted) return
    logger.warn('Erasing a member from %s goes on in a minute: %s', chat.sessionId, messageOf(error))
    pause(clock, RETRY_MS, signal).then(again, () => {})
  }
}
