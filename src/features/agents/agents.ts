import { z } from 'zod'
import type { Chat } from '../../history/chats.ts'
import type { AgentDefinition } from '../../sdk/agents.ts'
import type { ToolContext } from '../../sdk/context.ts'
import type { Logger } from '../../sdk/koishi.ts'
import { tool } from '../../sdk/tool.ts'
import type { Folder } from '../../toolbox/folder.ts'
import type { Brief } from '../../turn/brief.ts'
import type { Commission, Work } from '../../turn/work.ts'
import type { Preferences } from '../preferences/preferences.ts'
import { type Agent, checkAgent } from './definition.ts'
import { type AgentFile, followAgentFiles } from './files.ts'

const taskSchema = z.object({ task: z.string() })

interface Parts {
  dir: string
  preferences: Preferences
  logger: Logger
  timeoutMs: number
  isOffered(folder: Folder, asker: Commission): boolean
}

export const findAgent = (agents: Agent[], name: string | null | undefined): Agent | undefined =>
  agents.find((agent) => agent.name.toLowerCase() === name?.toLowerCase())

/** The personas and subagents, from files and from folders' code. */
export class Agents {
  /** Resolves, once the files are read, with the function that stops following them. */
  readonly following: Promise<() => Promise<void>>
  files: AgentFile[] = []
  readonly #parts: Parts
  readonly #fromCode = new Set<Agent>()
  #all: Agent[] = []

  constructor(parts: Parts) {
    this.#parts = parts
    this.following = followAgentFiles(parts.dir, parts.logger, (files) => {
      this.files = files
      this.#changed()
    })
  }

  /** Throws on a bad definition. Gives the function that takes it away. */
  add(folder: Folder, definition: AgentDefinition): () => void {
    const agent = { ...checkAgent(definition), folder }
    this.#fromCode.add(agent)
    this.#changed()
    return () => {
      this.#fromCode.delete(agent)
      this.#changed()
    }
  }

  /** With an asker, without those whose folder is unhealthy or closed to them. */
  personas(asker?: Commission): Agent[] {
    return this.#all.filter((agent) => agent.mode !== 'subagent' && this.#isOpen(agent, asker))
  }

  subagents(asker?: Commission): Agent[] {
    return this.#all.filter((agent) => agent.mode !== 'primary' && this.#isOpen(agent, asker))
  }

  /** A choice whose agent is gone counts as none. */
  personaIn(chat: Chat, asker?: Commission): Agent | undefined {
    const chosen = this.#parts.preferences.of(chat).agent
    return chosen ? findAgent(this.personas(asker), chosen) : undefined
  }

  /** What a persona and a subagent have in common. */
  briefOf(agent: Agent, work: Work, contextIn: (folder: Folder) => ToolContext): Brief {
    const { name, description, model, temperature, keeps, run, risk, folder } = agent
    if (!run || !folder) return { wish: { model, temperature }, keeps }
    folder.version.holdUntil(work.signal)
    const metadata = { risk, timeoutMs: this.#parts.timeoutMs }
    const own = tool(({ task }) => run(task, contextIn(folder)), { name, description, schema: taskSchema, metadata })
    return { standIn: { owner: folder, bundle: { name, tools: [own] } } }
  }

  #isOpen({ folder }: Agent, asker: Commission | undefined): boolean {
    if (!folder || !asker) return true
    void folder.refreshHealth()
    return !folder.problem && this.#parts.isOffered(folder, asker)
  }

  /** Of two with one name, the operator's file wins. The order is fixed, so that prompts can be cached. */
  #changed(): void {
    const byName = new Map<string, Agent>()
    for (const agent of [...this.files.flatMap(({ agent }) => agent ?? []), ...this.#fromCode]) {
      if (byName.has(agent.name.toLowerCase()))
        this.#parts.logger.warn('A second agent named %s is left out.', agent.name)
      else byName.set(agent.name.toLowerCase(), agent)
    }
    this.#all = [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1))
  }
}
