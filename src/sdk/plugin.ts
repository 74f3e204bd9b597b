import type { Session } from 'koishi'
import type { z } from 'zod'
import type { AgentDefinition } from './agents.ts'
import type { Content, FolderContext } from './context.ts'
import type { ChimeinEvents } from './events.ts'
import type { InProcessServer, McpOptions } from './mcp.ts'
import type { MemoryRegistrations } from './memory.ts'
import type { CreateModel } from './models.ts'
import type { Panel } from './panel.ts'

type Awaitable<Value> = Value | Promise<Value>

export interface ButtonPress {
  id: string
  /** What the pattern matched, with its groups. */
  match: RegExpExecArray
  sessionId: string
  userId: string
  userName: string
}

/** A chat, and in it perhaps a person to mention; or a person to write to directly. */
export type Target = ({ sessionId: string; userId?: string } | { platform: string; userId: string }) & {
  /** A trigger fires once for each target and period. Unless this is set, each scheduled check is a period. */
  period?: string
}

export type Trigger<Found extends Target = Target> = {
  /** What `/proactive` calls it. */
  name: string
  description?: string
  /** Names whom to write to now. Those who have the trigger switched off are skipped. */
  check(): Awaitable<Found[]>
} & ({ cron: string; timezone?: string } | { everyMs: number }) &
  (
    | { /** Giving nothing skips the target. */ message(target: Found): Awaitable<Content | undefined> }
    | {
        /** A task for the agent, whose reply goes to the target. */ task(target: Found): Awaitable<string | undefined>
      }
  )

/** People's choices about this folder's triggers, the same that `/proactive` makes. */
export interface Proactive {
  set(trigger: string, person: { platform: string; userId: string }, isOn: boolean): Promise<void>
  /** Nothing, where the person has made no choice. */
  get(trigger: string, person: { platform: string; userId: string }): Promise<boolean | undefined>
  /** All who have switched it on, as targets for direct messages. */
  subscribers(trigger: string): Promise<{ platform: string; userId: string }[]>
}

/** Nothing or `true` passes, `{ text }` rewrites, and `false` or `{ trip }` blocks. The reason is for the log. */
export type Verdict = undefined | boolean | { text: string } | { trip: string }

/** It has 5 s. One that throws or hangs blocks. */
export type Check = (text: string, about: { sessionId: string; userId: string | undefined }) => Awaitable<Verdict>

/** What `apply` gets. All that it registers is undone when the folder is reloaded or removed. */
export interface PluginContext<Settings extends z.ZodType = z.ZodType>
  extends FolderContext<Settings>,
    MemoryRegistrations {
  /** The `sessionId` of the chat that a Koishi session is in. */
  sessionIdOf(session: Session): string | undefined
  /** From middleware: adds JSON values to `ctx.values` of the turn that this message starts. */
  handOn(session: Session, values: Record<string, unknown>): void
  /**
   * Handles presses of `h('button', { id }, 'Label')` whose id matches; what it gives is the reply.
   * On a platform without buttons, typing the label counts as a press.
   */
  onButton(pattern: string | RegExp, handle: (press: ButtonPress) => Awaitable<Content | undefined>): void
  trigger<Found extends Target>(trigger: Trigger<Found>): void
  readonly proactive: Proactive
  /** Makes `name` a value for `MODEL_PROVIDER` and `MODEL_<PROFILE>_PROVIDER`. */
  addProvider(name: string, create: CreateModel): void
  /** Adds a persona or a subagent, as a file in `data/agents` would. Throws on a bad definition. */
  addAgent(agent: AgentDefinition<Settings>): void
  /**
   * Offers an MCP server's tools as `<name>__<tool>`, and resolves once they are there. Throws on a bad option
   * or a name that is taken.
   */
  addMcpServer(name: string, server: InProcessServer, options?: McpOptions): Promise<void>
  /** Adds a page to the web console. */
  addPanel(panel: Panel): void
  on<Name extends keyof ChimeinEvents>(name: Name, listener: (event: ChimeinEvents[Name]) => unknown): void
  /** Checks the words that a turn answers, before any model call. */
  checkInput(name: string, check: Check): void
  /** Checks the text of all that leaves: replies, and what tools, jobs, triggers and folders' commands send. */
  checkOutput(name: string, check: Check): void
}

/** One entry of a folder's `cli` export, run as `chimein FOLDER NAME [args…]`. It may throw to fail. */
export interface CliCommand<Settings extends z.ZodType = z.ZodType> {
  description: string
  /** A string that it gives is printed. */
  run(args: string[], ctx: Omit<FolderContext<Settings>, 'chat' | 't'>): unknown
}
