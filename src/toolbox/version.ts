import { hash } from 'node:crypto'
import { createRequire, SourceMap, type SourceMapping } from 'node:module'
import { dirname, resolve } from 'node:path'
import { compileFunction, constants } from 'node:vm'
import { messageOf } from '../text/errors.ts'
import type { Compiled } from './compile.ts'
import { digestOfContents } from './contents.ts'
import { checkExports, type FolderExports } from './exports.ts'
import { importHostPackage, isHostPackage } from './host-packages.ts'

/** One loaded state of a folder's code. It ends once it is replaced and no turn or job still uses it. */
export class Version {
  exports: FolderExports = {}
  readonly #lifetime = new AbortController()
  #users = 1
  #source?: { label: string; entry: string; sourceMap: string; digest: string }

  get signal(): AbortSignal {
    return this.#lifetime.signal
  }

  /** The same for the same code and files, also after a restart. It reads the disk. Code that a program gives has none. */
  digest(): string | undefined {
    return this.#source && this.#source.digest + digestOfContents(this.#source.entry)
  }

  hold(): void {
    this.#users++
  }

  holdUntil(signal: AbortSignal): void {
    if (signal.aborted) return
    this.hold()
    signal.addEventListener('abort', () => this.release())
  }

  release(): void {
    if (--this.#users === 0) this.#lifetime.abort()
  }

  /** Runs the folder's top level. */
  async evaluate(entry: string, { code, sourceMap, packages }: Compiled): Promise<void> {
    const label = `${entry}.compiled`
    this.#source = { label, entry, sourceMap, digest: hash('sha256', code) }
    const load = async (id: string) => [id, await (isHostPackage(id) ? importHostPackage(id) : import(id))]
    let exported: object = {}
    const scope = {
      $packages: Object.fromEntries(await Promise.all([...packages].map(load))),
      $import: (id: string) => import(id),
      $export(namespace: object) {
        exported = namespace
      },
      require: createRequire(entry),
      setInterval: this.#setInterval,
    }
    await compileFunction(`'use strict';return (async () => {${code}\n})()`, Object.keys(scope), {
      filename: label,
      importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
    })(...Object.values(scope))
    this.exports = checkExports(exported)
  }

  /** The places in the author's own files that an error passed through, as `path:line`. */
  framesOf(error: unknown): string[] {
    if (!this.#source || !(error instanceof Error)) return []
    const { label, entry, sourceMap } = this.#source
    const frames = String(error.stack).split(`${label}:`).slice(1)
    const map = frames.length ? new SourceMap(JSON.parse(sourceMap)) : undefined
    return frames.flatMap((frame) => {
      const [row = 0, column = 0] = frame.split(':', 2).map((number) => Number.parseInt(number, 10) - 1)
      const { originalSource, originalLine = 0 }: Partial<SourceMapping> = map?.findEntry(row, column) ?? {}
      return originalSource ? `${resolve(dirname(entry), decodeURI(originalSource))}:${originalLine + 1}` : []
    })
  }

  /** An error's message, after the place in the author's own files where it arose. */
  describe(error: unknown): string {
    return [this.framesOf(error)[0], messageOf(error)].filter(Boolean).join(': ')
  }

  /** An old version's intervals would otherwise tick for ever beside the new one's. */
  readonly #setInterval = (tick: (...args: unknown[]) => void, ms?: number, ...args: unknown[]) => {
    const timer = setInterval(() => (this.signal.aborted ? clearInterval(timer) : tick.apply(timer, args)), ms)
    return timer
  }
}
