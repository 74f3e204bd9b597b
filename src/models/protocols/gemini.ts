import { AIMessage } from '@langchain/core/messages'
import { ChatGoogleGenerativeAI } from '@langchain/google-genai'
import { ModelFault } from '../faults.ts'
import { plainSchema } from '../plain-schema.ts'
import { expectReply } from '../transport.ts'
import { type Connection, generate, NO_KEY, withExtras } from './built-in.ts'
import type { Client, ToolDefinition } from './client.ts'

// Where LangChain holds the signatures of a reply's calls, by id.
const SIGNATURES = '__gemini_function_call_thought_signatures__'
// What Google says to send with a call that another model made.
const NO_SIGNATURE = 'skip_thought_signature_validator'

interface Content {
  role: string
  parts: { functionCall?: { id?: string } }[]
}

interface Answer {
  candidates?: { content?: Partial<Content>; finishReason?: string }[]
  promptFeedback?: { blockReason?: string }
  usageMetadata?: { candidatesTokenCount?: number; thoughtsTokenCount?: number }
}

/** The results of parallel calls must share one turn. */
function joinTurns(contents: Content[]): Content[] {
  const turns: Content[] = []
  for (const { role, parts } of contents) {
    const last = turns.at(-1)
    if (last?.role === role) last.parts.push(...parts)
    else turns.push({ role, parts: [...parts] })
  }
  return turns
}

function tidy(answer: Answer): Answer {
  const { candidates: [candidate] = [], promptFeedback, usageMetadata: usage } = answer
  if (promptFeedback?.blockReason)
    throw new ModelFault('filter', `the prompt was blocked: ${promptFeedback.blockReason}`)
  if (candidate) candidate.content = { parts: [], ...candidate.content }
  // LangChain then makes ids, and no two calls share a signature's place.
  for (const { functionCall } of candidate?.content?.parts ?? []) delete functionCall?.id
  if (usage) usage.candidatesTokenCount = (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0)
  return answer
}

/** Every chunk repeats the usage, and LangChain would add up the cached tokens. */
async function* tidied(events: AsyncIterable<Answer>) {
  let usage: Answer['usageMetadata']
  let last: Answer | undefined
  for await (const event of events) {
    const { usageMetadata = usage, ...answer } = tidy(event)
    usage = usageMetadata
    if (answer.candidates?.[0]?.finishReason) last = answer
    else yield answer
  }
  if (last) yield { ...last, usageMetadata: usage }
}

/** Stands in for Google's client, which can only use the global `fetch`, and so no proxy of its own. */
function createWire({ profile, root, transport }: Connection) {
  const url = `${root}/models/${profile.name.replace(/^models\//, '')}`
  const post = (request: { contents: Content[] }, signal: AbortSignal) => {
    const body = JSON.stringify(withExtras({ ...request, contents: joinTurns(request.contents) }, profile.extraBody))
    return { method: 'POST', body, signal }
  }
  return (signal: AbortSignal) => ({
    async generateContent(request: { contents: Content[] }) {
      const response = tidy(await transport.json(`${url}:generateContent`, post(request, signal)))
      expectReply(response.candidates?.length)
      return { response }
    },
    async generateContentStream(request: { contents: Content[] }) {
      return { stream: tidied(await transport.events(`${url}:streamGenerateContent?alt=sse`, post(request, signal))) }
    },
  })
}

/** Gemini takes a subset of JSON Schema, and no empty parameters. */
function declare({ function: { name, description, parameters } }: ToolDefinition) {
  const schema = plainSchema(parameters)
  return { name, description, parameters: Object.keys(schema.properties ?? {}).length ? schema : undefined }
}

/** Google's Gemini API. */
export function createClient(connection: Connection): Client<(string | undefined)[]> {
  const { profile } = connection
  const wire = createWire(connection)
  const model = new ChatGoogleGenerativeAI({
    // The wire names the model. From this name LangChain only guesses that it takes pictures and needs no made-up signatures.
    model: 'gemini-2',
    temperature: profile.temperature,
    maxOutputTokens: profile.maxTokens,
    apiKey: NO_KEY,
    maxRetries: 0,
  })
  const checksSignatures = !/gemini-[12]/.test(profile.name)
  return {
    ask({ tools, tool_choice, stop = [], ...request }, onGrowth) {
      // LangChain hands the client neither a call's signal nor its stop words, so each call has its own view of the model.
      const view = Object.assign(Object.create(model), { client: wire(request.signal), stopSequences: stop })
      const declared = tools && [{ functionDeclarations: tools.map(declare) }]
      const choice = (tool_choice as Partial<ToolDefinition> | undefined)?.function?.name ?? tool_choice
      return generate(
        view,
        { ...request, tools: declared as never, tool_choice: choice === 'required' ? 'any' : choice },
        onGrowth,
      )
    },
    keep: ({ tool_calls = [], additional_kwargs }) =>
      tool_calls.map(({ id = '' }) => (additional_kwargs[SIGNATURES] as Record<string, string> | undefined)?.[id]),
    restore({ content, tool_calls = [] }, kept) {
      const signatures = tool_calls.map(({ id }, index) => [
        id,
        kept?.[index] ?? (checksSignatures && !index ? NO_SIGNATURE : undefined),
      ])
      return new AIMessage({ content, tool_calls, additional_kwargs: { [SIGNATURES]: Object.fromEntries(signatures) } })
    },
  }
}
