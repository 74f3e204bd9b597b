import { stripVTControlCharacters } from 'node:util'

/** Hands `take` the log, Node's warnings and the folders' `console.log`, which would tear the screen. Gives the undo. */
export function divertOutput(take: (text: string) => void): () => void {
  const { stderr } = process
  const { write } = stderr
  const { log, info, debug, error } = console
  Object.assign(console, { log: error, info: error, debug: error })
  if (stderr.isTTY) {
    stderr.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
      const text = stripVTControlCharacters(Buffer.from(chunk).toString()).trim()
      if (text) take(text)
      for (const done of rest) if (typeof done === 'function') done()
      return true
    }
  }
  return () => {
    stderr.write = write
    Object.assign(console, { log, info, debug })
  }
}
