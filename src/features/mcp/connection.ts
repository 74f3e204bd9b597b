import { createRequire } from 'node:module'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js'
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import {
  type CallToolResult,
  CallToolResultSchema,
  ContentBlockSchema,
  ErrorCode,
  McpError,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js'
import { z } from 'zod'
import { messageOf } from '../../text/errors.ts'
import { systemClock } from '../../time/clock.ts'
import { unlessAborted, withAnyOf, within } from '../../time/waiting.ts'
import { ChildTransport } from './child-transport.ts'
import type { Launch } from './definition.ts'

const PING_EVERY_MS = 30_000
const PING_MS = 20_000
const GOODBYE_MS = 1000
const MOST_PAGES = 100
/** The SDK's own limit is a minute. Ours come as signals. */
const UNLIMITED = { timeout: 2 ** 31 - 1 }

// The SDK's schema fails the whole list over one odd tool.
const toolPage = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() })

// Likewise a result, of a call that has taken effect, over one odd block or a null for what is absent.
const withoutNulls = (value: unknown) =>
  value && typeof value === 'object' ? Object.fromEntries(Object.entries(value).filter(([, it]) => it !== null)) : value
const block = z
  .preprocess(withoutNulls, ContentBlockSchema)
  .catch({ type: 'text', text: '[unknown content, not shown]' })
const callResult = z.preprocess(
  withoutNulls,
  z.object({
    content: z.array(block).default([]),
    structuredContent: CallToolResultSchema.shape.structuredContent.catch(undefined),
    isError: z.boolean().optional(),
  }),
)

/** The server had forgotten our session, so it didn't run the call. */
export const wasTurnedAway = (error: unknown): boolean =>
  error instanceof StreamableHTTPError && (error.code === 404 || error.code === 400)

interface Hooks {
  onOutput(text: string): void
  onToolsChanged(): void
}

/** One session with a server. */
export class Connection {
  kind: Launch['kind']
  readonly #launch: Launch
  readonly #hooks: Hooks
  readonly #life = new AbortController()
  #client!: Client
  #transport?: Transport
  #calls = 0
  #pings?: NodeJS.Timeout
  #probing?: Promise<void>

  constructor(launch: Launch, hooks: Hooks) {
    this.kind = launch.kind
    this.#launch = launch
    this.#hooks = hooks
  }

  /** Aborts, with the cause, when the session is lost or closed. */
  get signal(): AbortSignal {
    return this.#life.signal
  }

  get instructions(): string | undefined {
    return this.#client.getInstructions()
  }

  /** Call `close` afterwards, whatever comes of it. */
  async open(): Promise<void> {
    try {
      await this.#connect()
    } catch (error) {
      // As the specification advises: a server of the older kind refuses the first POST.
      const isOlder = error instanceof StreamableHTTPError && [400, 404, 405].includes(error.code ?? 0)
      if (this.kind !== 'url' || !isOlder) throw this.#explain(error)
      this.kind = 'sse'
      await this.#connect().catch((second) => {
        throw new Error(`${messageOf(this.#explain(second))}. Before that, ${messageOf(this.#explain(error))}`)
      })
    }
    this.signal.throwIfAborted()
    if (this.kind === 'url') this.kind = 'http'
    this.#client.onclose = () => this.#life.abort(this.#explain(new Error('it closed the connection')))
    this.#client.onerror = (error) => {
      // The event source would dial again by itself, into a session that was never initialised.
      if (error instanceof SseError) this.#life.abort(error)
      else void this.#probe()
    }
    // A server that is busy with a call may have no thread for a ping.
    if (this.kind !== 'code') this.#pings = setInterval(() => this.#calls || this.#probe(), PING_EVERY_MS).unref()
  }

  async listTools(): Promise<unknown[]> {
    const tools: unknown[] = []
    let cursor: string | undefined
    for (let pages = 0; pages < MOST_PAGES && this.#client.getServerCapabilities()?.tools; pages++) {
      const page = await this.#client.request({ method: 'tools/list', params: { cursor } }, toolPage).catch((error) => {
        throw this.#explain(error)
      })
      tools.push(...page.tools)
      if (!page.nextCursor || page.nextCursor === cursor) break
      cursor = page.nextCursor
    }
    return tools
  }

  async call(name: string, args: Record<string, unknown>, callSignal: AbortSignal): Promise<CallToolResult> {
    const request = { method: 'tools/call', params: { name, arguments: args } } as const
    this.#calls++
    try {
      // A signal that is only lent, since the SDK would cancel the call when the turn ends, long after its answer.
      return await withAnyOf([callSignal], (signal) =>
        this.#client.request(request, callResult, { ...UNLIMITED, signal }),
      )
    } catch (error) {
      // `fetch` fails with a TypeError, before the session is known to be lost.
      if (wasTurnedAway(error)) await this.#probe()
      else if (this.signal.aborted || error instanceof TypeError)
        throw new Error(
          `the server went away during the call, which may have taken effect: ${messageOf(this.signal.reason ?? error)}`,
        )
      throw error
    } finally {
      this.#calls--
    }
  }

  async close(): Promise<void> {
    const transport = this.#transport
    const wasLost = this.signal.aborted
    this.#life.abort(new Error('it was stopped'))
    clearInterval(this.#pings)
    if (transport instanceof StreamableHTTPClientTransport && !wasLost)
      await within(systemClock, GOODBYE_MS, transport.terminateSession()).catch(() => {})
    await transport?.close().catch(() => {})
  }

  async #connect(): Promise<void> {
    this.signal.throwIfAborted()
    const launch = this.#launch
    if (launch.kind === 'code') {
      const [ours, theirs] = InMemoryTransport.createLinkedPair()
      this.#transport = ours
      await launch.server.connect(theirs as never)
    } else if (launch.kind === 'stdio') {
      this.#transport = new ChildTransport(launch, this.#hooks.onOutput)
    } else {
      const Remote = this.kind === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport
      this.#transport = new Remote(new URL(launch.url), { requestInit: { headers: launch.headers } })
    }
    const { version } = createRequire(import.meta.url)('chimein/package.json')
    this.#client = new Client({ name: 'chimein', version })
    this.#client.setNotificationHandler(ToolListChangedNotificationSchema, this.#hooks.onToolsChanged)
    await unlessAborted(this.signal, this.#client.connect(this.#transport, UNLIMITED))
  }

  /** Gives the session up unless the server answers. A refusal to be pinged is an answer too. */
  #probe(): Promise<void> {
    const failed = (error: unknown) => {
      if (!(error instanceof McpError) || error.code === ErrorCode.RequestTimeout)
        this.#life.abort(this.#explain(error))
    }
    this.#probing ??= this.#client
      .ping({ timeout: PING_MS })
      .then(() => {}, failed)
      .finally(() => {
        this.#probing = undefined
      })
    return this.#probing
  }

  #explain(error: unknown): unknown {
    if (this.#transport instanceof ChildTransport && this.#transport.fault) return new Error(this.#transport.fault)
    const status = (error instanceof StreamableHTTPError || error instanceof SseError) && error.code
    if (!status || status < 400) return error
    const advice = status === 401 || status === 403 ? '. Check the key in its headers' : ''
    // Without the body, which is often a whole page, and may repeat what we sent.
    return new Error(`${error instanceof SseError ? 'SSE' : 'Streamable HTTP'} got status ${status}${advice}`)
  }
}
