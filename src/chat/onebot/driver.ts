import { isLoopback } from '../../config/proxy.ts'
import type { Chat } from '../../history/chats.ts'
import { type Bot, h } from '../../sdk/koishi.ts'
import { type Driver, FOR_GOOD, type Mute } from '../driver.ts'
import { isMedia } from '../elements.ts'
import { sourceOf, toUpload } from '../uploads.ts'
import { LinkFault } from './link.ts'

const SEND_TIMED_OUT = 1200

const call = (bot: Bot, action: string, params: object) => bot.internal._get(action, params)

const userIn = ({ channelId }: Chat) => Number(channelId.replace('private:', ''))

const base64Of = async (file: File) => Buffer.from(await file.arrayBuffer()).toString('base64')

/** The OneBot side may be in another container, where our loopback addresses mean something else. */
function isOnLoopback(element: h): boolean {
  return isMedia(element) && /^http/.test(sourceOf(element)) && isLoopback(URL.parse(sourceOf(element))?.hostname ?? '')
}

async function inlined(bot: Bot, element: h): Promise<h> {
  const file = await toUpload(bot, element)
  return h(element.type, { src: `data:application/octet-stream;base64,${await base64Of(file)}` })
}

/** The adapter would ask the OneBot side to download a `data:` address. */
async function sendFile(bot: Bot, chat: Chat, element: h): Promise<string[]> {
  const upload = await toUpload(bot, element)
  const file = { file: `base64://${await base64Of(upload)}`, name: upload.name }
  if (chat.guildId === null) await call(bot, 'upload_private_file', { user_id: userIn(chat), ...file })
  else await call(bot, 'upload_group_file', { group_id: Number(chat.guildId), ...file })
  return []
}

export const onebotDriver: Driver = {
  async post(bot, chat, part) {
    const file = part.find(({ type }) => type === 'file')
    if (file) return sendFile(bot, chat, file)
    // QQ can't quote with a voice or a video, and the adapter would send the quote as an empty message.
    const alone = part.find(({ type }) => type === 'audio' || type === 'video')
    const elements = alone ? [alone] : part
    const ready = elements.some(isOnLoopback)
      ? await Promise.all(elements.map((element) => (isOnLoopback(element) ? inlined(bot, element) : element)))
      : elements
    return bot.sendMessage(chat.channelId, ready)
  },

  faultOf(error) {
    if (error instanceof LinkFault) return error.fault
    const { code, message } = error as { code?: number; message?: string }
    return code === SEND_TIMED_OUT || message?.startsWith('Timeout with request') ? 'unanswered' : 'refused'
  },

  // QQ shows typing only in direct chats, and only NapCat can ask for it.
  typing: {
    everyMs: 5000,
    show: (bot, chat) =>
      chat.guildId === null ? call(bot, 'set_input_status', { user_id: userIn(chat), event_type: 1 }) : undefined,
  },

  muteIn({ _data: notice, selfId }) {
    if (notice?.notice_type !== 'group_ban') return
    const guildId = String(notice.group_id)
    const isLifted = notice.sub_type === 'lift_ban'
    if (!Number(notice.user_id)) return { guildId, scope: 'all', until: isLifted ? 0 : FOR_GOOD }
    if (String(notice.user_id) !== selfId) return
    return { guildId, scope: 'self', until: isLifted ? 0 : (Number(notice.time) + Number(notice.duration)) * 1000 }
  },

  async readMutes(bot, guildId) {
    const about = { group_id: Number(guildId), no_cache: true }
    const self = await call(bot, 'get_group_member_info', { ...about, user_id: Number(bot.selfId) })
    const until = Number(self.shut_up_timestamp) * 1000
    const own: Mute[] = Number.isNaN(until) ? [] : [{ guildId, scope: 'self', until }]
    // A mute of everyone spares admins.
    if (['admin', 'owner'].includes(self.role)) return [...own, { guildId, scope: 'all', until: 0 }]
    const group = await call(bot, 'get_group_info', about).catch(() => undefined)
    return group?.group_all_shut ? [...own, { guildId, scope: 'all', until: FOR_GOOD }] : own
  },

  // QQ's own format is SILK. The answer's `file` is a path on the other side, and is never read here.
  async voiceSource(bot, { attrs }) {
    const { base64, url } = await call(bot, 'get_record', { file: attrs.file, out_format: 'mp3' })
    return base64 ? `base64://${base64}` : /^https?:/i.test(url) ? url : undefined
  },
}
