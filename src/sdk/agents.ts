import type { z } from 'zod'
import type { ToolContext } from './context.ts'
import type { Risk } from './tool.ts'

/** What a file in `data/agents` holds, for a folder to give in code. */
export interface AgentDefinition<Settings extends z.ZodType = z.ZodType> {
  /** Letters, digits, `_` and `-`. */
  name: string
  /** What the model reads to decide when to hand this agent a task, and what `/agents` shows. */
  description: string
  /** `primary` is a persona, which a chat chooses with `/agent`. `all` is both. `subagent` unless set. */
  mode?: 'primary' | 'subagent' | 'all'
  prompt?: string
  /** A profile's name, or a model's. The chat's own unless set. */
  model?: string
  temperature?: number
  /** Names or globs of the tools and folders that it may use, or `{ name: false }` for those that it may not. */
  tools?: string[] | Record<string, boolean>
  /** Does the task in place of the model, and gives the result. It may throw to fail. */
  run?(task: string, ctx: ToolContext<Settings>): string | Promise<string>
  /** Of `run`, which has the rights of a tool call. `write` unless set. */
  risk?: Risk
}
