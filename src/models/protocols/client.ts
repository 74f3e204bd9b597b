import type { BaseChatModelCallOptions } from '@langchain/core/language_models/chat_models'
import type { AIMessage, BaseMessage } from '@langchain/core/messages'

export interface ToolDefinition {
  type: 'function'
  function: { name: string; description: string; parameters: Record<string, unknown> }
}

export interface ModelRequest extends Pick<BaseChatModelCallOptions, 'stop' | 'tool_choice'> {
  messages: BaseMessage[]
  tools?: ToolDefinition[]
  signal: AbortSignal
}

/** A tool call as it arrived. */
export interface ReceivedCall {
  id?: string
  name?: string
  args?: unknown
}

/** Gets all the text that a stream has brought so far. */
export type OnGrowth = (soFar: string) => void

/** All that differs between protocols. */
export interface Client<Kept = unknown> {
  /** One request, which is streamed if there is an `onGrowth`. */
  ask(request: ModelRequest, onGrowth?: OnGrowth): Promise<AIMessage>
  /** The reply's calls in their order, where LangChain's own list won't do. */
  callsOf?(reply: AIMessage): ReceivedCall[]
  /** What the provider attached to a reply with calls and wants back, as JSON. */
  keep(reply: AIMessage): Kept
  /** A repaired reply as it goes back. `kept` is absent for another model's. */
  restore(reply: AIMessage, kept: Kept | undefined): AIMessage
}
