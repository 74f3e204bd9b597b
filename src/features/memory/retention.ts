import { setImmediate } from 'node:timers/promises'
import type { Logger } from '../../sdk/koishi.ts'
import type { Store } from '../../store/store.ts'
import { messageOf } from '../../text/errors.ts'
import type { Clock } from '../../time/clock.ts'
import { pause } from '../../time/waiting.ts'
import { dayOf } from '../search/dates.ts'
import type { Remains } from './remains.ts'

const DAY_MS = 24 * 60 * 60_000
const FIRST_SWEEP_MS = 60_000
const SWEEP_EVERY_MS = 60 * 60_000
const TASK_DAYS = 30
const WRITE_ROWS = 100

const AMONG = 'IN (SELECT value FROM json_each(@seqs))'

interface Parts {
  store: Store
  remains: Remains
  clock: Clock
  logger: Logger
  signal: AbortSignal
  /** 0 keeps them for good. */
  messageDays: number
  factDays: number
}

async function deleteMessages({ store, signal }: Parts, chat: number, cutoff: number): Promise<void> {
  for (; ; await setImmediate(undefined, { signal })) {
    // A message that still waits to be sent or answered stays.
    const old = store.all<{ seq: number; isNewest: number }>(
      `SELECT seq, seq = (SELECT max(seq) FROM messages WHERE chat = @chat) AS isNewest
       FROM messages AS m INDEXED BY messages_by_time
       WHERE chat = @chat AND time < @cutoff AND NOT (isNewest AND userId = '')
         AND NOT EXISTS (SELECT 1 FROM outbox WHERE chat = @chat AND seq = m.seq)
         AND NOT EXISTS (SELECT 1 FROM turns WHERE chat = @chat AND askedAt = m.seq AND outcome IS NULL)
       LIMIT ${WRITE_ROWS}`,
      { chat, cutoff },
    )
    if (!old.length) return
    const seqs = JSON.stringify(old.map(({ seq }) => seq))
    store.write(`DELETE FROM turns WHERE chat = @chat AND askedAt ${AMONG}`, { chat, seqs })
    store.write(`DELETE FROM message_parts WHERE chat = @chat AND seq ${AMONG}`, { chat, seqs })
    // Facts have a limit of their own.
    store.write(`DELETE FROM fact_sources WHERE chat = @chat AND seq ${AMONG}`, { chat, seqs })
    for (const { seq, isNewest } of old) {
      // The newest row is only emptied, since `seq` continues from it.
      const change = isNewest
        ? "UPDATE messages SET userId = '', userName = '', kind = 'recalled', text = '', elements = NULL, quote = NULL"
        : 'DELETE FROM messages'
      store.write(`${change} WHERE chat = ? AND seq = ?`, chat, seq)
    }
  }
}

async function deleteFacts({ store, signal }: Parts, cutoff: number): Promise<void> {
  const ids = await store.scan<{ id: number }>('SELECT id FROM facts WHERE updatedAt < ?', cutoff)
  for (const [index, { id }] of ids.entries()) {
    if (index % WRITE_ROWS === 0) await setImmediate(undefined, { signal })
    store.write('DELETE FROM facts WHERE id = ? AND updatedAt < ?', id, cutoff)
  }
  signal.throwIfAborted()
  store.write('DELETE FROM profiles WHERE updatedAt < ?', cutoff)
}

/** Other turns go with their message. One that a job or trigger started has none. */
async function deleteEndedTasks({ store, signal }: Parts, chat: number, cutoff: number): Promise<void> {
  const old = `SELECT id FROM turns WHERE chat = ? AND askedAt IS NULL AND outcome IS NOT NULL AND createdAt < ?`
  do await setImmediate(undefined, { signal })
  while (store.write(`DELETE FROM turns WHERE id IN (${old} LIMIT ${WRITE_ROWS})`, chat, cutoff).changes)
}

async function sweep(parts: Parts): Promise<void> {
  const { store, remains, clock, signal, messageDays, factDays } = parts
  const chats = store.all<{ id: number }>('SELECT id FROM chats')
  const taskDays = Math.min(messageDays || TASK_DAYS, TASK_DAYS)
  for (const { id } of chats) await deleteEndedTasks(parts, id, clock.now() - taskDays * DAY_MS)
  if (messageDays) {
    const cutoff = clock.now() - messageDays * DAY_MS
    for (const { id } of chats) await deleteMessages(parts, id, cutoff)
    store.write('DELETE FROM search_days WHERE day < ?', dayOf(cutoff))
    store.write('DELETE FROM summaries WHERE updatedAt < ?', cutoff)
    store.write("DELETE FROM traces WHERE root ->> 'startedAt' < ?", cutoff)
  }
  if (factDays) await deleteFacts(parts, clock.now() - factDays * DAY_MS)
  await remains.clearPictures(signal)
}

/** Every hour until the signal aborts, deletes what is past its time, and the pictures of recalled messages. */
export async function enforceRetention(parts: Parts): Promise<void> {
  const { clock, logger, signal } = parts
  for (let waitMs = FIRST_SWEEP_MS; !signal.aborted; waitMs = SWEEP_EVERY_MS) {
    try {
      await pause(clock, waitMs, signal)
      await sweep(parts)
    } catch (error) {
      if (!signal.aborted) logger.warn("Can't delete what is past its time: %s", messageOf(error))
    }
  }
}
