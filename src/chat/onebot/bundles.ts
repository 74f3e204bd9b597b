import type { Universal } from 'koishi'
import { h } from '../../sdk/koishi.ts'
import { oneLine } from '../../text/clip.ts'
import { readable } from '../readable.ts'
import { OneBot, type OneBotBot } from './stock.ts'

const MOST = { messages: 50, perMessage: 500, inAll: 4000 }

/** One forwarded message. The standard wraps it in a `node` segment, and implementations each have their own way. */
interface Entry {
  data?: Entry
  nickname?: string
  sender?: { nickname?: string; card?: string }
  message?: unknown
  content?: unknown
}

/** Decodes a message without what it quotes, or the adapter would fetch a whole chain of replies. */
export function decodeAlone(
  bot: OneBotBot,
  data: { message: unknown; [field: string]: unknown },
): Promise<Universal.Message> {
  const message = Array.isArray(data.message)
    ? data.message.filter(({ type }) => type !== 'reply')
    : String(data.message).replace(/\[CQ:reply,[^\]]*\]/g, '')
  return OneBot.adaptMessage(bot, { ...data, message } as never)
}

/**
 * The text of a forwarded bundle. Only text, since its sender can forge all of it: a mention inside
 * must not address the bot, and a picture's address must not be fetched.
 */
export async function readBundle(bot: OneBotBot, { attrs }: h): Promise<h[]> {
  const { id, content } = attrs
  const request = () => bot.internal._request?.('get_forward_msg', { id, message_id: id })
  const bundle = Array.isArray(content) ? { messages: content } : (await request())?.data
  const entries: Entry[] = bundle.messages ?? bundle.message
  const lines = entries.slice(0, MOST.messages).map(async (entry) => {
    const { sender, nickname, message, content } = entry.data ?? entry
    const { elements = [] } = await decodeAlone(bot, {
      message_id: 0,
      message: message ?? content,
      sender: { user_id: 0 },
    })
    const text = readable(elements, { person: () => undefined })
    return oneLine(`${sender?.card || sender?.nickname || nickname || '?'}: ${text}`, MOST.perMessage)
  })
  const more = entries.length > MOST.messages ? ['…'] : []
  return [h.text(oneLine([...(await Promise.all(lines)), ...more].join(' | '), MOST.inAll))]
}
