import { EventEmitter } from 'node:events'
import { mkdirSync } from 'node:fs'
import { mergeBundles, type Offer } from '../agent/offer.ts'
import { watchDirectory } from '../files/watch.ts'
import type { ToolContext } from '../sdk/context.ts'
import { Logger } from '../sdk/koishi.ts'
import { Lanes } from '../time/lanes.ts'
import { within } from '../time/waiting.ts'
import type { Span } from '../trace/span.ts'
import { discover, isSkipped, nameOf } from './discover.ts'
import { checkExports, type FolderExports } from './exports.ts'
import { Folder, type FolderParts } from './folder.ts'
import { Importer } from './importer.ts'
import { describeProblem, type Problem } from './problem.ts'
import { Swaps } from './swaps.ts'
import { Version } from './version.ts'

const LONGEST_START_MS = 6000
const IDLE_CHECK_MS = 60_000

export interface FolderState {
  name: string
  /** Absent while no version has loaded. */
  folder: Folder | undefined
  loadProblem: Problem | undefined
}

const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1)

/** Finds, loads and swaps the tool folders. It emits `change` when one comes, goes or gets new settings. */
export class Toolbox extends EventEmitter<{ change: [] }> {
  readonly swaps = new Swaps()
  readonly #dir: string
  readonly #parts: FolderParts
  readonly #states = new Map<string, FolderState>()
  readonly #registered = new Map<string, FolderExports>()
  readonly #importer: Importer
  /** Each with the name by which a chat switches it off, if it may. */
  readonly #builtIn = new Map<Folder, string | undefined>()
  readonly #awaited: Promise<unknown>[] = []
  readonly #loads = new Lanes()
  /** In order of precedence. */
  #serving: Folder[] = []
  #ready?: Promise<void>
  #stopWatching?: () => Promise<void>
  #idleChecks?: NodeJS.Timeout
  #isClosed = false

  constructor(dir: string, parts: FolderParts) {
    super()
    this.#dir = dir
    this.#parts = parts
    this.#importer = new Importer(parts.clock)
  }

  /**
   * Adds a bundle of the host's own, and gives the function that takes it away. A folder's tool of the same
   * name replaces it. With a `switchName`, a chat can switch it off like a folder.
   */
  addBuiltIn(name: string, exports: FolderExports, switchName?: string): () => void {
    const folder = new Folder(name, Object.assign(new Version(), { exports }), this.#parts)
    this.#builtIn.set(folder, switchName)
    this.#changed()
    return () => {
      this.#builtIn.delete(folder)
      this.#changed()
    }
  }

  /** Holds `ready` back for a part that reads its bundles from disk. Call it before the start. */
  waitFor(reading: Promise<unknown>): void {
    this.#awaited.push(reading)
  }

  /** What a chat can switch off: each bundle's `name`, by what a person may type for it. */
  switches(): { typed: string; name: string }[] {
    return [
      ...this.states().map(({ name }) => ({ typed: name, name })),
      ...[...this.#builtIn].flatMap(([{ name }, short]) =>
        short ? [short, name].map((typed) => ({ typed, name })) : [],
      ),
    ]
  }

  /** Adds a folder that a program gives in code, or takes it away. It hides one of that name on disk. */
  async register(name: string, exports: FolderExports | undefined): Promise<void> {
    if (exports) this.#registered.set(name, exports)
    else this.#registered.delete(name)
    if (this.#ready) await this.reload(name)
  }

  /** Resolves once every folder has had its chance. One that takes longer joins when it is through. */
  ready(): Promise<void> {
    this.#ready ??= this.#start()
    return this.#ready
  }

  /** The folders under `data/tools`, by name. */
  states(): FolderState[] {
    return [...this.#states.values()].sort(byName)
  }

  find(name: string): Folder | undefined {
    return this.#serving.find((folder) => folder.name === name)
  }

  /** Builds every healthy folder's bundle, side by side. Their code stays alive until `signal` aborts. */
  async offer(
    isWanted: (folder: Folder) => boolean,
    contextOf: (folder: Folder) => ToolContext,
    { signal, span }: { signal: AbortSignal; span: Span },
  ): Promise<Offer> {
    await this.ready()
    signal.throwIfAborted()
    const folders = this.#serving.filter(isWanted)
    for (const { version } of folders) version.hold()
    signal.addEventListener('abort', () => {
      for (const { version } of folders) version.release()
    })
    const bundles = await Promise.all(folders.map((folder) => folder.bundleFor(contextOf, span)))
    return mergeBundles(bundles.filter((bundle) => bundle !== undefined))
  }

  /** The folder whose code is in an error's stack trace. */
  authorOf(error: unknown): Folder | undefined {
    return this.#serving.find(({ version }) => version.framesOf(error).length)
  }

  /** Loads a folder again, or unloads it if it is gone. */
  reload(name: string): Promise<void> {
    if (this.#importer.isImporting(name)) void this.#importer.supersede(name, discover(this.#dir).get(name))
    return this.#loads.run(name, () => this.#reload(name))
  }

  async close(): Promise<void> {
    this.#isClosed = true
    await this.#ready
    clearInterval(this.#idleChecks)
    await this.#stopWatching?.()
    await Promise.all(this.#serving.map((folder) => folder.unplug()))
    for (const { version } of this.#serving) version.release()
  }

  async #start(): Promise<void> {
    mkdirSync(this.#dir, { recursive: true })
    // Watching first, so that no edit falls between the two.
    this.#stopWatching = await watchDirectory(this.#dir, new Logger('tools'), (item) => {
      // Any folder may import a skipped one's files.
      if (item && !isSkipped(item)) void this.reload(nameOf(item))
      else if (!item || /^_|^node_modules$/.test(item)) void this.#reloadAll()
    })
    this.#parts.environment.on('change', () => void this.#reconfigure())
    this.#idleChecks = setInterval(() => {
      for (const folder of this.#serving) void folder.refreshHealth()
    }, IDLE_CHECK_MS).unref()
    const loading = Promise.all([this.#reloadAll(), ...this.#awaited])
    await within(this.#parts.clock, LONGEST_START_MS, loading).catch(() => {})
  }

  async #reloadAll(): Promise<void> {
    const names = new Set([...discover(this.#dir).keys(), ...this.#registered.keys(), ...this.#states.keys()])
    await Promise.all([...names].map((name) => this.reload(name)))
  }

  async #reconfigure(): Promise<void> {
    const configure = async ({ name, folder, loadProblem }: FolderState) => {
      // With bad settings `apply` stays as it ran with the last good ones, or a typo would switch its guards off.
      if (folder?.configure() && folder.isConfigured)
        await Promise.all([folder.checkHealth(), this.swaps.run(name, () => folder.replug())])
      if (loadProblem) await this.#reload(name)
    }
    await Promise.all(this.states().map((state) => this.#loads.run(state.name, () => configure(state))))
    this.#changed()
  }

  async #reload(name: string): Promise<void> {
    if (this.#isClosed) return
    const entries = discover(this.#dir)
    const state = this.#states.get(name) ?? { name, folder: undefined, loadProblem: { kind: 'loading' } }
    const old = state.folder
    if (entries.has(name) || this.#registered.has(name)) {
      this.#states.set(name, state)
      await this.#load(state, entries.get(name))
    } else {
      this.#states.delete(name)
      state.folder = undefined
      await old?.unplug()
      old?.logger.info('Removed.')
    }
    if (state.folder === old) return
    this.#changed()
    old?.version.release()
  }

  /** Leaves the last good version in place if anything fails. */
  async #load(state: FolderState, entry: string | undefined): Promise<void> {
    const old = state.folder
    const folder = new Folder(state.name, new Version(), this.#parts)
    try {
      const registered = this.#registered.get(state.name)
      if (registered) folder.version.exports = checkExports(registered)
      else if (!(await this.#importer.import(folder, entry)))
        return old?.complain('It changes its own files as it loads. Write to ctx.dataDir instead.')
      folder.configure()
      if (old?.isPlugged && folder.problem) throw new Error(describeProblem(folder.problem))
      await folder.checkHealth()
      if (this.#isClosed) return folder.version.release()
      await (old?.isPlugged ? this.swaps.run(state.name, () => folder.takeOver(old)) : folder.plug())
      if (old || !folder.problem) folder.logger.info(old ? 'Reloaded.' : 'Loaded.')
      Object.assign(state, { folder, loadProblem: undefined })
    } catch (error) {
      folder.version.release()
      const detail = folder.version.describe(error)
      state.loadProblem = { kind: old ? 'editFailed' : 'loadFailed', detail }
      folder.logger.error(old ? '%s' : 'Left out, because %s', describeProblem(state.loadProblem))
    }
  }

  #changed(): void {
    // By name, so that the prompt is the same whichever of them came first.
    const builtIn = [...this.#builtIn.keys()].sort(byName)
    this.#serving = [...this.states().flatMap(({ folder }) => folder ?? []), ...builtIn]
    if (!this.#isClosed) this.emit('change')
  }
}
