import { TooLarge } from '../chat/downloads.ts'
import type { Pictures } from '../chat/pictures.ts'
import type { Chat } from '../history/chats.ts'
import type { Messages } from '../history/messages.ts'
import type { ModelCaller, Models } from '../models/models.ts'
import type { Logger } from '../sdk/koishi.ts'
import { messageOf, Refusal } from '../text/errors.ts'
import type { Clock } from '../time/clock.ts'
import { within } from '../time/waiting.ts'
import type { AttachedPicture, Draft } from './draft.ts'

const MOST_PICTURES = 4
const MOST_BYTES = 10 * 2 ** 20
const LIMIT = `The limit is ${MOST_PICTURES} pictures and ${MOST_BYTES / 2 ** 20} MiB in all`
const FETCH_MS = 10_000
const NEARBY_MESSAGES = 3
const NEARBY_MS = 5 * 60_000
const VOICE = '[voice]'
const TYPES_THAT_MODELS_READ = /^image\/(png|jpeg|webp|gif)$/

interface Parts {
  models: Models
  pictures: Pictures
  messages: Messages
  clock: Clock
  logger: Logger
}

const handlesIn = (text = '') =>
  text.includes('[picture ') ? [...text.matchAll(/\[picture (pic[\d_]+)\]/g)].map(([, handle = '']) => handle) : []

/** The pictures of the newest message that has any, among the last few before the question. */
function nearbyHandles({ lines, asking }: Draft): string[] {
  if (!asking) return []
  const recent = lines.slice(-NEARBY_MESSAGES).filter(({ time }) => asking.time - time <= NEARBY_MS)
  return recent.map(({ text }) => handlesIn(text)).findLast((handles) => handles.length) ?? []
}

/** Brings the pictures and voice that a question is about into its draft. What can't be had stays a placeholder. */
export class Attachments {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** Gives the same draft if there is nothing to add. */
  async addTo(draft: Draft, caller: ModelCaller, signal: AbortSignal): Promise<Draft> {
    const { models, messages } = this.#parts
    const { asking, quote, input } = draft
    const named = [...new Set([...handlesIn(input), ...handlesIn(quote?.text)])]
    const handles = named.length ? named : nearbyHandles(draft)
    const wantsPictures = handles.length > 0 && models.takesPictures(caller.chat)
    const wantsVoice = models.takesVoice && `${input}${quote?.text}`.includes(VOICE)
    if (!wantsPictures && !wantsVoice) return draft

    const quoted = quote && messages.byPlatformId(caller.chat, quote.id)
    const [{ pictures, pastLimit }, spoken, spokenInQuote] = await Promise.all([
      this.#fetch(caller.chat, wantsPictures ? handles : [], !named.length),
      this.#withWords(input, asking?.seq, caller, signal),
      this.#withWords(quote?.text ?? '', quoted?.seq, caller, signal),
    ])
    // Or the model would make up what they show.
    const warning = pastLimit.length ? `[not shown to you: ${pastLimit.join(', ')}. ${LIMIT}]\n` : ''
    return { ...draft, pictures, input: warning + spoken, quote: quote && { ...quote, text: spokenInQuote } }
  }

  async #fetch(chat: Chat, handles: string[], isNearby: boolean) {
    const { clock } = this.#parts
    const read = (handle: string) =>
      within(clock, FETCH_MS, this.#parts.pictures.read(chat, handle)).catch((error) =>
        error instanceof TooLarge ? error : undefined,
      )
    const fetched = await Promise.all(handles.slice(0, MOST_PICTURES).map(read))
    const pictures: AttachedPicture[] = []
    const pastLimit = handles.slice(MOST_PICTURES)
    let room = MOST_BYTES
    for (const [index, picture] of fetched.entries()) {
      const handle = handles[index] as string
      if (picture instanceof TooLarge || (picture && picture.bytes.length > room)) pastLimit.push(handle)
      else if (picture && TYPES_THAT_MODELS_READ.test(picture.type)) {
        room -= picture.bytes.length
        pictures.push({ handle, url: `data:${picture.type};base64,${picture.bytes.toString('base64')}`, isNearby })
      }
    }
    return { pictures, pastLimit }
  }

  async #withWords(text: string, seq: number | undefined, caller: ModelCaller, signal: AbortSignal): Promise<string> {
    const { models, pictures, clock, logger } = this.#parts
    if (seq === undefined || !models.takesVoice || !text.includes(VOICE)) return text
    try {
      const voice = await within(clock, FETCH_MS, pictures.readVoice(caller.chat, seq))
      const words = await models.transcribe(caller, voice, signal)
      return text.replace(VOICE, () => `${VOICE} ${words}`)
    } catch (error) {
      signal.throwIfAborted()
      if (!(error instanceof Refusal))
        logger.warn("Can't transcribe in %s: %s", caller.chat.sessionId, messageOf(error))
      return text
    }
  }
}
