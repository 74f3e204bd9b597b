import type { Clock } from '../time/clock.ts'
import { unlessAborted, within } from '../time/waiting.ts'
import { compile } from './compile.ts'
import type { Folder } from './folder.ts'

const LIMIT_MS = 30_000
const MOST_ECHOES = 3
const ECHO_MS = 1000

/** Runs the top level of folders' code. */
export class Importer {
  readonly #clock: Clock
  readonly #importing = new Set<string>()
  readonly #last = new Map<string, { code: string; at: number; echoes: number; superseded: AbortController }>()

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** Fills in a new version's exports. Gives false if there is nothing new to run. */
  import(folder: Folder, entry: string | undefined): Promise<boolean> {
    this.#importing.add(folder.name)
    return this.#evaluate(folder, entry).finally(() => this.#importing.delete(folder.name))
  }

  isImporting(name: string): boolean {
    return this.#importing.has(name)
  }

  /** Gives up an import that hangs, if the folder's code has changed since. Otherwise its fix would wait behind it. */
  async supersede(name: string, entry: string | undefined): Promise<void> {
    const last = this.#last.get(name)
    const now = entry ? await compile(entry).catch(() => undefined) : undefined
    if (last && now?.code !== last.code)
      last.superseded.abort(new Error('it was edited before it had finished loading'))
  }

  async #evaluate(folder: Folder, entry: string | undefined): Promise<boolean> {
    if (!entry) throw new Error('it has no index.ts, index.js or index.mjs')
    const compiled = await compile(entry)
    const { code } = compiled
    const last = this.#last.get(folder.name)
    const at = Date.now()
    const superseded = new AbortController()
    // A folder that writes into itself as it loads would set off its next load, for ever.
    const echoes = last?.code === code && at - last.at < ECHO_MS ? last.echoes + 1 : 0
    this.#last.set(folder.name, { code, at, echoes, superseded })
    if (echoes > MOST_ECHOES) return false
    const evaluating = folder.run(() => folder.version.evaluate(entry, compiled))
    await within(this.#clock, LIMIT_MS, unlessAborted(superseded.signal, evaluating))
    return true
  }
}
