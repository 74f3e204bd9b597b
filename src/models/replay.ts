import { hash } from 'node:crypto'
import { AIMessage, type BaseMessage, HumanMessage, SystemMessage, ToolMessage } from '@langchain/core/messages'
import { textOf } from './message-text.ts'
import type { Client } from './protocols/client.ts'
import type { Attached } from './repair.ts'
import { portableName } from './tool-fitting.ts'

const portableId = (id = '') => (/^[\w-]{1,40}$/.test(id) ? id : `call_${hash('sha256', id).slice(0, 16)}`)

function resultsAfter(messages: BaseMessage[], index: number): ToolMessage[] {
  const results: ToolMessage[] = []
  for (let next = index + 1; ToolMessage.isInstance(messages[next]); next++) results.push(messages[next] as ToolMessage)
  return results
}

/** A reply and its results. Each call gets exactly one, and another model's calls lose what was attached. */
function replayExchange(reply: AIMessage, results: ToolMessage[], client: Client, by: string): BaseMessage[] {
  const attached = reply.additional_kwargs.attached as Attached | undefined
  const kept = attached?.by === by ? attached.kept : undefined
  const pairs = (reply.tool_calls ?? []).map(({ id, name, args }) => ({
    call: { id: kept ? (id ?? '') : portableId(id), name: portableName(name), args },
    content: results.find((result) => result.tool_call_id === id)?.content ?? 'Error: the call has no result.',
  }))
  const text = textOf(reply)
  if (!pairs.length) return text.trim() ? [new AIMessage(text)] : []
  return [
    client.restore(new AIMessage({ content: text, tool_calls: pairs.map(({ call }) => call) }), kept),
    ...pairs.map(({ call, content }) => new ToolMessage({ tool_call_id: call.id, name: call.name, content })),
  ]
}

/** A conversation as the model called `by` takes it: no empty reply, no result without its call, one system prompt. */
export function replay(messages: BaseMessage[], client: Client, by: string): BaseMessage[] {
  const system: BaseMessage[] = []
  const rest = messages.flatMap((message, index) => {
    if (AIMessage.isInstance(message)) return replayExchange(message, resultsAfter(messages, index), client, by)
    if (SystemMessage.isInstance(message)) system.push(message)
    return message.type === 'tool' || message.type === 'system' ? [] : message
  })
  return [...(system.length > 1 ? [new SystemMessage(system.map(({ text }) => text).join('\n'))] : system), ...rest]
}

/** Tells of earlier calls in words, for a thinking model that refuses any which lack its own reasoning. */
export function narrateCalls(messages: BaseMessage[]): BaseMessage[] | undefined {
  if (!messages.some(ToolMessage.isInstance)) return
  return messages.flatMap((message, index) => {
    if (ToolMessage.isInstance(message)) return []
    if (!AIMessage.isInstance(message) || !message.tool_calls?.length) return message
    const results = resultsAfter(messages, index)
    const lines = message.tool_calls.map(({ id, name, args }) => {
      const result = results.find(({ tool_call_id }) => tool_call_id === id)?.text
      return `[your call ${name} ${JSON.stringify(args)} gave]: ${JSON.stringify(result)}`
    })
    return new HumanMessage(lines.join('\n'))
  })
}
