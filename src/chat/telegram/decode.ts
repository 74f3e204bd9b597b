import type { Universal } from 'koishi'
import { h, Universal as Protocol } from '../../sdk/koishi.ts'
import { asRoles } from '../roles.ts'
import { GENERAL_TOPIC } from './driver.ts'
import type * as Telegram from './types.ts'

/** What only the account knows. */
export interface Lookups {
  /** An address that holds no token. */
  urlOf(kind: 'file' | 'avatar', id: string): string
  idOf(userName: string): string | undefined
  /** The text with `/command@bot` as our own kind of command, if it is one for us. */
  asCommand(text: string): string
}

export function decodeUser(user: Telegram.User, { urlOf }: Lookups): Universal.User {
  const id = String(user.id)
  const nick = [user.first_name, user.last_name].filter(Boolean).join(' ')
  return { id, name: user.username ?? nick, nick, isBot: user.is_bot, avatar: urlOf('avatar', id) }
}

export function decodePlace({ chat, is_topic_message, message_thread_id: thread }: Telegram.Message) {
  const id = String(chat?.id)
  if (chat?.type === 'private') return { channel: { id, type: Protocol.Channel.Type.DIRECT } }
  // Outside forums a thread id only names a chain of replies.
  const isTopic = is_topic_message && thread && thread !== GENERAL_TOPIC
  return {
    guild: { id, name: chat?.title },
    channel: { id: isTopic ? String(thread) : id, type: Protocol.Channel.Type.TEXT },
  }
}

/** The adapter's own decoder throws on `entities: []`, and downloads every file before it lets a message through. */
export function decodeEvent(data: Telegram.Message, lookups: Lookups): Partial<Universal.Event> {
  const { reply_to_message: quoted, sender_chat: mask, chat } = data
  // Every message in a topic "replies" to the one that opened it.
  const quote = quoted && !quoted.forum_topic_created ? decodeMessage(quoted, lookups) : undefined
  const message = { ...decodeMessage(data, lookups), quote }
  const [first] = message.elements
  if (first?.type === 'text') first.attrs.content = lookups.asCommand(first.attrs.content)
  return {
    ...decodePlace(data),
    timestamp: data.date ? data.date * 1000 : undefined,
    user: message.user,
    // Only an admin can speak as the group itself.
    member: mask ? { roles: asRoles(mask.id === chat?.id) } : {},
    message,
  }
}

function decodeMessage(data: Telegram.Message, lookups: Lookups) {
  const { sender_chat: mask, from } = data
  const words = decodeText(data.text ?? data.caption ?? '', data.entities ?? data.caption_entities ?? [], lookups)
  const media = decodeMedia(data, lookups)
  const said = words.length && media ? [...words, h.text(' '), media] : media ? [media] : words
  const origin = originOf(data)
  // As with a bundle on QQ, forwarded words are someone else's: no command, and no mention.
  const forwarded = origin && h('forward', h.text(`${origin}: ${data.text ?? data.caption ?? ''}`))
  return {
    id: String(data.message_id),
    user: mask ? { id: String(mask.id), name: mask.title } : from && decodeUser(from, lookups),
    elements: forwarded ? [forwarded, ...(media ? [media] : [])] : said,
  }
}

function originOf({ forward_origin: origin }: Telegram.Message): string | undefined {
  const chat = origin?.sender_chat ?? origin?.chat
  return origin && (origin.sender_user?.first_name ?? origin.sender_user_name ?? chat?.title ?? '?')
}

function decodeText(text: string, entities: Telegram.MessageEntity[], { idOf }: Lookups): h[] {
  const elements: h[] = []
  let done = 0
  for (const { type, offset = 0, length = 0, user, url } of entities) {
    if (offset < done || !['mention', 'text_mention', 'text_link'].includes(type)) continue
    const words = text.slice(offset, offset + length)
    const name = words.replace(/^@/, '')
    if (offset > done) elements.push(h.text(text.slice(done, offset)))
    elements.push(
      url ? h('a', { href: url }, h.text(words)) : h('at', { id: user ? String(user.id) : idOf(name), name }),
    )
    done = offset + length
  }
  return done < text.length ? [...elements, h.text(text.slice(done))] : elements
}

function decodeMedia(data: Telegram.Message, { urlOf }: Lookups): h | undefined {
  const { photo, sticker, voice, audio, video, video_note, animation, document, location, poll, dice, contact } = data
  const media = (type: string, file: Telegram.File) =>
    h(type, { src: urlOf('file', file.file_id ?? ''), title: file.file_name })
  const largest = photo?.at(-1)
  const clip = video ?? video_note ?? animation
  const sound = voice ?? audio
  if (largest) return media('img', largest)
  if (sticker)
    return h('sticker', { name: sticker.emoji }, sticker.is_animated || sticker.is_video ? [] : media('img', sticker))
  if (sound) return media('audio', sound)
  if (clip) return media('video', clip)
  if (document) return media(/^image\/(png|jpeg|webp)/.test(document.mime_type ?? '') ? 'img' : 'file', document)
  if (location) return h('location', { lat: location.latitude, lon: location.longitude, title: data.venue?.title })
  if (poll) return h.text(`[poll ${poll.question}: ${poll.options?.map(({ text }) => text).join(' | ')}]`)
  if (dice) return h('face', { name: `${dice.emoji} ${dice.value}` })
  return contact && h('contact')
}
