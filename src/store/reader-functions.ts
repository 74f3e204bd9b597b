import type { Database } from 'better-sqlite3'
import { distinctWords } from '../text/distinct-words.ts'

function tally(terms: string, wanted: string): number[] {
  const all = terms.split(' ')
  return [all.length, ...wanted.split(' ').map((word) => all.reduce((count, term) => count + Number(term === word), 0))]
}

/** What queries on the reader can call, beyond SQLite's own functions. */
export function addFunctions(db: Database): void {
  // SQLite's own lower() and LIKE know only ASCII.
  db.function('lower_unicode', { deterministic: true }, (text: string) => text.toLowerCase())
  // Of two lists with spaces between: a JSON array of the first's length, and how often it holds each of the second.
  db.function('tally', { deterministic: true }, (terms: string, wanted: string) => JSON.stringify(tally(terms, wanted)))
  // A JSON array of a text's distinct words.
  db.function('words', { deterministic: true }, (text: string | null) => JSON.stringify([...distinctWords(text ?? '')]))
}
