import { isDeepStrictEqual } from 'node:util'
import type { OwnedBundle, Owner } from '../agent/offer.ts'
import type { Environment } from '../config/environment.ts'
import type { FolderContext, ToolContext } from '../sdk/context.ts'
import { Logger } from '../sdk/koishi.ts'
import { messageOf } from '../text/errors.ts'
import type { Clock } from '../time/clock.ts'
import { TimedOut, within } from '../time/waiting.ts'
import type { Span } from '../trace/span.ts'
import { runAs } from './blame.ts'
import { checkBundle } from './exports.ts'
import { readSettings } from './folder-settings.ts'
import { describeProblem, type Problem } from './problem.ts'
import type { Version } from './version.ts'

const LIMIT_MS = 3000
const HEALTHY_FOR_MS = 10_000
const UNHEALTHY_FOR_MS = 3000
const MOST_COMPLAINTS = 100

export interface FolderParts {
  environment: Environment
  clock: Clock
  contextOf(folder: Folder): FolderContext
  /** Runs the folder's `apply`, and gives the function that undoes it. Rejects with all undone. */
  mount(folder: Folder): Promise<() => Promise<void>>
}

/** One version of a tool folder in service: its settings, its health, and its bundle for each turn. */
export class Folder implements Owner {
  readonly name: string
  readonly version: Version
  readonly logger: Logger
  settings: unknown
  readonly #parts: FolderParts
  readonly #complaints = new Set<string>()
  readonly #problems: { settings?: Problem; health?: Problem; apply?: Problem; build?: Problem } = {}
  #checkedAt = 0
  #checks = 0
  #nextProbeAt = 0
  #unmount?: () => Promise<void>

  constructor(name: string, version: Version, parts: FolderParts) {
    this.name = name
    this.version = version
    this.logger = new Logger(name)
    this.#parts = parts
  }

  get problem(): Problem | undefined {
    return this.#problems.settings ?? this.#problems.apply ?? this.#problems.health ?? this.#problems.build
  }

  get revision(): string | undefined {
    return this.version.digest()
  }

  get isPlugged(): boolean {
    return this.#unmount !== undefined
  }

  get isConfigured(): boolean {
    return !this.#problems.settings
  }

  /** Reads the settings again, and gives whether they have changed. */
  configure(): boolean {
    const before = [this.settings, this.#problems.settings]
    try {
      this.settings = this.run(() =>
        readSettings(this.name, this.version.exports.settings, this.#parts.environment.values),
      )
      this.#note('settings', undefined)
    } catch (error) {
      this.#note('settings', { kind: 'badSettings', reason: messageOf(error) })
    }
    return !isDeepStrictEqual(before, [this.settings, this.#problems.settings])
  }

  /** Runs `apply`, where there is one and it has had good settings. Rejects if it fails. */
  async plug(): Promise<void> {
    if (this.version.exports.apply && this.settings !== undefined) this.#unmount = await this.#parts.mount(this)
    this.#note('apply', undefined)
  }

  /** Undoes an older version's `apply` and runs this one's. If that fails, it puts the old one back and rejects. */
  async takeOver(old: Folder): Promise<void> {
    await old.unplug()
    await this.plug().catch(async (error) => {
      await old.replug()
      throw error
    })
  }

  /** Like `plug`, for a version that has nothing to fall back on. */
  async replug(): Promise<void> {
    await this.unplug()
    await this.plug().catch((error) => this.#note('apply', { kind: 'applyFailed', detail: messageOf(error) }))
  }

  async unplug(): Promise<void> {
    const unmount = this.#unmount
    this.#unmount = undefined
    await unmount?.()
  }

  /** Checks again, unless the last answer is still fresh. */
  async refreshHealth(turn?: Span): Promise<void> {
    const age = this.#parts.clock.now() - this.#checkedAt
    if (age > (this.#problems.health ? UNHEALTHY_FOR_MS : HEALTHY_FOR_MS)) await this.checkHealth(turn)
  }

  async checkHealth(turn?: Span): Promise<void> {
    const { healthcheck } = this.version.exports
    if (!healthcheck || !this.isConfigured) return
    const check = ++this.#checks
    const span = turn?.child('healthcheck', this.name)
    this.#checkedAt = Number.POSITIVE_INFINITY
    let problem: Problem | undefined
    try {
      const health = await this.#limited(() => healthcheck(this.#parts.contextOf(this)))
      const { ok, reason } = typeof health === 'boolean' ? { ok: health, reason: undefined } : (health ?? {})
      if (typeof ok !== 'boolean') throw new Error('it must give a boolean or { ok, reason }')
      if (!ok) problem = { kind: 'unhealthy', reason: reason && messageOf(reason) }
    } catch (error) {
      problem =
        error instanceof TimedOut ? { kind: 'checkTimedOut' } : { kind: 'checkFailed', detail: messageOf(error) }
    }
    span?.end({ 'chimein.status': problem?.kind ?? 'ok' })
    if (check !== this.#checks) return
    this.#checkedAt = this.#parts.clock.now()
    this.#note('health', problem)
  }

  /** This turn's bundle, or nothing. It never rejects, and never waits for a healthcheck. */
  async bundleFor(contextOf: (folder: Folder) => ToolContext, turn: Span): Promise<OwnedBundle | undefined> {
    if (!this.version.exports.build) return
    void this.refreshHealth(turn)
    if (this.#problems.settings || this.#problems.apply || this.#problems.health) return
    if (this.#problems.build?.kind !== 'buildTimedOut') return this.#build(contextOf(this), turn)
    // A build that hung is tried again beside the turn, not in its way.
    const now = this.#parts.clock.now()
    if (now < this.#nextProbeAt) return
    this.#nextProbeAt = now + LIMIT_MS + UNHEALTHY_FOR_MS
    void this.#build(contextOf(this), turn)
  }

  run<Value>(code: () => Value): Value {
    return runAs(this, code)
  }

  logError(what: string, error: unknown): void {
    this.logger.error('%s: %s', what, [messageOf(error), ...this.version.framesOf(error)].join('\n  at '))
  }

  complain(problem: string): void {
    if (this.#complaints.has(problem) || this.#complaints.size >= MOST_COMPLAINTS) return
    this.#complaints.add(problem)
    this.logger.warn('%s', problem)
  }

  toolFailed(toolName: string, error: unknown): void {
    this.logError(`${toolName} failed`, error)
    // Its service may have just gone down.
    if (Number.isFinite(this.#checkedAt)) void this.checkHealth()
  }

  async #build(context: ToolContext, turn: Span): Promise<OwnedBundle | undefined> {
    const span = turn.child('build', this.name)
    try {
      const built = await this.#limited(() => this.version.exports.build?.(context))
      const bundle = built ? checkBundle(built) : undefined
      span.end()
      this.#note('build', undefined)
      if (!bundle) return
      return { bundle, owner: this }
    } catch (error) {
      span.end({}, error)
      // A turn that was stopped may well have failed its build.
      if (context.signal.aborted && !(error instanceof TimedOut)) return
      this.#nextProbeAt = this.#parts.clock.now() + UNHEALTHY_FOR_MS
      this.#note(
        'build',
        error instanceof TimedOut ? { kind: 'buildTimedOut' } : { kind: 'buildFailed', detail: messageOf(error) },
      )
    }
  }

  async #limited<Value>(code: () => Value | Promise<Value>): Promise<Value> {
    return within(this.#parts.clock, LIMIT_MS, this.run(code))
  }

  /** Logs changes only, so that a service that is down for a week costs two lines. */
  #note(part: 'settings' | 'apply' | 'health' | 'build', problem: Problem | undefined): void {
    const before = this.#problems[part]
    this.#problems[part] = problem
    if (problem && problem.kind !== before?.kind) this.logger.warn('Left out, because %s', describeProblem(problem))
    else if (before && !this.problem) this.logger.info('Serving again.')
  }
}
