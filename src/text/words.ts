/** The scripts that put no spaces between words, for the inside of a character class. */
export const UNSPACED_SCRIPTS = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`

const WORD_CHARACTER = String.raw`(?![${UNSPACED_SCRIPTS}])[\p{L}\p{N}\p{M}_]`

/** Not between two letters of a script that has spaces. */
const WORD_EDGE = `(?:(?<!${WORD_CHARACTER})|(?!${WORD_CHARACTER}))`

export const escapeForPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')

/** Finds any of `words` in any letter case, as a whole word where the script has spaces. */
export function wordsPattern(words: string[]): RegExp {
  const longestFirst = words.toSorted((a, b) => b.length - a.length)
  return new RegExp(`${WORD_EDGE}(?:${longestFirst.map(escapeForPattern).join('|')})${WORD_EDGE}`, 'giu')
}
