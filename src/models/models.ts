import type { BaseChatModel } from '@langchain/core/language_models/chat_models'
import { type AIMessage, type BaseMessage, type ContentBlock, HumanMessage } from '@langchain/core/messages'
import type { Chat } from '../history/chats.ts'
import type { CreateModel } from '../sdk/models.ts'
import type { Clock } from '../time/clock.ts'
import { pause, unlessAborted } from '../time/waiting.ts'
import type { Descriptions } from './descriptions.ts'
import { Endpoint } from './endpoint.ts'
import { ModelFault, retryDelay } from './faults.ts'
import { mend } from './mend.ts'
import { hasPictures, withoutPictures } from './pictures.ts'
import { OFFLINE } from './presets.ts'
import { type Profile, TRANSCRIPTION } from './profiles.ts'
import type { ModelRequest } from './protocols/client.ts'
import type { Providers } from './providers.ts'
import { ShownText } from './reasoning.ts'
import type { ModelCaller, Requests } from './requests.ts'
import type { ModelRole, ModelWish, Roster } from './roster.ts'

export type { ToolDefinition } from './protocols/client.ts'
export type { ModelCaller } from './requests.ts'

export interface ModelOptions extends Omit<ModelRequest, 'messages'> {
  /** Streams the reply: it gets each new piece of the text. */
  onText?(piece: string): void
  /** A program's own model, in place of the configured ones. */
  model?: BaseChatModel
  /** Prefers the profile of that name to the chat's model. */
  role?: ModelRole
  wish?: ModelWish
}

/** Hears of what only the operator can mend. */
export interface Alarm {
  failed(profile: Profile, fault: ModelFault, hasFallback: boolean): void
  refusedTools(profile: Profile, names: string[], fault: ModelFault): void
}

interface Parts {
  roster: Roster
  providers: Providers
  requests: Requests
  descriptions: Descriptions
  alarm: Alarm
  clock: Clock
  failoverMs: number
}

interface Call {
  caller: ModelCaller
  role: ModelRole | undefined
  shown: ShownText | undefined
}

/** The one door to the models, for turns and tools alike. */
export class Models {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /**
   * Rejects with a `Refusal` when a budget is spent, with a `ModelFault` once retries and fallbacks are,
   * and at once when the signal aborts.
   */
  async call(caller: ModelCaller, messages: BaseMessage[], options: ModelOptions): Promise<AIMessage> {
    const { roster, alarm, clock } = this.#parts
    const { model, onText, role, wish, ...rest } = options
    const call = { caller, role, shown: onText && new ShownText(onText) }
    const lineUp = model ? [Endpoint.own(model, clock)] : roster.lineUp(caller.chat, role, wish)
    // Its canned words would pass for an answer, unless a person gets to read them.
    if (caller.purpose !== 'turn' && caller.purpose !== 'subagent' && lineUp[0]?.profile.provider === OFFLINE)
      throw new ModelFault('setup', 'no model is set')
    let firstFault: ModelFault | undefined
    for (const [index, endpoint] of lineUp.entries()) {
      const next = lineUp[index + 1]
      try {
        const reply = await this.#persist(call, endpoint, { ...rest, messages }, next !== undefined && !next.isDown)
        call.shown?.finish(reply.text)
        return reply
      } catch (fault) {
        // These two are about what was said, and the caller knows best what to leave out.
        if (!(fault instanceof ModelFault) || fault.kind === 'overflow' || fault.kind === 'filter') throw fault
        if (endpoint.isOwn) throw fault.cause ?? fault
        if (fault.isOutage) endpoint.markDown(fault)
        alarm.failed(endpoint.profile, fault, next !== undefined)
        firstFault ??= fault
      }
    }
    throw firstFault ?? new ModelFault('setup', `no model can do this: set MODEL_${role?.toUpperCase()}_NAME`)
  }

  /** Lets profiles name another provider. Gives the undo. */
  addProvider(name: string, create: CreateModel): () => void {
    return this.#parts.providers.add(name, create)
  }

  /** Whether a picture is of use in this chat, to be seen or to be described. */
  takesPictures(chat: Chat): boolean {
    return this.#parts.roster.lineUp(chat, 'vision').length > 0
  }

  get takesVoice(): boolean {
    return this.#parts.roster.has(TRANSCRIPTION)
  }

  async transcribe(caller: ModelCaller, voice: { bytes: Buffer; type: string }, signal: AbortSignal): Promise<string> {
    const content = [
      { type: 'text', text: 'Write down what is said here, word for word, and nothing else.' },
      { type: 'audio', mimeType: voice.type, data: voice.bytes.toString('base64') },
    ]
    const asker = { ...caller, purpose: TRANSCRIPTION }
    return (await this.call(asker, [new HumanMessage({ content })], { signal, role: TRANSCRIPTION })).text
  }

  /** All tries on one model. */
  async #persist(call: Call, endpoint: Endpoint, first: ModelRequest, hasSpare: boolean): Promise<AIMessage> {
    const { requests, alarm, clock, failoverMs } = this.#parts
    const { profile } = endpoint
    const { signal } = first
    const limitMs = hasSpare && profile.timeoutMs ? Math.min(profile.timeoutMs, failoverMs) : profile.timeoutMs
    const inWords = (messages: BaseMessage[]) =>
      withoutPictures(messages, (picture) => this.#describe(call, picture, signal))
    const isBlind = !endpoint.seesPictures && hasPictures(first.messages)
    let request = isBlind ? { ...first, messages: await unlessAborted(signal, inWords(first.messages)) } : first
    for (let failures = 0; ; ) {
      const { stage } = endpoint.tools
      try {
        return await requests.send(call.caller, endpoint, request, limitMs, call.shown)
      } catch (fault) {
        signal.throwIfAborted()
        if (!(fault instanceof ModelFault)) throw fault
        const onToolsLost = (names: string[]) => alarm.refusedTools(profile, names, fault)
        const mended = await mend(fault, { endpoint, request, stage, withoutPictures: inWords, onToolsLost })
        // Whoever asks for the vision model would take words about no picture for a description.
        if (mended && (call.role !== 'vision' || hasPictures(mended.messages) === hasPictures(request.messages))) {
          request = mended
          continue
        }
        const delay = retryDelay(fault, ++failures, hasSpare)
        if (delay === undefined) throw fault
        await pause(clock, delay, signal)
      }
    }
  }

  async #describe({ caller, role }: Call, picture: ContentBlock, signal: AbortSignal): Promise<string | undefined> {
    const { roster, descriptions } = this.#parts
    if (role === 'vision' || !roster.has('vision')) return
    return descriptions.of(picture, async (question) => {
      return (await this.call({ ...caller, purpose: 'vision' }, [question], { signal, role: 'vision' })).text
    })
  }
}
