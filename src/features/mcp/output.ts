import { stripVTControlCharacters } from 'node:util'
import type { Logger } from '../../sdk/koishi.ts'
import { oneLine } from '../../text/clip.ts'

const LONGEST_LINE = 100_000
const KEPT_LINES = 3
/** Stack frames and the like, which follow the line that names the cause. */
const FILLER = /^(at |Node\.js v|code:|requireStack:|npm (error|ERR!) A complete log|[^\p{L}]*$)/u

/** What a server's program writes for people. It goes by whole lines, so that no secret is cut in two before it is hidden. */
export class Output {
  readonly #logger: Logger
  readonly #redact: (text: string) => string
  #last: string[] = []
  #open = ''

  constructor(logger: Logger, redact: (text: string) => string) {
    this.#logger = logger
    this.#redact = redact
  }

  get lastWords(): string | undefined {
    const lines = [...this.#last, this.#clean(this.#open)].filter(Boolean)
    return lines.length ? `It said: ${lines.join(' | ')}` : undefined
  }

  readonly add = (text: string): void => {
    const lines = (this.#open + text).split('\n')
    this.#open = (lines.pop() ?? '').slice(0, LONGEST_LINE)
    for (const line of lines.map((line) => this.#clean(line))) {
      if (line) this.#logger.debug('%s', line)
      if (!FILLER.test(line)) this.#last = [...this.#last, line].slice(-KEPT_LINES)
    }
  }

  #clean(line: string): string {
    return oneLine(this.#redact(stripVTControlCharacters(line)), 200)
  }
}
