import type { Test } from '../../history/selection.ts'
import type { Store } from '../../store/store.ts'
import type { Key, Range } from './keys.ts'
import { personTerm } from './terms.ts'

/** Where a search looks. */
export interface Scope {
  range: Range
  userId?: string
  /** What else a row must pass, as SQL on its `key`. It costs a look-up for each row. */
  test?: Test
}

const quoted = (terms: string[]) => terms.map((term) => `"${term}"`)

// Terms hold no quotes, so a query's text never becomes FTS5 syntax.
export const anyOf = (terms: string[]): string => `(${quoted(terms).join(' OR ')})`
export const allOf = (terms: string[]): string => `(${quoted(terms).join(' AND ')})`

/**
 * For each FTS5 expression, the newest rows that match, newest first. FTS5's own ranking would score every match,
 * which takes seconds. Rows are given as offsets from `origin`, since small integers are much faster to pass and sort.
 */
export async function postings(store: Store, scope: Scope, matches: string[], most: number, origin = 0) {
  if (!matches.length) return []
  const { range, userId, test: [sql, ...params] = ['true'] } = scope
  const person = userId === undefined ? '' : ` AND ${allOf([personTerm(userId)])}`
  const rows = await store.scan<{ found: string }>(
    `SELECT (SELECT json_group_array(key - ?) FROM
       (SELECT rowid AS key FROM search_words
        WHERE search_words MATCH expression AND rowid BETWEEN ? AND ? AND ${sql} ORDER BY rowid DESC LIMIT ?)
     ) AS found FROM (SELECT value AS expression FROM json_each(?))`,
    // FTS5 ignores a bound that isn't an integer.
    ...[origin, ...range].map(BigInt),
    [...params, most, JSON.stringify(matches.map((match) => match + person))],
  )
  return rows.map(({ found }) => JSON.parse(found) as number[])
}

/** BM25's weight for a term that `count` of `total` rows hold. */
export const rarity = (count: number, total: number): number =>
  Math.log(1 + (Math.max(total - count, 0) + 0.5) / (count + 0.5))

export const bestFirst = (scores: Map<Key, number>): Key[] =>
  [...scores].sort((a, b) => b[1] - a[1] || b[0] - a[0]).map(([key]) => key)
