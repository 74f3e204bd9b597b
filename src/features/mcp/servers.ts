import { join } from 'node:path'
import type { Environment } from '../../config/environment.ts'
import { readTextFile } from '../../files/read.ts'
import { watchFile } from '../../files/watch.ts'
import type { KeyValueStore } from '../../sdk/context.ts'
import { Logger } from '../../sdk/koishi.ts'
import { messageOf } from '../../text/errors.ts'
import { warnOfNew } from '../../text/warnings.ts'
import { systemClock } from '../../time/clock.ts'
import { within } from '../../time/waiting.ts'
import type { Toolbox } from '../../toolbox/toolbox.ts'
import type { Definition } from './definition.ts'
import type { ServerFile } from './file.ts'
import type { Server } from './server.ts'
import { type ServerState, stateOfUnusable } from './state.ts'

/** Under the time that a folder's `apply` has. */
const ADDING_MS = 2000

export const serverFilePath = (dataDir: string): string => join(dataDir, 'mcp.json')

interface Parts {
  dataDir: string
  environment: Environment
  toolbox: Toolbox
  memory: KeyValueStore
}

/** Runs the servers that `mcp.json` and folders ask for, each as a bundle. */
export class McpServers {
  /** Why the last save of `mcp.json` can't be read. The version before it stays in force. */
  fileProblem: string | undefined
  readonly #parts: Parts
  readonly #logger = new Logger('mcp')
  readonly #warn = warnOfNew(this.#logger)
  readonly #inCode = new Map<string, Definition>()
  readonly #running = new Map<string, { server: Server; withdraw(): void }>()
  readonly #stopping = new Map<Server, Promise<void>>()
  readonly #stopWatching: () => Promise<void>
  #text = ''
  #file: ServerFile = { servers: [], warnings: [] }
  #changes: Promise<void> = Promise.resolve()
  #isClosed = false

  constructor(parts: Parts) {
    this.#parts = parts
    const reload = () => this.#change(() => this.#read())
    this.#stopWatching = watchFile(serverFilePath(parts.dataDir), reload)
    parts.environment.on('change', reload)
    parts.toolbox.waitFor(reload())
  }

  /** Those in the file, in its order, and then those from code. */
  states(): ServerState[] {
    return this.#wanted().flatMap((wanted) =>
      'launch' in wanted ? (this.#running.get(wanted.name)?.server.state ?? []) : stateOfUnusable(wanted),
    )
  }

  /** Ends a server and starts it anew. Resolves once that has begun. */
  restart(name: string): Promise<void> {
    return this.#change(() => this.#retire(name, false))
  }

  /** Adds a server from code, and gives the function that takes it away. */
  add(definition: Definition): () => void {
    const { name } = definition
    if (this.#inCode.has(name)) throw new Error(`There is already an MCP server named ${name}.`)
    this.#inCode.set(name, definition)
    void this.#change()
    return () => {
      this.#inCode.delete(name)
      void this.#change()
    }
  }

  /** Resolves once a server that was just added has its tools on offer, or has had its time. */
  tried(name: string): Promise<void> {
    const tried = this.#changes.then(() => this.#running.get(name)?.server.tried)
    return within(systemClock, ADDING_MS, tried).catch(() => {})
  }

  readonly close = async (): Promise<void> => {
    this.#isClosed = true
    await Promise.all([this.#stopWatching(), this.#change()])
    await Promise.all([...this.#stopping.keys()].map((server) => server.stop()))
  }

  /** The operator's entry hides a folder's server of the same name. */
  #wanted(): ServerFile['servers'] {
    const { servers } = this.#file
    const isHidden = ({ name }: Definition) => servers.some((entry) => entry.name === name)
    return this.#isClosed ? [] : [...servers, ...[...this.#inCode.values()].filter((server) => !isHidden(server))]
  }

  /** One change at a time, each followed by whatever starts and stops it calls for. */
  #change(act?: () => unknown): Promise<void> {
    this.#changes = this.#changes
      .then(act)
      .then(() => this.#align())
      .catch((error) => this.#logger.error('%s', messageOf(error)))
    return this.#changes
  }

  async #read(): Promise<void> {
    const { dataDir, environment, memory } = this.#parts
    const read = async (text: string) => {
      this.#file = text ? (await import('./file.ts')).readServerFile(text, environment) : { servers: [], warnings: [] }
      this.#text = text
    }
    const before = this.#file.servers
    try {
      await read(readTextFile(serverFilePath(dataDir)))
      this.fileProblem = undefined
    } catch (error) {
      this.fileProblem = messageOf(error)
      // It may be .env that has changed.
      await read(this.#text)
    }
    const { servers, warnings } = this.#file
    this.#warn([
      ...(this.fileProblem ? [`mcp.json can't be read: ${this.fileProblem}`] : []),
      ...servers.flatMap((entry) =>
        'problem' in entry ? `${entry.name} in mcp.json is left out: ${entry.problem}` : [],
      ),
      ...warnings,
    ])
    for (const { name } of before) if (!servers.some((entry) => entry.name === name)) await memory.delete(name)
  }

  async #align(): Promise<void> {
    const definitions = () => this.#wanted().filter((wanted) => 'launch' in wanted)
    const isSame = (a: Definition, b: Definition) =>
      a.launch.kind === 'code' ? a === b : a.name === b.name && a.revision === b.revision
    // Loaded first, so that no turn falls between a server's old bundle and its new one.
    const code = definitions().length ? await Promise.all([import('./server.ts'), import('./bundle.ts')]) : undefined
    for (const [name, { server }] of this.#running) {
      if (!definitions().some((wanted) => isSame(wanted, server.definition))) this.#retire(name, true)
    }

    for (const definition of definitions()) {
      const { name } = definition
      if (!code || this.#running.has(name)) continue
      const [{ Server }, { bundleOf }] = code
      const { environment, memory, toolbox } = this.#parts
      const server = new Server(definition, { memory, redact: environment.redact })
      // The one before it may hold a port or a lock.
      const forerunners = [...this.#stopping].filter(([old]) => old.definition.name === name)
      await server.start(Promise.all(forerunners.map(([, stopped]) => stopped)))
      const withdraw = toolbox.addBuiltIn(`mcp:${name}`, { build: (ctx) => bundleOf(server, ctx) }, name)
      this.#running.set(name, { server, withdraw })
    }
  }

  #retire(name: string, afterCalls: boolean): void {
    const { server, withdraw } = this.#running.get(name) ?? {}
    if (!server) return
    withdraw?.()
    this.#running.delete(name)
    this.#stopping.set(
      server,
      server.stop({ afterCalls }).finally(() => this.#stopping.delete(server)),
    )
  }
}
