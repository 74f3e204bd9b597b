import { join } from 'node:path'
import { followTextFile } from '../../files/watch.ts'
import type { Logger } from '../../sdk/koishi.ts'
import { wordsPattern } from '../../text/words.ts'
import type { Guardrails } from './guardrails.ts'

const NAME = 'blocked words'

/**
 * Keeps `data/blocked-words.txt` in force, edits included: a question that holds a listed word is refused,
 * and one in an answer is starred out. Gives the function that stops following the file.
 */
export function followWordList(dataDir: string, guardrails: Guardrails, logger: Logger): () => Promise<void> {
  const file = join(dataDir, 'blocked-words.txt')
  let undo: (() => void)[] = []

  return followTextFile(file, logger, (content) => {
    const lines = content.split(/[\r\n]+/).map((line) => line.trim())
    const words = lines.filter((line) => line && !line.startsWith('#'))
    for (const remove of undo.splice(0)) remove()
    if (!words.length) return
    const pattern = wordsPattern(words.map((word) => word.normalize('NFKC')))
    // Full-width letters, invisible characters and Markdown's marks are the usual ways around a list.
    const plain = (text: string) => text.normalize('NFKC').replace(/(?!\u200d)\p{Cf}|[*`~\\]|__/gu, '')
    const isListed = (text: string) => plain(text).search(pattern) >= 0
    const star = (text: string) => text.replace(pattern, '＊＊')
    undo = [
      guardrails.add('input', NAME, (text) => (isListed(text) ? { trip: 'it holds a listed word' } : true)),
      guardrails.add(
        'output',
        NAME,
        (text) => !isListed(text) || { text: isListed(star(text)) ? star(plain(text)) : star(text) },
      ),
    ]
  })
}
