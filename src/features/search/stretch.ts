import type { Chat } from '../../history/chats.ts'
import type { FoundMessage } from '../../history/queries.ts'
import { select, sourceOf } from '../../history/selection.ts'
import type { Store } from '../../store/store.ts'
import type { Zone } from '../../time/zone.ts'
import type { MessageFilter } from './messages.ts'
import { HEADING_SIZE, Transcript } from './transcript.ts'

const CHARACTERS = 8000
const MOST_ROWS = 400
const HEADING_MS = 10 * 60_000
/** What the asker said this recently is their return, and not their last visit. */
const RETURN_MS = 5 * 60_000

function lastVisit(store: Store, chat: Chat, asker: { id: string; now: number }): Date | undefined {
  const last = store.get<{ time: number }>(
    `SELECT time FROM messages INDEXED BY messages_by_person
     WHERE chat = ? AND userId = ? AND time < ? ORDER BY time DESC LIMIT 1`,
    [chat.id, asker.id, asker.now - RETURN_MS],
  )
  return last && new Date(last.time)
}

/**
 * A stretch of time, in order. With `since` it is read from its start, and otherwise up to its end. With no filter
 * at all it is what the asker missed. Where it doesn't fit, a line says how to get the rest.
 */
export async function readStretch(
  { store, zone }: { store: Store; zone: Zone },
  chat: Chat,
  filter: MessageFilter,
  asker: { id: string; now: number },
): Promise<string> {
  const since = filter.since ?? (filter.until || filter.userId ? undefined : lastVisit(store, chat, asker))
  const order = filter.since ? 'ASC' : 'DESC'
  const { sql, params } = sourceOf(select(chat, { ...filter, since }, 'time'))
  const rows = await store.scan<FoundMessage>(
    `SELECT time, kind, userId, userName, substr(text, 1, 1000) AS text ${sql} AND seq IS NOT ?
     ORDER BY time ${order}, seq ${order} LIMIT ${MOST_ROWS + 1}`,
    [...params, filter.except ?? null],
  )
  if (!rows.length) return 'Nothing was said then.'

  const transcript = new Transcript(zone)
  const slotOf = (row?: FoundMessage) => row && Math.floor(row.time / HEADING_MS)
  let size = 0
  const shown = rows.slice(0, MOST_ROWS).filter((row, index) => {
    if (size > CHARACTERS) return false
    size += transcript.line(row).length + 1
    if (slotOf(row) !== slotOf(rows[index - 1])) size += HEADING_SIZE
    return size <= CHARACTERS
  })
  const next = rows[shown.length]
  if (order === 'DESC') shown.reverse()
  const lines = shown.flatMap((row, index) =>
    slotOf(row) === slotOf(shown[index - 1])
      ? transcript.line(row)
      : [transcript.heading(row.time), transcript.line(row)],
  )
  const iso = (time: number) => new Date(time).toISOString()
  const start = since ? `; the stretch began ${zone.minute(since.getTime())}` : ''
  if (next && order === 'ASC') lines.push(`[there is more: since=${iso(next.time)}]`)
  if (next && order === 'DESC') lines.unshift(`[there is more before: until=${iso(next.time + 1)}${start}]`)
  return [`[${zone.name}]`, ...lines].join('\n')
}
