import { isDeepStrictEqual } from 'node:util'
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js'
import { redial } from '../../chat/redial.ts'
import type { KeyValueStore } from '../../sdk/context.ts'
import { Logger } from '../../sdk/koishi.ts'
import { oneLine } from '../../text/clip.ts'
import { messageOf } from '../../text/errors.ts'
import { systemClock } from '../../time/clock.ts'
import { unlessAborted, withAnyOf, within } from '../../time/waiting.ts'
import { Watchers } from '../../time/watchers.ts'
import { type Catalogue, catalogueOf, type ListedTool, type Listing } from './catalogue.ts'
import type { Connection } from './connection.ts'
import { type Definition, digest } from './definition.ts'
import { Output } from './output.ts'
import type { ServerState } from './state.ts'

/** Long enough for `npx` to fetch a package first. */
const CONNECT_MS = 120_000
const CALL_WAITS_MS = 10_000
const RELIST_AFTER_MS = 100
const STEADY_MS = 30_000
/** Starting a program costs far more than a request. */
const LONGEST_RETRY_MS = { stdio: 30_000, other: 5000 }

export interface ServerParts {
  redact(text: string): string
  /** Holds each server's last listing. */
  memory?: KeyValueStore
}

/** Keeps one server connected, and knows its tools. */
export class Server {
  readonly definition: Definition
  /** Resolves once the first try has gone either way. */
  readonly tried: Promise<void>
  readonly #parts: ServerParts
  readonly #logger: Logger
  readonly #life = new AbortController()
  readonly #calls = new Set<Promise<unknown>>()
  /** Woken when a try to connect has gone either way. */
  readonly #tries = new Watchers()
  readonly #launchDigest: string
  #status: 'connecting' | 'ready' | 'down' = 'connecting'
  #problem?: string
  #listing?: Listing
  #catalogue?: Catalogue
  #connection?: Connection
  #output?: Output
  #running?: Promise<void>
  #failures = 0

  constructor(definition: Definition, parts: ServerParts) {
    const { name, launch } = definition
    this.definition = definition
    this.#parts = parts
    this.#logger = new Logger(`mcp:${name}`)
    this.#launchDigest = launch.kind === 'code' ? definition.revision : digest(launch)
    this.tried = this.#tries.next()
  }

  /** While it connects, these are the tools that it had last time. A server that is down has none. */
  get catalogue(): Catalogue | undefined {
    return this.#status === 'down' ? undefined : this.#catalogue
  }

  get state(): ServerState {
    const { name, launch, rules } = this.definition
    const { tools = [], listed = 0, warnings = [] } = this.catalogue ?? {}
    return {
      name,
      listed,
      warnings,
      status: this.#status,
      problem: this.#problem,
      transport: this.#connection?.kind ?? launch.kind,
      access: rules.access,
      tools: tools.map(({ name, description, risk }) => ({ name, description, risk })),
    }
  }

  /** Resolves once the last known tools are on offer. It connects when `after` is through. */
  async start(after?: Promise<unknown>): Promise<void> {
    const known = await this.#parts.memory?.get<Listing & { launch: string }>(this.definition.name)
    if (known?.launch === this.#launchDigest) this.#catalogue = catalogueOf(this.definition, known)
    const mostMs = LONGEST_RETRY_MS[this.definition.launch.kind === 'stdio' ? 'stdio' : 'other']
    const advise = () => ({
      hint: this.#output?.lastWords ?? 'Check the server, and its entry',
      waitMs: Math.min(250 * 2 ** this.#failures++, mostMs),
    })
    this.#running = Promise.resolve(after).then(() =>
      redial({ signal: this.#life.signal, logger: this.#logger, advise, connect: (onUp) => this.#session(onUp) }),
    )
  }

  /** Connects once, says nothing, and ends the session again. */
  async tryOnce(limitMs: number): Promise<ServerState> {
    const session = this.#session(() => {}, limitMs).catch(() => {})
    await this.tried
    const { state } = this
    this.#life.abort()
    await session
    return state
  }

  /** Resolves once it has ended, with its processes. */
  async stop({ afterCalls = false } = {}): Promise<void> {
    if (afterCalls) await Promise.allSettled(this.#calls)
    this.#life.abort()
    this.#tries.wake()
    await this.#running
  }

  call(tool: ListedTool, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const call = this.#callOnce(tool, args, signal).catch(async (error) => {
      const { wasTurnedAway } = await import('./connection.ts')
      if (wasTurnedAway(error) && (this.#status !== 'ready' || this.#connection?.signal.aborted))
        return this.#callOnce(tool, args, signal)
      throw error
    })
    this.#calls.add(call)
    return call.finally(() => this.#calls.delete(call))
  }

  async #callOnce(tool: ListedTool, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const { name } = this.definition
    if (this.#life.signal.aborted) throw new Error(`the server ${name} was changed or removed since this turn began`)
    if (this.#status === 'connecting')
      await within(systemClock, CALL_WAITS_MS, unlessAborted(signal, this.#tries.next())).catch(() => {})
    signal.throwIfAborted()
    if (this.#status !== 'ready' || !this.#connection)
      throw new Error(`the server ${name} isn't connected. Nothing was run`)
    // Rights were checked against the tool as it was offered.
    if (!this.#catalogue?.tools.some((current) => isDeepStrictEqual(current, tool)))
      throw new Error('the server has changed or withdrawn this tool. Nothing was run')
    return this.#connection.call(tool.ownName, args, signal)
  }

  /** From connecting until the connection is lost. It throws unless that had lasted. */
  async #session(onSteady: () => void, limitMs = CONNECT_MS): Promise<void> {
    const output = new Output(this.#logger, this.#parts.redact)
    let connection: Connection | undefined
    let relisting: NodeJS.Timeout | undefined
    let steady: NodeJS.Timeout | undefined
    let listings = 0
    const list = async (from: Connection) => {
      const listing = ++listings
      const tools = await from.listTools()
      if (listing === listings || !this.#listing) this.#learn({ tools, instructions: from.instructions })
    }
    const relist = () => {
      const failed = (error: unknown) => this.#logger.warn("Can't list its tools again: %s", this.#describe(error))
      if (connection && !connection.signal.aborted) list(connection).catch(failed)
    }
    const onToolsChanged = () => {
      clearTimeout(relisting)
      relisting = setTimeout(relist, RELIST_AFTER_MS)
    }

    this.#output = output
    this.#listing = undefined
    try {
      const { Connection } = await import('./connection.ts')
      this.#life.signal.throwIfAborted()
      const opened = new Connection(this.definition.launch, { onOutput: output.add, onToolsChanged })
      connection = opened
      const opening = opened.open().then(() => list(opened))
      await within(systemClock, limitMs, unlessAborted(this.#life.signal, opening))
      this.#connection = opened
      if (this.#running) this.#logger.info('Connected, with %d tools.', this.#catalogue?.tools.length)
      this.#become('ready')
      steady = setTimeout(() => {
        this.#failures = 0
        onSteady()
      }, STEADY_MS)
      opened.signal.addEventListener('abort', () => this.#status === 'ready' && this.#become('connecting'))
      await withAnyOf([this.#life.signal, opened.signal], (signal) => unlessAborted(signal, new Promise(() => {})))
    } catch (error) {
      const cause = this.#describe(error)
      // One that was up gets another try before it counts as down, unless it keeps falling over.
      const isDown = this.#connection !== connection || this.#failures > 2
      this.#become(isDown ? 'down' : 'connecting', [cause, output.lastWords].filter(Boolean).join('. '))
      throw new Error(cause)
    } finally {
      clearTimeout(relisting)
      clearTimeout(steady)
      await connection?.close()
    }
  }

  #learn(fresh: Listing): void {
    // A server may put its own settings into what it says of its tools.
    const listing: Listing = JSON.parse(JSON.stringify(fresh), (_, value) =>
      typeof value === 'string' ? this.#parts.redact(value) : value,
    )
    if (this.#life.signal.aborted || isDeepStrictEqual(listing, this.#listing)) return
    this.#listing = listing
    this.#catalogue = catalogueOf(this.definition, listing)
    if (this.#running) for (const warning of this.#catalogue.warnings) this.#logger.warn('%s.', warning)
    // A listing that is too large to keep only costs the head start.
    this.#parts.memory?.set(this.definition.name, { ...listing, launch: this.#launchDigest }).catch(() => {})
  }

  #become(status: 'connecting' | 'ready' | 'down', problem?: string): void {
    this.#status = status
    this.#problem = problem
    if (status !== 'connecting') this.#tries.wake()
  }

  #describe(error: unknown): string {
    return oneLine(this.#parts.redact(messageOf(error)), 300).replace(/[.]$/, '')
  }
}
