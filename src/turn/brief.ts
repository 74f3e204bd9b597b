import { mergeBundles, type OwnedBundle, type ToolFilter } from '../agent/offer.ts'
import type { AgentResult } from '../agent/run.ts'
import { type CallScope, settleCall } from '../agent/tool-call.ts'
import type { ModelWish } from '../models/roster.ts'
import type { ToolContext } from '../sdk/context.ts'
import type { ToolBundle } from '../sdk/folder.ts'
import type { Folder } from '../toolbox/folder.ts'
import type { TurnRecord } from './records.ts'
import type { Work } from './work.ts'

/** How a turn differs from a plain one, because of its persona, or because it is a subagent or a goal's step. */
export interface Brief {
  /** Joins the system prompt. */
  persona?: string
  /** Takes the place of the bot's character, and of all that it knows of the chat. */
  system?: string
  /** Stands just before the task. */
  context?: string
  /** The most model calls. With 1 it answers without tools. */
  maxSteps?: number
  wish?: ModelWish
  keeps?: ToolFilter
  /** The host's own tools for this turn. */
  bundles?: ToolBundle[]
  /** Has one tool, which takes `{ task }` and answers in place of the model. */
  standIn?: OwnedBundle
}

export type BriefOf = (turn: TurnRecord, work: Work, contextIn: (folder: Folder) => ToolContext) => Promise<Brief>

/** As a tool call, so that it has a call's rights and time limit, and isn't repeated after a crash. */
export async function runStandIn(
  scope: Omit<CallScope, 'offer'>,
  standIn: OwnedBundle,
  task: string,
): Promise<AgentResult> {
  const call = { type: 'tool_call', id: scope.context.requestId, name: standIn.bundle.name, args: { task } } as const
  const record = await settleCall({ ...scope, offer: mergeBundles([standIn]) }, call, [])
  const result = { steps: 0, toolCalls: [record] }
  if (record.status === 'ok') return { ...result, text: record.result, stop: 'direct' }
  return { ...result, text: '', stop: 'error', error: new Error(record.result.replace(/^Error: /, '')) }
}
