import { createInterface } from 'node:readline'
import { withoutControls } from '../log.ts'
import type { Entry, Screen } from './screen.ts'

/** Lines in and lines out, for pipes. */
export class PlainScreen implements Screen {
  readonly isLive = false
  readonly #input = createInterface({ input: process.stdin })
  // Taken at once, since lines that arrive before anyone iterates are lost.
  readonly #lines = this.#input[Symbol.asyncIterator]()

  async read(): Promise<string | undefined> {
    return (await this.#lines.next()).value
  }

  add({ speaker, text }: Entry): void {
    process.stdout.write(`${withoutControls(speaker ? `${speaker}: ${text}` : text)}\n`)
  }

  redraw(): void {}

  lend<Value>(work: () => Promise<Value>): Promise<Value> {
    return work()
  }

  close(): void {
    this.#input.close()
  }
}
