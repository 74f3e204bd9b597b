import type { Store } from '../../store/store.ts'
import type { Key, Range } from './keys.ts'
import { allOf, anyOf, postings, rarity, type Scope } from './postings.ts'
import { MOST_TERMS, type Question } from './question.ts'
import { BY_DATE, BY_SPEAKER } from './scoring.ts'
import { personTerm } from './terms.ts'

/** How many index entries one search reads, however big the chat is. */
const MOST_POSTINGS = 16_000
const MOST_PER_TERM = 4000
const TEST_COST = 4
const MOST_COMBINED_TERMS = 4
const COMBINED_ROWS = 200

export interface Term {
  term: string
  /** Its weight in the question times its rarity. */
  worth: number
  /** The messages known to hold it, counted from the scope's first. For a common term they are not all. */
  offsets: number[]
}

/** A day that the question names. */
export interface NamedDay {
  range: Range
  fit: number
}

const spanOf = (days: NamedDay[]): Range => [
  Math.min(...days.map(({ range }) => range[0])),
  Math.max(...days.map(({ range }) => range[1])),
]

const wordsOf = (terms: Term[]) => terms.map(({ term }) => term)

/** Looks up each term. Of a common one it reads the newest entries, and those where the rest of the question points. */
export async function lookUp(store: Store, scope: Scope, question: Question, days: NamedDay[]): Promise<Term[]> {
  const [first, last] = scope.range
  const total = last - first + 1
  const most = Math.ceil(Math.min(MOST_POSTINGS / question.terms.size, MOST_PER_TERM) / (scope.test ? TEST_COST : 1))
  const matches = [...question.terms.keys()].map((term) => allOf([term]))
  const lists = await postings(store, scope, matches, most, first)
  const terms = [...question.terms].map(([term, weight], index) => {
    const offsets = lists[index] ?? []
    const count = offsets.length < most ? offsets.length : (most * total) / (total - (offsets.at(-1) ?? 0))
    return { term, worth: weight * rarity(count, total), offsets }
  })
  terms.sort((a, b) => b.worth - a.worth)

  async function extend(groups: Term[][], within: Scope, also = '') {
    const together = groups.map((group) => allOf(wordsOf(group)) + also)
    for (const [index, offsets] of (await postings(store, within, together, COMBINED_ROWS, first)).entries()) {
      for (const term of groups[index] ?? []) term.offsets.push(...offsets)
    }
  }
  const common = terms.filter(({ offsets }) => offsets.length === most).slice(0, MOST_COMBINED_TERMS)
  const alone = common.map((term) => [term])
  const [from, until] = spanOf(days)
  await Promise.all([
    extend(common.map((_, index) => common.slice(0, index + 1)).slice(1), scope),
    question.userIds.length && extend(alone, scope, ` AND ${anyOf(question.userIds.map(personTerm))}`),
    days.length && extend(alone, { ...scope, range: [Math.max(from, first), Math.min(until, last)] }),
  ])
  return terms.filter(({ offsets }) => offsets.length)
}

/** Each message's offset, in order, and the worth of the terms that it holds. A Map would take five times as long. */
function sumUp(terms: Term[]) {
  const entries = new Float64Array(terms.reduce((sum, { offsets }) => sum + offsets.length, 0))
  let filled = 0
  for (const [index, { offsets }] of terms.entries()) {
    for (const offset of offsets) entries[filled++] = offset * MOST_TERMS + index
  }
  const offsets: number[] = []
  const sums: number[] = []
  let previous = -1
  for (const entry of entries.sort()) {
    if (entry === previous) continue
    previous = entry
    const offset = Math.floor(entry / MOST_TERMS)
    const worth = terms[entry - offset * MOST_TERMS]?.worth ?? 0
    if (offsets.at(-1) === offset) sums.push((sums.pop() ?? 0) + worth)
    else {
      offsets.push(offset)
      sums.push(worth)
    }
  }
  return { offsets, sums }
}

/** The messages worth reading, by a rough score that needs only the index. Of equals, the newest. */
export async function shortlist(
  store: Store,
  scope: Scope,
  { userIds }: Question,
  terms: Term[],
  days: NamedDay[],
  count: number,
): Promise<Key[]> {
  if (!terms.length) return []
  const [first] = scope.range
  const named = userIds.length ? [`${anyOf(wordsOf(terms))} AND ${anyOf(userIds.map(personTerm))}`] : []
  const byNamed = new Set((await postings(store, scope, named, MOST_PER_TERM / TEST_COST, first))[0])
  const [from, until] = spanOf(days)
  const fitAt = (key: Key) =>
    key < from || key > until ? 0 : (days.find(({ range }) => key >= range[0] && key <= range[1])?.fit ?? 0)

  const { offsets, sums } = sumUp(terms)
  const scores = offsets.map((offset, index) => {
    const beside = (step: number) => (offsets.at(index + step) === offset + step ? (sums[index + step] ?? 0) : 0)
    const score = (sums[index] ?? 0) + Math.max(beside(-1), beside(1)) / 4
    return score * (byNamed.has(offset) ? BY_SPEAKER : 1) * (1 + BY_DATE * fitAt(first + offset))
  })
  const least = new Float64Array(scores).sort().at(-count) ?? 0
  const equal = offsets.filter((_, index) => scores[index] === least)
  const better = offsets.filter((_, index) => (scores[index] ?? 0) > least)
  return [...equal, ...better].slice(-count).map((offset) => first + offset)
}
