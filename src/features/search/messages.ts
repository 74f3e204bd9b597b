import type { Chat } from '../../history/chats.ts'
import { IS_CONVERSATION } from '../../history/messages.ts'
import { select, type Test } from '../../history/selection.ts'
import type { HistoryFilter } from '../../sdk/history.ts'
import type { Store } from '../../store/store.ts'
import { lookUp, type NamedDay, shortlist } from './candidates.ts'
import { dayOf } from './dates.ts'
import { baseOf, type Key } from './keys.ts'
import { bestFirst, type Scope } from './postings.ts'
import type { Question } from './question.ts'
import { createScorer, type Line, REACH } from './scoring.ts'

const LEAST_CANDIDATES = 100

export interface MessageFilter extends HistoryFilter {
  /** The `seq` of a message that is neither found nor lends its words to others. */
  except?: number
}

/** A filter as one condition on a row of `messages`. Throws on a date that is not valid. */
export function testOf(chat: Chat, filter: MessageFilter): Test {
  const { prefix, range, tests } = select(chat, filter, 'time')
  const all: Test[] = [...prefix, ['time BETWEEN ? AND ?', ...range], ['seq IS NOT ?', filter.except ?? null], ...tests]
  return [all.map(([sql]) => sql).join(' AND '), ...all.flatMap(([, ...params]) => params)]
}

/** Nothing, if the chat has no messages in the filter's time. */
export function scopeOf(store: Store, chat: Chat, filter: MessageFilter): Scope | undefined {
  const { userId, since, until, from, text } = filter
  const [firstDay, lastDay] = select(chat, filter, 'time').range.map(dayOf)
  const days = store.get<Record<'first' | 'last' | 'before' | 'after', Key | null>>(
    `SELECT min(first) FILTER (WHERE day BETWEEN @firstDay AND @lastDay) AS first,
       max(last) FILTER (WHERE day BETWEEN @firstDay AND @lastDay) AS last,
       max(last) FILTER (WHERE day <= @firstDay) AS before, min(first) FILTER (WHERE day >= @lastDay) AS after
     FROM search_days WHERE chat = @chat`,
    { chat: chat.id, firstDay, lastDay },
  )
  if (!days?.first || !days.last) return
  const scope: Scope = { range: [days.first, days.last], userId }
  if (!since && !until && !from && !text) return scope
  // Keys that lie wholly between the first and the last day need no look-up for their time.
  const sure = from || text ? [0, 0] : [days.before ?? 0, days.after ?? days.last + 1]
  const [sql, ...params] = testOf(chat, filter)
  const test: Test = [
    `(key > ? AND key < ? OR EXISTS (SELECT 1 FROM messages INDEXED BY messages_in_order WHERE seq = key - ? AND ${sql}))`,
    ...sure,
    baseOf(chat.id, 'messages'),
    ...params,
  ]
  return { ...scope, test }
}

function namedDays(store: Store, chat: Chat, { dateFit }: Question): NamedDay[] {
  if (!dateFit) return []
  const sql = 'SELECT day, first, last FROM search_days WHERE chat = ?'
  const days = store.all<{ day: number; first: Key; last: Key }>(sql, chat.id)
  return days.flatMap(({ day, first, last }): NamedDay[] =>
    dateFit(day) ? [{ range: [first, last], fit: dateFit(day) }] : [],
  )
}

async function readLines(store: Store, chat: Chat, filter: MessageFilter, keys: Key[], terms: string[]) {
  const base = baseOf(chat.id, 'messages')
  const [sql, ...params] = testOf(chat, filter)
  // One JSON text crosses between threads much faster than a thousand objects.
  const [row] = await store.scan<{ lines: string }>(
    `SELECT json_group_array(json_array(seq, time, userId, substr(text, 1, 500), ${sql}, json(tally(c0, ?)))) AS lines
     FROM json_each(?) CROSS JOIN messages INDEXED BY messages_in_order CROSS JOIN search_words_content AS words
     WHERE chat = ? AND seq = value - ? AND seq IS NOT ? AND ${IS_CONVERSATION} AND words.id = value`,
    [...params, terms.join(' '), JSON.stringify(keys), chat.id, base, filter.except ?? null],
  )
  const lines: [number, number, string, string, number, number[]][] = JSON.parse(row?.lines ?? '[]')
  return lines.map(([seq, time, userId, start, passes, tally]): Line & { passes: number } => ({
    key: base + seq,
    time,
    userId,
    start,
    passes,
    length: tally[0] ?? 0,
    counts: tally.slice(1),
  }))
}

/** Messages by their words, best first. `matching` are those that hold a word themselves, and not only lie beside one. */
export async function rankMessages(
  store: Store,
  chat: Chat,
  scope: Scope,
  question: Question,
  filter: MessageFilter,
  limit: number,
): Promise<{ ranked: Key[]; matching: Set<Key> }> {
  const days = namedDays(store, chat, question)
  const terms = await lookUp(store, scope, question, days)
  const count = Math.max(LEAST_CANDIDATES, limit + 1)
  const seeds = await shortlist(store, scope, question, terms, days, count)
  const wanted = new Set(seeds.flatMap((key) => Array.from({ length: 2 * REACH + 1 }, (_, at) => key - REACH + at)))
  const words = terms.map(({ term }) => term)
  const lines = await readLines(store, chat, filter, [...wanted], words)

  const scoreOf = createScorer(
    question,
    terms,
    lines.sort((a, b) => a.key - b.key),
  )
  const scores = lines.map((line, at) => [line.key, line.passes && scoreOf(line, at)] as const)
  return {
    ranked: bestFirst(new Map(scores.filter(([, score]) => score > 0))),
    matching: new Set(lines.filter(({ counts }) => counts.some(Boolean)).map(({ key }) => key)),
  }
}
