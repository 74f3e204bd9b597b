import type { Bot, Group, Place } from './platform.ts'

const RANKS: Record<string, number> = { admin: 1, owner: 2 }

export function onebotGroup(bot: Bot, { guildId }: Place): Group {
  async function call(action: string, params: object) {
    const { retcode, data, wording, message } = await bot.internal._request(action, params)
    // 1 is "accepted, and done in the background".
    if (retcode > 1 || retcode < 0) throw new Error(`the platform refused: ${wording || message || `code ${retcode}`}`)
    return data
  }
  const member = (userId: string) => ({ group_id: Number(guildId), user_id: Number(userId) })

  return {
    ranksRecalls: true,
    async standingOf(userId) {
      const info = await call('get_group_member_info', { ...member(userId), no_cache: true })
      const rank = RANKS[info.role] ?? 0
      const isRestricted = info.shut_up_timestamp * 1000 > Date.now()
      return { rank, mayMute: rank > 0, mayRecall: rank > 0, mayReact: true, isImmune: false, isRestricted }
    },
    mute: (userId, duration) => call('set_group_ban', { ...member(userId), duration }),
    recall: (messageId) => call('delete_msg', { message_id: Number(messageId) }),
    // QQ knows an emoji by its code point, in decimal.
    react: (messageId, emoji) =>
      call('set_msg_emoji_like', { message_id: Number(messageId), emoji_id: String(emoji.codePointAt(0)), set: true }),
    poke: (userId) => call('group_poke', member(userId)),
  }
}
