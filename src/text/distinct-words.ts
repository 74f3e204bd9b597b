import { UNSPACED_SCRIPTS } from './words.ts'

// Splitting is slow, and a pasted log says little about how someone talks.
const MOST_CHARACTERS = 300
const LONGEST_WORD = 30

const LINK = /(?:[a-z]{2,10}:\/\/|www\.)[!-~]*|(?<![\w.+@-])[\w.+@-]+\.[a-z]{2,6}(?![a-z])(?:\/[!-~]*)?/g
const MARK = /\[[^\]\n]{1,60}\]|@\S+/g
// Unicode counts the long-vowel mark of Japanese to no script.
const UNSPACED = `${UNSPACED_SCRIPTS}ー`
const LETTER = `[\\p{L}--[${UNSPACED}]]`
const RUN = new RegExp(`([${UNSPACED}]+)|\\d*${LETTER}(?:'?${LETTER}|[\\p{M}\\d])*`, 'gv')

let segmenter: Intl.Segmenter | undefined

/** The words at the start of a text, in lower case, without links, `[marks]` and `@names`. */
export function distinctWords(text: string): Set<string> {
  const plain = text.slice(0, MOST_CHARACTERS).normalize('NFKC').toLowerCase().replaceAll('’', "'")
  const words = new Set<string>()
  for (const [run, unspaced] of plain.replace(LINK, ' ').replace(MARK, ' ').matchAll(RUN)) {
    if (unspaced) {
      // The segmenter is many times slower than the pattern, so it only gets what needs its dictionary.
      segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' })
      for (const { segment } of segmenter.segment(run)) words.add(segment)
    } else if (run.length <= LONGEST_WORD) words.add(run)
  }
  return words
}
