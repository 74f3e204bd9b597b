import { hash } from 'node:crypto'
import { h } from '../../sdk/koishi.ts'
import type { Driver, Mute } from '../driver.ts'
import { buttonRows, isMedia } from '../elements.ts'
import { httpFault } from '../faults.ts'
import { wordsOf } from '../format/styles.ts'
import { toUpload } from '../uploads.ts'
import { callApi } from './api.ts'
import { toDiscord } from './markup.ts'

const COMPONENT = { row: 1, button: 2 }
const BUTTON_STYLE = { primary: 1, link: 5 }

function toButton({ attrs, children }: h) {
  const button = { type: COMPONENT.button, label: wordsOf(children) }
  return attrs.href
    ? { ...button, style: BUTTON_STYLE.link, url: attrs.href }
    : { ...button, style: BUTTON_STYLE.primary, custom_id: String(attrs.id ?? button.label) }
}

/** Only mention elements ping anyone, whatever the text says. */
function allowedMentions(part: h[]) {
  const mentions = h.select(part, 'at')
  return {
    parse: mentions.some(({ attrs }) => attrs.type) ? ['everyone'] : [],
    users: [...new Set(mentions.flatMap(({ attrs }) => attrs.id ?? []))],
    replied_user: false,
  }
}

const muteOf = (guildId: string, member: { communication_disabled_until?: string | null }): Mute => ({
  guildId,
  scope: 'self',
  until: Date.parse(member.communication_disabled_until ?? '') || 0,
})

export const discordDriver: Driver = {
  async post(bot, chat, part, key) {
    const quoteId = part.find(({ type }) => type === 'quote')?.attrs.id
    const content = toDiscord(part)
    const message = {
      content,
      allowed_mentions: allowedMentions(part),
      message_reference: quoteId && { message_id: quoteId, fail_if_not_exists: false },
      components: buttonRows(part).map((row) => ({ type: COMPONENT.row, components: row.map(toButton) })),
      // With these, Discord answers a repeated request with the message that it already has.
      nonce: hash('sha256', `${chat.sessionId} ${key} ${content}`).slice(0, 25),
      enforce_nonce: true,
    }
    const media = part.find(isMedia)
    const form = media && new FormData()
    if (media && form) {
      form.set('payload_json', JSON.stringify(message))
      form.set('files[0]', await toUpload(bot, media))
    }
    return [(await callApi<{ id: string }>(bot, 'POST', `/channels/${chat.channelId}/messages`, form ?? message)).id]
  },
  faultOf: httpFault,
  typing: { everyMs: 9000, show: (bot, chat) => callApi(bot, 'POST', `/channels/${chat.channelId}/typing`) },
  muteIn: ({ _type, _data: member, selfId }) =>
    _type === 'discord/guild-member-update' && member.user?.id === selfId ? muteOf(member.guild_id, member) : undefined,
  readMutes: async (bot, guildId) => [
    muteOf(guildId, await callApi(bot, 'GET', `/guilds/${guildId}/members/${bot.selfId}`)),
  ],
}
