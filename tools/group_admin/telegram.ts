import { type Bot, type Group, type Place, request } from './platform.ts'

const RANKS: Record<string, number> = { member: 0, restricted: 0, administrator: 1, creator: 2 }

const PERMISSIONS = [
  'can_send_messages',
  'can_send_audios',
  'can_send_documents',
  'can_send_photos',
  'can_send_videos',
  'can_send_video_notes',
  'can_send_voice_notes',
  'can_send_polls',
  'can_send_other_messages',
  'can_add_web_page_previews',
  'can_change_info',
  'can_invite_users',
  'can_pin_messages',
  'can_manage_topics',
]

interface ChatMember {
  status: string
  can_restrict_members?: boolean
  can_delete_messages?: boolean
}

export function telegramGroup(bot: Bot, { guildId, channelId }: Place): Group {
  let clockAheadMs = 0
  async function call<Result>(method: string, params: object): Promise<Result> {
    const data = { chat_id: guildId, ...params }
    const answer = await request<{ result: Result }>(bot, 'POST', `/${method}`, { data })
    clockAheadMs = Date.parse(answer.headers.get('date') ?? '') - Date.now() || 0
    return answer.data.result
  }

  return {
    ranksRecalls: false,
    async standingOf(userId) {
      const { status, ...rights } = await call<ChatMember>('getChatMember', { user_id: Number(userId) })
      const rank = RANKS[status]
      // Restricting someone who was banned would lift the ban.
      if (rank === undefined) throw new Error('they are not in this group')
      return {
        rank,
        mayMute: status === 'creator' || rights.can_restrict_members === true,
        mayRecall: status === 'creator' || rights.can_delete_messages === true,
        mayReact: true,
        isImmune: rank > 0,
        isRestricted: status === 'restricted',
      }
    },
    mute: (userId, seconds) =>
      call('restrictChatMember', {
        user_id: Number(userId),
        permissions: Object.fromEntries(PERMISSIONS.map((name) => [name, !seconds])),
        // By Telegram's clock, since an end that it finds under 30 seconds away means "for ever".
        until_date: seconds ? Math.ceil((Date.now() + clockAheadMs) / 1000) + seconds : undefined,
      }),
    async recall(id) {
      await call('deleteMessage', { message_id: Number(id) })
      // Telegram tells bots of no deletion, and the message must leave the history too.
      const where = { guild: { id: guildId }, channel: { id: channelId, type: 0 } }
      bot.dispatch(bot.session({ type: 'message-deleted', ...where, message: { id } }))
    },
    react: (id, emoji) =>
      call('setMessageReaction', {
        message_id: Number(id),
        // Its list has ❤ and the like without the variation selector.
        reaction: [{ type: 'emoji', emoji: emoji.replaceAll('\ufe0f', '') }],
      }),
  }
}
