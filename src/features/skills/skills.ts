import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { watchDirectory } from '../../files/watch.ts'
import { Logger } from '../../sdk/koishi.ts'
import { messageOf } from '../../text/errors.ts'
import { warnOfNew } from '../../text/warnings.ts'
import type { Toolbox } from '../../toolbox/toolbox.ts'
import { type Findings, isBesideThePoint, readSkills } from './skill.ts'

const skillsDir = (dataDir: string): string => join(dataDir, 'skills')

interface Parts {
  dataDir: string
  toolbox: Toolbox
  redact(text: string): string
}

/** Follows `data/skills`, and offers what is there as one bundle. */
export class Skills {
  found: Findings = { skills: [], skipped: [] }
  readonly #parts: Parts
  readonly #logger = new Logger('skills')
  readonly #warn = warnOfNew(this.#logger)
  readonly #watching: Promise<() => Promise<void>>
  #withdraw?: () => void
  #reading: Promise<void> = Promise.resolve()
  #isDue = false

  constructor(parts: Parts) {
    this.#parts = parts
    const dir = skillsDir(parts.dataDir)
    // Watching first, so that no edit falls between the two.
    this.#watching = watchDirectory(dir, this.#logger, () => void this.#reload(), isBesideThePoint.bind(null, dir))
    parts.toolbox.waitFor(this.#watching.then(() => this.#reload()))
  }

  readonly close = async (): Promise<void> => (await this.#watching)()

  /** Many folders that arrive together are read once. */
  #reload(): Promise<void> {
    if (this.#isDue) return this.#reading
    this.#isDue = true
    this.#reading = this.#reading
      .then(() => setImmediate())
      .then(() => this.#read())
      .catch((error) => this.#logger.error('%s', messageOf(error)))
    return this.#reading
  }

  async #read(): Promise<void> {
    const { dataDir, toolbox, redact } = this.#parts
    this.#isDue = false
    const found = await readSkills(skillsDir(dataDir))
    const { skills, skipped } = found
    const bundle = skills.length ? (await import('./bundle.ts')).bundleOf(skills, redact) : undefined
    this.found = found
    this.#withdraw?.()
    this.#withdraw = bundle && toolbox.addBuiltIn('chimein:skills', { build: () => bundle }, 'skills')

    this.#warn([
      ...skipped.map(({ path, problem }) => `${path} is left out: ${problem}`),
      ...skills.flatMap(({ name, warnings }) => warnings.map((warning) => `${name}: ${warning}`)),
    ])
  }
}
