import { AIMessage } from '@langchain/core/messages'
import { ChatOpenAIResponses, type OpenAIClient } from '@langchain/openai'
import { messageOf } from '../../text/errors.ts'
import { serverError } from '../faults.ts'
import { expectReply } from '../transport.ts'
import { type Connection, generate, openAiFields, withExtras } from './built-in.ts'
import type { Client } from './client.ts'

type Item = OpenAIClient.Responses.ResponseOutputItem
type Answer = OpenAIClient.Responses.Response

/** LangChain needs `annotations`, which other vendors leave out. */
function tidy(answer: Answer | undefined): void {
  expectReply(answer?.output)
  for (const item of answer?.output ?? []) {
    if (item.type !== 'message') continue
    for (const part of item.content) if (part.type === 'output_text') part.annotations ??= []
  }
}

async function* checked(events: AsyncIterable<OpenAIClient.Responses.ResponseStreamEvent>) {
  for await (const event of events) {
    if (event.type === 'error') throw serverError(event)
    if (event.type === 'response.failed') throw serverError(event.response.error)
    if (event.type === 'response.completed' || event.type === 'response.incomplete') tidy(event.response)
    yield event
  }
}

class StatelessModel extends ChatOpenAIResponses {
  extraBody: Record<string, unknown> = {}
  #reasons = true

  /** LangChain drops a choice that names no tool. */
  override invocationParams(options?: this['ParsedCallOptions']) {
    const params = super.invocationParams(options)
    const choice = options?.tool_choice === 'any' ? 'required' : options?.tool_choice
    return choice === 'none' || choice === 'required'
      ? { ...params, tool_choice: choice as 'none' | 'required' }
      : params
  }

  /** The vendor stores no chat, so reasoning has to travel with us, encrypted. */
  override async completionWithRetry(
    request: OpenAIClient.Responses.ResponseCreateParams,
    options?: OpenAIClient.RequestOptions,
  ): Promise<never> {
    const include = this.#reasons ? ['reasoning.encrypted_content'] : undefined
    try {
      const body = withExtras({ ...request, store: false, include }, this.extraBody)
      const answer = await super.completionWithRetry(body as never, { signal: options?.signal })
      if (request.stream) return checked(answer) as never
      tidy(answer as unknown as Answer)
      return answer as never
    } catch (error) {
      if (!include || !/encrypted content is not supported/i.test(messageOf(error))) throw error
      this.#reasons = false
      return this.completionWithRetry(request, options)
    }
  }
}

const itemsOf = (reply: AIMessage) => (reply.response_metadata.output ?? []) as Item[]

/** An id without its encrypted reasoning would name something that the vendor never stored. */
function keep(reply: AIMessage): object[] {
  const items = itemsOf(reply)
  if (items.some((item) => item.type === 'reasoning' && item.encrypted_content)) return items
  return items.filter(({ type }) => type !== 'reasoning').map(({ id: _, ...item }) => item)
}

function restore({ text, tool_calls = [] }: AIMessage, kept: object[] | undefined): AIMessage {
  const calls = tool_calls.map(({ id, name, args }) => ({
    type: 'function_call',
    call_id: id,
    name,
    arguments: JSON.stringify(args),
  }))
  const output = (kept as Item[] | undefined)?.map((item) =>
    item.type === 'function_call' ? { ...item, ...calls.shift() } : item,
  ) ?? [...(text ? [{ type: 'message', role: 'assistant', content: text }] : []), ...calls]
  return new AIMessage({ content: text, response_metadata: { output } })
}

/** OpenAI's Responses API. */
export function createClient(connection: Connection): Client<object[]> {
  // Strict mode, the default here, would make every optional argument required.
  const model = new StatelessModel({ ...openAiFields(connection), supportsStrictToolCalling: false })
  model.extraBody = connection.profile.extraBody
  return {
    async ask({ stop: _, ...request }, onGrowth) {
      const reply = await generate(model, request, onGrowth)
      reply.response_metadata.finish_reason = (reply.response_metadata as Partial<Answer>).incomplete_details?.reason
      // A model that declines says so in a part of its own.
      if (!reply.text && reply.additional_kwargs.refusal) reply.content = String(reply.additional_kwargs.refusal)
      return reply
    },
    callsOf: (reply) =>
      itemsOf(reply).flatMap((item) =>
        item.type === 'function_call' ? { id: item.call_id, name: item.name, args: item.arguments } : [],
      ),
    keep,
    restore,
  }
}
