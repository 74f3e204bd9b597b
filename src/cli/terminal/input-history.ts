import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { writeFileSync } from 'atomically'
import { readTextFile } from '../../files/read.ts'

const MOST_LINES = 100

/** What was typed, for the up arrow in the next session. It is a convenience, so no fault in it stops the chat. */
export class InputHistory {
  lines: string[] = []
  readonly #file: string

  constructor(file: string) {
    this.#file = file
    try {
      this.lines = (JSON.parse(readTextFile(file)) as unknown[]).map(String)
    } catch {}
  }

  add(line: string): void {
    this.lines = [...this.lines.filter((other) => other !== line), line].slice(-MOST_LINES)
    try {
      mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 })
      writeFileSync(this.#file, JSON.stringify(this.lines), { mode: 0o600, fsync: false })
    } catch {}
  }
}
