import { stem } from 'porter2'
import QuickLRU from 'quick-lru'
import { UNSPACED_SCRIPTS } from '../../text/words.ts'
import { plainForm } from './english.ts'

const LONGEST_WORD = 40

// Korean has spaces, but joins its particles to the word.
const UNSPACED = String.raw`${UNSPACED_SCRIPTS}ー\p{sc=Hangul}`
const LETTER = String.raw`[[\p{L}\p{N}\p{M}]--[${UNSPACED}\ufe0f]]`
const RUN = new RegExp(String.raw`([${UNSPACED}]+)|${LETTER}+(?:'${LETTER}+)*|\p{Extended_Pictographic}`, 'gv')
const ACCENTS = /(?<=[a-z])\p{M}+/gu

const stems = new QuickLRU<string, string>({ maxSize: 10_000 })

export const fold = (text: string): string => text.normalize('NFKC').toLowerCase().replaceAll('’', "'")

/** Words and emoji, and stretches of the scripts that have no spaces between words. */
export function runsOf(text: string): { run: string; isUnspaced: boolean }[] {
  return Array.from(fold(text).matchAll(RUN), ([run, unspaced]) => ({ run, isUnspaced: Boolean(unspaced) }))
}

/** What `adopted`, `adopting` and `adopt's` have in common. */
export function termOf(word: string): string {
  let term = stems.get(word)
  if (term === undefined) {
    const bare = word.slice(0, LONGEST_WORD).toWellFormed().normalize('NFD').replace(ACCENTS, '').normalize()
    term = stem(plainForm(bare.replace(/'s$/, ''))).replaceAll("'", '')
    if (word.length <= LONGEST_WORD) stems.set(word, term)
  }
  return term
}

export function pairsOf(run: string): string[] {
  const characters = [...run]
  return characters.slice(1).map((character, index) => characters[index] + character)
}

/** Characters and their pairs stand in for words where there are no spaces, so no dictionary has to know a word. */
export function termsOf(text: string): string[] {
  return runsOf(text).flatMap(({ run, isUnspaced }) => (isUnspaced ? [...run, ...pairsOf(run)] : termOf(run)))
}

/** Marks who said a message, or whom a fact is about. No text gives a term with an underscore. */
export const personTerm = (userId: string): string => `_${Buffer.from(userId).toString('hex')}`
