import { PassThrough } from 'node:stream'
import { type BaseMessageLike, coerceMessageLikeToMessage } from '@langchain/core/messages'
import type { AgentResult, ToolCallRecord } from '../agent/run.ts'
import { type App, startApp } from '../app.ts'
import { connectorsFor } from '../chat/connect.ts'
import { type LocalMessage, LocalPlatform } from '../chat/local-bot.ts'
import type { Host } from '../host.ts'
import type { ToolDefinition } from '../models/models.ts'
import type { PluginOptions } from '../plugin.ts'
import type { InProcessServer, McpOptions } from '../sdk/mcp.ts'
import type { FolderExports } from '../toolbox/exports.ts'
import { describeProblem } from '../toolbox/problem.ts'
import type { Overrides } from '../turn/respond.ts'
import { type Asker, arrive, PLATFORM } from './asker.ts'
import { callDirectly, withOffer } from './direct-calls.ts'
import { type BotOptions, readOptions } from './options.ts'

export interface TurnOptions extends Asker, Pick<Overrides, 'model' | 'maxSteps' | 'signal' | 'context'> {
  input: string
  /** Earlier messages. With neither this nor `chat`, the turn has no history. */
  history?: BaseMessageLike[]
  /** What tools find in `ctx.values`. */
  values?: Record<string, unknown>
}

export interface LibraryOptions extends BotOptions {
  /** Gets what is sent to a program's own chats: replies, and what tools, tasks and jobs send. */
  onMessage?(message: LocalMessage): void
}

/** Chimein within a program. It installs no signal or error handlers, and reads no `.env`. */
export class ChimeinBot {
  readonly #options: PluginOptions
  readonly #onMessage: (message: LocalMessage) => void
  readonly #folders = new Map<string, FolderExports>()
  #app?: App

  /** Throws on a bad setting. */
  constructor(options: LibraryOptions) {
    this.#options = readOptions(options)
    this.#onMessage = options.onMessage ?? (() => {})
  }

  /**
   * Adds what a tool folder would export (`build`, `jobs`, `apply` and so on), or replaces the one of that name.
   * Once the bot runs, it rejects if that can't be loaded.
   */
  async use(name: string, exports: FolderExports): Promise<void> {
    if (this.#app) {
      await this.#host.parts.toolbox.register(name, exports)
      this.#checkLoaded(name)
    }
    this.#folders.set(name, exports)
  }

  /** Adds an MCP server that runs in this process, or replaces the one of that name, as `use` does with a folder. */
  addMcpServer(name: string, server: InProcessServer, options?: McpOptions): Promise<void> {
    return this.use(`mcp-${name}`, { apply: (_, ctx) => ctx.addMcpServer(name, server, options) })
  }

  /** Opens the data folder, loads the folders, and joins the platforms in `ADAPTERS`. Rejects with all undone. */
  async start(): Promise<void> {
    const { settings, environment } = this.#options
    const own = new LocalPlatform({ platform: PLATFORM, name: settings.BOT_NAME, show: this.#onMessage })
    const connectors = [own.connect, ...(await connectorsFor(settings, environment))]
    this.#app = await startApp(this.#options, connectors, this.#folders)
    try {
      for (const name of this.#folders.keys()) this.#checkLoaded(name)
    } catch (error) {
      await this.stop()
      throw error
    }
  }

  /** Gives running work a few seconds, then closes the data folder. */
  async stop(): Promise<void> {
    const app = this.#app
    this.#app = undefined
    await app?.stop()
  }

  /** Runs one turn. A failure of the model is in the result. It rejects only if a rule kept the turn from starting. */
  runTurn(options: TurnOptions): Promise<AgentResult> {
    return this.#turn(options)
  }

  /** Like `runTurn`, with the text in pieces as the model writes it. */
  streamTurn(options: TurnOptions): { text: AsyncIterable<string>; result: Promise<AgentResult> } {
    const text = new PassThrough({ objectMode: true })
    const result = this.#turn(options, (piece) => text.write(piece))
    result.catch(() => {}).finally(() => text.end())
    return { text, result }
  }

  /** The tools that this asker would be offered, in OpenAI's form, with their JSON schemas. */
  toolSchemas(asker: Asker = {}): Promise<ToolDefinition['function'][]> {
    return withOffer(this.#host, asker, ({ tools }) =>
      structuredClone([...tools.values()].map(({ definition }) => definition.function)),
    )
  }

  /** Calls a tool with no model. A refusal or a failure is in the result's `status`. */
  callTool(name: string, args: Record<string, unknown> = {}, asker: Asker = {}): Promise<ToolCallRecord> {
    return callDirectly(this.#host, asker, name, args)
  }

  /** The contexts of a chat, as `/new` and `/sessions` manage them. It takes a `sessionId`, or the name of a program's chat. */
  sessions(name: string) {
    const { chats, sessions } = this.#host.parts
    const chat = chats.find(name) ?? chats.find(`${PLATFORM}:${name}`)
    if (!chat) throw new Error(`the bot has never seen the chat ${name}`)
    return {
      list: async () => sessions.list(chat),
      start: async (title?: string) => sessions.start(chat, title),
      switchTo: async (number: number) => sessions.switchTo(chat, number),
      archive: async (number: number) => sessions.archive(chat, number),
      delete: (number: number) => sessions.delete(chat, number),
    }
  }

  get #host(): Host {
    if (!this.#app) throw new Error('the bot is not running: call start() first')
    return this.#app.host
  }

  #checkLoaded(name: string): void {
    const problem = this.#host.parts.toolbox.states().find((state) => state.name === name)?.loadProblem
    if (problem && problem.kind !== 'loading') throw new Error(`${name}: ${describeProblem(problem)}`)
  }

  async #turn(
    { input, history, values = {}, chat, user, ...overrides }: TurnOptions,
    onText?: (piece: string) => void,
  ): Promise<AgentResult> {
    if (!input?.trim()) throw new Error('a turn needs an input')
    if (overrides.maxSteps !== undefined && !(overrides.maxSteps >= 1)) throw new Error('maxSteps must be 1 or more')
    overrides.signal?.throwIfAborted()
    const { turns, store } = this.#host.parts
    const arrival = arrive(this.#host, { chat, user }, input)
    const turn = turns.record(arrival, 'program')
    const earlier = (history ?? (chat ? undefined : []))?.map(coerceMessageLikeToMessage)
    const result = await turns.answer(turn, turn.createdAt, values, { ...overrides, history: earlier, onText })
    if (result) return result
    const { outcome } = store.get<{ outcome: string | null }>('SELECT outcome FROM turns WHERE id = ?', turn.id) ?? {}
    throw new Error(`the turn didn't run (${outcome ?? 'the bot is stopping'})`)
  }
}

export const createBot = (options: LibraryOptions = {}): ChimeinBot => new ChimeinBot(options)
