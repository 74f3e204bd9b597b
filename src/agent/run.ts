import type { AIMessage, BaseMessage } from '@langchain/core/messages'
import type { ModelOptions } from '../models/models.ts'
import type { ToolRuntime } from '../sdk/tool.ts'
import type { Clock } from '../time/clock.ts'
import type { Span } from '../trace/span.ts'
import type { Offer, OfferedTool } from './offer.ts'

/** What a run has done so far. Run again on the same journal, it repeats nothing that is written there. */
export interface Journal {
  read<Entry>(key: string): Entry | undefined
  /** The entry is on disk before the next model call, tool call or send. */
  write(key: string, entry: unknown): void
  /** It waits out a full disk or a locked database. `at once` is for what has already happened outside. */
  commit(when?: 'at once'): Promise<void>
}

/** The host's rules, the same for every run. */
export interface Rules {
  toolTimeoutMs: number
  /** Past this size of all tool schemas, bundles are shown as an index. */
  schemaBytes: number
  clock: Clock
  redact(text: string): string
}

/** A call that is about to run. Its `number` in the turn is the same when the turn runs again. */
export interface IntendedCall {
  number: number
  offered: OfferedTool
  args: Record<string, unknown>
}

/** Ends a run without ending its turn, which runs again from its journal once `until` resolves. */
export class Waiting extends Error {
  readonly until: Promise<unknown>

  constructor(until: Promise<unknown>) {
    super('waiting for an approval')
    this.until = until
  }
}

/** All that differs from one run of the graph to the next. */
export interface AgentRun {
  offer: Offer
  rules: Rules
  journal: Journal
  context: ToolRuntime['context']
  signal: AbortSignal
  span: Span
  /** The most model calls, up to the host's own bound. */
  maxSteps?: number
  /** Gets the run's own messages so far: its tool calls and their results. The prompt is the caller's to put in front. */
  callModel(steps: BaseMessage[], options: ModelOptions): Promise<AIMessage>
  /** Gives the reason why a call may not run, or nothing if it may. Rejects with `Waiting` if someone must decide. */
  permit(call: IntendedCall): Promise<string | undefined>
  /** Whether a tool has given the answer already, so that silence is fine. */
  hasAnswered(): boolean
}

export interface ToolCallRecord {
  id: string
  name: string
  args: Record<string, unknown>
  /** `unknown`: a crash cut it off. `refused`: it never ran. */
  status: 'ok' | 'failed' | 'refused' | 'timeout' | 'unknown'
  /** What the model was told. */
  result: string
  artifact?: unknown
  returnDirect?: boolean
}

export type StopReason =
  /** The model ended its turn. */
  | 'done'
  /** A `returnDirect` tool gave the text. */
  | 'direct'
  /** The calls or steps ran out. There is text if the model used its last chance. */
  | 'limit'
  /** The model said nothing, twice. */
  | 'empty'
  | 'aborted'
  /** The model failed, and `error` says how. */
  | 'error'

export interface AgentResult {
  text: string
  /** How many times the model answered. */
  steps: number
  toolCalls: ToolCallRecord[]
  stop: StopReason
  error?: unknown
}
