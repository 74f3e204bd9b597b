import { randomUUID } from 'node:crypto'
import { AIMessage, type AIMessageChunk, type ToolCall } from '@langchain/core/messages'
import { textOf } from './message-text.ts'
import type { Client, ModelRequest, ReceivedCall } from './protocols/client.ts'
import { withoutReasoning } from './reasoning.ts'
import { portableName } from './tool-fitting.ts'

/** A call whose arguments weren't a JSON object has `unreadable` set, and empty `args`. */
export type RepairedCall = ToolCall & { id: string; unreadable?: true }

/** `additional_kwargs.attached` of a repaired reply with calls. Only the model that it is `by` gets it back. */
export interface Attached {
  by: string
  kept: unknown
}

/** Some servers send nothing for no arguments, and some encode them twice. */
function readArguments(raw: unknown, depth = 2): ToolCall['args'] | undefined {
  if (raw === undefined || raw === null) return {}
  if (typeof raw === 'object') return Array.isArray(raw) ? undefined : raw
  if (typeof raw !== 'string') return
  if (!raw.trim()) return {}
  try {
    return depth ? readArguments(JSON.parse(raw), depth - 1) : undefined
  } catch {
    return undefined
  }
}

/** As raw as they can be had: LangChain sorts the invalid ones out of order, and completes cut arguments. */
function callsOf(reply: AIMessage): ReceivedCall[] {
  const raw = reply.additional_kwargs.tool_calls
  if (raw) return raw.map(({ id, function: call }) => ({ id, name: call?.name, args: call?.arguments }))
  const { tool_call_chunks: streamed, tool_calls = [], invalid_tool_calls = [] } = reply as AIMessageChunk
  return streamed?.length ? streamed : [...tool_calls, ...invalid_tool_calls]
}

function repairCalls(received: ReceivedCall[], { messages, tools }: ModelRequest): RepairedCall[] {
  const ids = new Set(messages.flatMap((message) => (message as AIMessage).tool_calls?.map(({ id }) => id) ?? []))
  return received.map((call) => {
    const id = call.id && !ids.has(call.id) ? call.id : `call_${randomUUID().slice(0, 8)}`
    ids.add(id)
    const tool = tools?.find((tool) => portableName(tool.function.name) === call.name)
    const name = tool?.function.name ?? (call.name || 'unnamed')
    const args = readArguments(call.args)
    return { type: 'tool_call', id, name, args: args ?? {}, ...(!args && { unreadable: true }) }
  })
}

/** Gives a reply one shape for all protocols: words with no reasoning in them, and calls with distinct ids. */
export function repairReply(reply: AIMessage, request: ModelRequest, client: Client, by: string): AIMessage {
  const received = client.callsOf?.(reply) ?? callsOf(reply)
  const { id, usage_metadata, response_metadata } = reply
  return new AIMessage({
    content: withoutReasoning(textOf(reply)),
    tool_calls: received.length ? repairCalls(received, request) : [],
    additional_kwargs: received.length ? { attached: { by, kept: client.keep(reply) } satisfies Attached } : {},
    response_metadata: { finish_reason: response_metadata.finish_reason },
    id,
    usage_metadata,
  })
}
