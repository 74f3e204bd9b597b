import { argumentsOf, checkDataUrl, checkTool, demand, openAi, pieces } from './refused.ts'

const partsOf = ({ content }) => (Array.isArray(content) ? content : [{ type: 'text', text: content ?? '' }])
const textOf = (message) =>
  partsOf(message)
    .map(({ text = '' }) => text)
    .join('\n')

const usageOf = ({ usage }) =>
  usage && {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    prompt_tokens_details: { cached_tokens: usage.cached },
  }

const callsOf = (step) =>
  step.calls.map((call) => ({
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: argumentsOf(call) },
    extra_content: step.thought && { google: { thought_signature: step.signature } },
  }))

const idOf = ({ signature }) => `chatcmpl-${signature.split('-').at(-1)}`

const finishOf = (step) => (step.withheld ? 'content_filter' : step.calls.length ? 'tool_calls' : 'stop')

/** Chat Completions, with DeepSeek's `reasoning_content` and Google's `extra_content`. */
export const completions = {
  ...openAi,
  path: /^\/v1\/chat\/completions$/,
  pasted: '/v1/chat/completions',
  closingEvents: 3,

  read({ messages, tools, tool_choice, stream, stream_options, ...body }, { issued }) {
    demand(tools?.length !== 0, "Invalid 'tools': empty array")
    demand(tools || !tool_choice, "'tool_choice' is only allowed when 'tools' are specified")
    demand(stream || !stream_options, "'stream_options' is only allowed when 'stream' is enabled")
    for (const { function: tool } of tools ?? []) checkTool(tool.name, tool.parameters)
    let open = new Set()
    for (const message of messages) {
      if (message.role === 'tool') {
        demand(open.delete(message.tool_call_id), "A message with role 'tool' must answer a preceding call")
        continue
      }
      demand(!open.size, "A message with 'tool_calls' must be followed by a message for each id")
      const calls = message.tool_calls ?? []
      open = new Set(calls.map(({ id }) => id))
      demand(open.size === calls.length && calls.every(({ id }) => id && id.length <= 40), 'Invalid call ids')
      demand(calls.length || textOf(message), 'A message must not be empty')
      const own = calls.length && issued.find((step) => step.calls[0].id === calls[0].id)
      demand(message.reasoning_content === (own?.thought ?? undefined), 'The reasoning_content must be passed back')
      for (const call of calls) demand(call.extra_content?.google.thought_signature === own?.signature, 'Bad signature')
    }
    demand(!open.size, "A message with 'tool_calls' must be followed by a message for each id")
    const having = (role) => messages.filter((message) => message.role === role)
    return {
      isStream: stream,
      system: having('system').map(textOf).join('\n'),
      text: having('user').map(textOf).join('\n'),
      tools: tools?.map((tool) => tool.function.name) ?? [],
      results: having('tool').map(textOf),
      pictures: messages.flatMap(partsOf).flatMap(({ image_url }) => (image_url ? checkDataUrl(image_url.url) : [])),
      maxTokens: body.max_tokens,
      temperature: body.temperature,
    }
  },

  whole(step) {
    const tool_calls = step.calls.length ? callsOf(step) : undefined
    const message = { role: 'assistant', content: step.text ?? null, reasoning_content: step.thought, tool_calls }
    return { id: idOf(step), choices: [{ index: 0, message, finish_reason: finishOf(step) }], usage: usageOf(step) }
  },

  events(step) {
    const chunk = (delta, finish_reason = null) => ({ id: idOf(step), choices: [{ index: 0, delta, finish_reason }] })
    return [
      chunk({ role: 'assistant', content: '' }),
      ...pieces(step.thought).map((piece) => chunk({ reasoning_content: piece })),
      ...pieces(step.text).map((piece) => chunk({ content: piece })),
      ...callsOf(step).flatMap(({ function: { name, arguments: args }, ...call }, index) => [
        chunk({ tool_calls: [{ ...call, index, function: { name, arguments: '' } }] }),
        ...pieces(args).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
      chunk({}, finishOf(step)),
      { id: idOf(step), choices: [], usage: usageOf(step) },
      '[DONE]',
    ]
  },
}
