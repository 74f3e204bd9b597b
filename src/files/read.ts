import { existsSync, readFileSync } from 'node:fs'
import { messageOf, SetupError } from '../text/errors.ts'

/** A file that an operator wrote, as text. One that isn't there reads as empty. */
export function readTextFile(path: string): string {
  try {
    return existsSync(path) ? new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)) : ''
  } catch (error) {
    const cause = error instanceof TypeError ? 'it is not UTF-8. Save it again with that encoding' : messageOf(error)
    throw new SetupError(`Can't read ${path}: ${cause}.`)
  }
}
