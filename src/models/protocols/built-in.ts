// What the clients of the built-in protocols share.
import type { BaseChatModel } from '@langchain/core/language_models/chat_models'
import type { AIMessage } from '@langchain/core/messages'
import type { ChatGenerationChunk } from '@langchain/core/outputs'
import { ModelFault } from '../faults.ts'
import type { Profile } from '../profiles.ts'
import type { Transport } from '../transport.ts'
import type { ModelRequest, OnGrowth } from './client.ts'

/** What a built-in protocol's client is made from. */
export interface Connection {
  profile: Profile
  /** The base URL as the protocol wants it. */
  root: string
  transport: Transport
}

// The transport sends the key and `Endpoint` keeps the time. Left unset, the clients would look for their own.
export const NO_KEY = 'none'
export const NO_TIMEOUT = 2 ** 31 - 1

/** What LangChain's models for both of OpenAI's protocols are made with. */
export const openAiFields = ({ profile, root, transport }: Connection) => ({
  model: profile.name,
  temperature: profile.temperature,
  maxTokens: profile.maxTokens,
  apiKey: NO_KEY,
  timeout: NO_TIMEOUT,
  maxRetries: 0,
  configuration: { baseURL: root, fetch: transport.fetch },
})

type Fields = Record<string, unknown>

const isObject = (value: unknown): value is Fields => typeof value === 'object' && !!value && !Array.isArray(value)

/** Lays `MODEL_EXTRA_BODY` over a request. */
export function withExtras<Body extends object>(body: Body, extras: Fields): Body {
  const merged = { ...body } as Fields
  for (const [key, value] of Object.entries(extras)) {
    const before = merged[key]
    merged[key] = isObject(value) && isObject(before) ? withExtras(before, value) : (value ?? undefined)
  }
  return merged as Body
}

/**
 * Asks one of our own LangChain models. It goes past `invoke`, whose callbacks cost time on each call,
 * and would send chats to LangSmith on a machine where another program's variables switch that on.
 */
export async function generate(
  model: BaseChatModel,
  { messages, ...options }: ModelRequest,
  onGrowth: OnGrowth | undefined,
): Promise<AIMessage> {
  const whole = onGrowth
    ? await join(model._streamResponseChunks(messages, options), onGrowth)
    : (await model._generate(messages, options)).generations[0]
  const reply = whole?.message as AIMessage | undefined
  if (reply) reply.response_metadata = { ...whole?.generationInfo, ...reply.response_metadata }
  const hasEnded = !onGrowth || reply?.response_metadata.finish_reason || reply?.usage_metadata?.total_tokens
  if (!reply || !(hasEnded || reply.response_metadata.status)) throw new ModelFault('passing', 'the answer was cut off')
  return reply
}

async function join(chunks: AsyncIterable<ChatGenerationChunk>, onGrowth: OnGrowth) {
  let whole: ChatGenerationChunk | undefined
  let text = ''
  for await (const chunk of chunks) {
    whole = whole?.concat(chunk) ?? chunk
    text += chunk.message.text
    onGrowth(text)
  }
  return whole
}
