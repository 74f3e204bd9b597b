import type { AIMessage } from '@langchain/core/messages'
import type { Chat } from '../history/chats.ts'
import { oneLine } from '../text/clip.ts'
import type { Clock } from '../time/clock.ts'
import { unlessAborted } from '../time/waiting.ts'
import type { Span } from '../trace/span.ts'
import type { Endpoint } from './endpoint.ts'
import { ModelFault, toFault } from './faults.ts'
import { type Profile, settingOf } from './profiles.ts'
import type { ModelRequest } from './protocols/client.ts'
import type { ShownText } from './reasoning.ts'
import type { Slots } from './slots.ts'
import { measure, type Usage } from './usage.ts'

const MOST_ERROR_CHARACTERS = 600
const FILTERED = /^(content_filter|refusal|sensitive|safety|prohibited_content|blocklist|spii|image_safety)$/i
const CAPPED = /^(length|max_(output_)?tokens)$/i

// OpenTelemetry's names, where they aren't ours.
const PROVIDER_NAMES: Record<string, string> = {
  'openai-responses': 'openai',
  gemini: 'gcp.gemini',
  mistral: 'mistral_ai',
  xai: 'x_ai',
}

/** On whose behalf a model is called. */
export interface ModelCaller {
  chat: Chat
  userId: string | undefined
  /** `turn`, or the name of the folder that calls. */
  purpose: string
  /** The part of a trace that the call belongs to. */
  span: Span | undefined
}

export interface Meter {
  /** Throws a `Refusal` if a budget is spent. */
  check(caller: ModelCaller): void
  record(caller: ModelCaller, profile: Profile, usage: Usage): void
}

interface Parts {
  slots: Slots
  meter: Meter
  clock: Clock
  redact(text: string): string
}

/** Why a reply is empty, where asking again wouldn't help. */
function explainSilence(
  { content, tool_calls, response_metadata }: AIMessage,
  { id }: Profile,
): ModelFault | undefined {
  if (content || tool_calls?.length) return
  const finish = String(response_metadata.finish_reason)
  if (FILTERED.test(finish)) return new ModelFault('filter', `the vendor withheld the answer: ${finish}`)
  if (!CAPPED.test(finish)) return
  return new ModelFault('rejected', `the model used up ${settingOf(id, 'MODEL_MAX_TOKENS')} before its first word`)
}

/** What holds for each single request: it has a budget, a slot and a span, and is metered. */
export class Requests {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** What goes wrong at the model becomes a `ModelFault` that holds no secret. */
  send(
    caller: ModelCaller,
    endpoint: Endpoint,
    request: ModelRequest,
    limitMs: number | undefined,
    shown: ShownText | undefined,
  ): Promise<AIMessage> {
    const { slots, meter } = this.#parts
    const { profile } = endpoint
    const { signal } = request

    const inSlot = async () => {
      signal.throwIfAborted()
      // Here, since the calls that it waited for may have spent the rest.
      meter.check(caller)
      const span = caller.span?.child('model', profile.name, {
        'gen_ai.operation.name': 'chat',
        'gen_ai.provider.name': PROVIDER_NAMES[profile.provider] ?? profile.provider,
        'gen_ai.request.model': profile.name,
        'chimein.purpose': caller.purpose,
        request,
      })
      const settle = (usage: Usage | undefined, fault?: unknown) => {
        if (usage) meter.record(caller, profile, usage)
        span?.end(usage && factsOf(usage), fault)
      }
      const [reply, usage] = await endpoint.send(request, limitMs, shown?.update).catch((error) => {
        const fault = signal.aborted ? signal.reason : this.#describe(error, endpoint)
        // The vendor bills what we broke off, and /stop mustn't be a way around the budget.
        settle(signal.aborted || fault.kind === 'stalled' ? measure(request, undefined, profile) : undefined, fault)
        throw fault
      })
      const fault = explainSilence(reply, profile)
      settle(usage, fault)
      if (fault) throw fault
      return reply
    }
    return unlessAborted(signal, slots.run(caller.chat, inSlot))
  }

  #describe(error: unknown, { profile: { apiKey }, isOwn }: Endpoint): ModelFault {
    const { kind, message, retryAfterMs } = toFault(error, this.#parts.clock.now())
    // The general redactor passes over short keys.
    const hidden = this.#parts.redact(apiKey && apiKey.length > 3 ? message.replaceAll(apiKey, '[redacted]') : message)
    const fault = new ModelFault(kind, oneLine(hidden, MOST_ERROR_CHARACTERS), retryAfterMs)
    return isOwn ? Object.assign(fault, { cause: error }) : fault
  }
}

const factsOf = ({ input, cached, output, cost }: Usage) => ({
  'gen_ai.usage.input_tokens': input,
  'gen_ai.usage.output_tokens': output,
  'gen_ai.usage.cache_read.input_tokens': cached,
  ...(cost !== undefined && { 'chimein.cost': cost }),
})
