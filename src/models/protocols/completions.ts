import { AIMessage, type BaseMessage } from '@langchain/core/messages'
import { ChatOpenAICompletions, type OpenAIClient } from '@langchain/openai'
import { messageOf } from '../../text/errors.ts'
import { expectReply } from '../transport.ts'
import { type Connection, generate, openAiFields, withExtras } from './built-in.ts'
import type { Client } from './client.ts'

type Request = OpenAIClient.ChatCompletionCreateParams & { originals?: BaseMessage[] }
type Details = { reasoning_details?: { format?: string }[] }

/** Thinking models answer 400 unless this comes back with their calls. LangChain drops it. */
interface Kept {
  reasoning_content?: unknown
  reasoning_details?: unknown
  /** Each call's further fields, such as `extra_content`. */
  calls: object[]
}

function restoreAttachments(sent: OpenAIClient.ChatCompletionMessageParam, original: BaseMessage | undefined) {
  const kept = original?.additional_kwargs.kept as Kept | undefined
  if (!kept || sent.role !== 'assistant') return sent
  const { calls, ...reasoning } = kept
  return { ...sent, ...reasoning, tool_calls: sent.tool_calls?.map((call, index) => ({ ...calls[index], ...call })) }
}

/** Some servers name no role. And LangChain joins all strings, so a detail's format may come only once. */
async function* tidied(chunks: AsyncIterable<OpenAIClient.ChatCompletionChunk>) {
  const formatted = new Set<unknown>()
  for await (const chunk of chunks) {
    const [choice] = chunk.choices ?? []
    if (choice) choice.delta = { ...choice.delta, role: 'assistant' }
    for (const detail of (choice?.delta as Details | undefined)?.reasoning_details ?? []) {
      const { type, index } = detail as { type?: string; index?: number }
      if (formatted.has(`${type} ${index}`)) detail.format = undefined
      formatted.add(`${type} ${index}`)
    }
    yield chunk
  }
}

function withDetails<Message extends BaseMessage>(message: Message, { reasoning_details }: Details): Message {
  if (reasoning_details) message.additional_kwargs.reasoning_details = reasoning_details
  return message
}

class CompatibleModel extends ChatOpenAICompletions {
  readonly #connection: Connection
  // Newer models refuse `max_tokens`, and many other servers know nothing else.
  #needsNewCap = false

  constructor(connection: Connection) {
    super(openAiFields(connection))
    this.#connection = connection
  }

  override invocationParams(options?: this['ParsedCallOptions'], extra?: { streaming?: boolean }) {
    return { ...super.invocationParams(options, extra), originals: (options as Partial<Request>)?.originals }
  }

  /** Straight to the transport. OpenAI's client would build headers, retries and timers that we don't use. */
  override async completionWithRetry(request: Request, options?: OpenAIClient.RequestOptions): Promise<never> {
    const { profile, root, transport } = this.#connection
    const { originals, max_tokens, ...rest } = request
    const cap =
      this.#needsNewCap || 'max_completion_tokens' in profile.extraBody ? 'max_completion_tokens' : 'max_tokens'
    const messages = rest.messages.map((sent, index) => restoreAttachments(sent, originals?.[index]))
    const body = withExtras({ ...rest, ...(max_tokens && { [cap]: max_tokens }), messages }, profile.extraBody)
    const url = `${root}/chat/completions`
    const init = { method: 'POST', body: JSON.stringify(body), signal: options?.signal }
    try {
      if (request.stream) return tidied(await transport.events(url, init)) as never
      const answer = await transport.json<OpenAIClient.ChatCompletion | null>(url, init)
      expectReply(answer?.choices?.length)
      return answer as never
    } catch (error) {
      if (cap !== 'max_tokens' || !/max_tokens.*max_completion_tokens'? instead/.test(messageOf(error))) throw error
      this.#needsNewCap = true
      return this.completionWithRetry(request, options)
    }
  }

  protected override _convertCompletionsMessageToBaseMessage(
    message: OpenAIClient.ChatCompletionMessage & Details,
    response: OpenAIClient.ChatCompletion,
  ) {
    const converted = super._convertCompletionsMessageToBaseMessage({ ...message, role: 'assistant' }, response)
    return withDetails(converted, message)
  }

  protected override _convertCompletionsDeltaToBaseMessageChunk(
    delta: Details,
    chunk: OpenAIClient.ChatCompletionChunk,
  ) {
    return withDetails(super._convertCompletionsDeltaToBaseMessageChunk(delta, chunk), delta)
  }
}

/** Any server that speaks OpenAI's Chat Completions. */
export function createClient(connection: Connection): Client<Kept> {
  const model = new CompatibleModel(connection)
  return {
    ask: (request, onGrowth) => generate(model, Object.assign({ originals: request.messages }, request), onGrowth),
    keep: ({ additional_kwargs: { reasoning_content, reasoning_details, tool_calls = [] } }) => ({
      reasoning_content: reasoning_content ?? undefined,
      reasoning_details,
      calls: tool_calls.map(({ id: _, index: __, function: ___, ...further }) => further),
    }),
    restore: ({ content, tool_calls }, kept) => new AIMessage({ content, tool_calls, additional_kwargs: { kept } }),
  }
}
