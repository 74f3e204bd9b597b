import { ChatAnthropic } from '@langchain/anthropic'
import {
  AIMessage,
  type BaseMessage,
  type ContentBlock,
  HumanMessage,
  SystemMessage,
  ToolMessage,
} from '@langchain/core/messages'
import { expectReply } from '../transport.ts'
import { type Connection, generate, NO_KEY, NO_TIMEOUT, withExtras } from './built-in.ts'
import type { Client } from './client.ts'

/** How many blocks before a breakpoint Anthropic looks for an earlier request's. */
const LOOK_BACK = 20

const BREAKPOINT = { cache_control: { type: 'ephemeral' } }

const blocksOf = ({ content }: BaseMessage): ContentBlock[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content

/** Anthropic finds a cached beginning only where a block ends, so each line of the history is one. */
function splitHistory(message: BaseMessage, stableLength: number): HumanMessage {
  const [first, ...rest] = blocksOf(message)
  const text = String(first?.text)
  const history = text
    .slice(0, stableLength)
    .split(/(?<=\n)(?! )/)
    .map((line, index, { length }) => {
      const isMarked = index === length - 1 || index === length - 1 - LOOK_BACK
      return { type: 'text', text: line, ...(isMarked && BREAKPOINT) }
    })
  return new HumanMessage({ content: [...history, { type: 'text', text: text.slice(stableLength) }, ...rest] })
}

/** Four at most: after the tools and the system prompt, twice in the history, and after the newest tool result. */
function withBreakpoints(messages: BaseMessage[]): BaseMessage[] {
  const transcript = messages.findLast(({ additional_kwargs }) => 'stableLength' in additional_kwargs)
  // A tool's one-off question would pay for a cache that nothing reads.
  if (!transcript) return messages
  return messages.map((message, index) => {
    const { stableLength } = message.additional_kwargs
    if (message === transcript && stableLength) return splitHistory(message, Number(stableLength))
    if (!index && SystemMessage.isInstance(message))
      return new SystemMessage({ content: [{ type: 'text', text: message.text, ...BREAKPOINT }] })
    if (index < messages.length - 1 || !ToolMessage.isInstance(message)) return message
    const result = { type: 'tool_result', tool_use_id: message.tool_call_id, content: message.text, ...BREAKPOINT }
    return new HumanMessage({ content: [result] })
  })
}

class MessagesModel extends ChatAnthropic {
  extraBody: Record<string, unknown> = {}

  protected override createStreamWithRetry(...[request, options]: Parameters<ChatAnthropic['createStreamWithRetry']>) {
    return super.createStreamWithRetry(withExtras(request, this.extraBody), options)
  }

  protected override async completionWithRetry(
    ...[request, options]: Parameters<ChatAnthropic['completionWithRetry']>
  ) {
    const answer = await super.completionWithRetry(withExtras(request, this.extraBody), options)
    expectReply(answer?.content)
    return answer
  }
}

/** Thinking blocks go back whole and in their places between the calls. */
function restore({ content, tool_calls = [] }: AIMessage, kept: ContentBlock[] | undefined): AIMessage {
  const calls = tool_calls.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: args }))
  const blocks = kept?.flatMap((block) => (block.type === 'tool_use' ? (calls.shift() ?? []) : block))
  return new AIMessage({ content: blocks ?? content, tool_calls })
}

/** Anthropic's Messages API. */
export function createClient({ profile, root, transport }: Connection): Client<ContentBlock[]> {
  const model = new MessagesModel({
    model: profile.name,
    temperature: profile.temperature,
    maxTokens: profile.maxTokens,
    apiKey: NO_KEY,
    anthropicApiUrl: root,
    maxRetries: 0,
    clientOptions: { fetch: transport.fetch, timeout: NO_TIMEOUT, openTelemetry: false },
  })
  model.extraBody = profile.extraBody
  return {
    ask: (request, onGrowth) => generate(model, { ...request, messages: withBreakpoints(request.messages) }, onGrowth),
    keep: (reply) => blocksOf(reply).filter(({ type, text }) => type !== 'text' || String(text).trim()),
    restore,
  }
}
