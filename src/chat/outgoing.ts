import type { Chat } from '../history/chats.ts'
import type { Content } from '../sdk/context.ts'
import { h } from '../sdk/koishi.ts'
import { mapElements, storeElements, toElements } from './elements.ts'
import { isBlank, layOut } from './format/layout.ts'
import { traitsOf } from './platforms.ts'
import type { Recorder } from './recorder.ts'
import { withBytes } from './uploads.ts'

const MOST_BYTES = 32 * 2 ** 20

interface Outgoing {
  /** The whole message, as the history keeps it. */
  elements: h[]
  /** What each request to the platform takes, as the outbox keeps it. */
  parts: string[]
}

/** Formatting takes Markdown's marks away, and with them whatever kept a secret from being recognised. */
function withoutSecrets(text: string, redact: (text: string) => string): string {
  const redacted = redact(text)
  const unmarked = redacted.replace(/[*`~\\]|__/g, '')
  return redact(unmarked) === unmarked ? redacted : redact(unmarked)
}

/** Makes a message fit to leave: with no secret, no path on our disk, and in its platform's form. Throws if it can't be. */
export function prepareMessage(
  chat: Chat,
  content: Content,
  { isMarkdown, quote }: { isMarkdown: boolean; quote?: string | null },
  { recorder, redact }: { recorder: Recorder; redact(text: string): string },
): Outgoing {
  const traits = traitsOf(chat.platform)
  const elements = mapElements(toElements(content), (element) => {
    if (element.type === 'text') return h.text(withoutSecrets(element.attrs.content ?? '', redact).toWellFormed())
    if (traits.isLocal) return element
    return element.type === 'at' && element.attrs.id ? recorder.named(chat, element) : withBytes(element, MOST_BYTES)
  })
  const quoting = quote ? [h.quote(quote), ...elements] : elements
  const parts = isBlank(elements) ? [] : layOut(quoting, traits, isMarkdown).map(storeElements)
  if (!parts.length) throw new Error('the message is empty')
  if (parts.reduce((size, part) => size + part.length, 0) > MOST_BYTES)
    throw new Error(`the message is larger than ${MOST_BYTES / 2 ** 20} MiB`)
  return { elements, parts }
}
