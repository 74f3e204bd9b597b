import { type Bot, type Group, type Place, request } from './platform.ts'

const ADMINISTRATOR = 1n << 3n
const ADD_REACTIONS = 1n << 6n
const MANAGE_MESSAGES = 1n << 13n
const MODERATE_MEMBERS = 1n << 40n

interface Guild {
  owner_id: string
  roles: { id: string; position: number; permissions: string }[]
}

interface Channel {
  thread_metadata?: object
  parent_id?: string
  permission_overwrites?: { id: string; allow: string; deny: string }[]
}

interface Member {
  roles: string[]
  communication_disabled_until?: string | null
}

const union = (sets: string[]) => sets.reduce((all, bits) => all | BigInt(bits), 0n)

/** Each layer of ids overrules the one before, and within a layer "allow" wins. */
function inChannel(permissions: bigint, { permission_overwrites: overwrites = [] }: Channel, layers: string[][]) {
  return layers.reduce((bits, ids) => {
    const own = overwrites.filter(({ id }) => ids.includes(id))
    return (bits & ~union(own.map(({ deny }) => deny))) | union(own.map(({ allow }) => allow))
  }, permissions)
}

export function discordGroup(bot: Bot, { guildId, channelId }: Place, askerId: string): Group {
  const get = async <Data>(path: string) => (await request<Data>(bot, 'GET', path)).data
  // The server's audit log would otherwise name only the bot.
  const headers = { 'X-Audit-Log-Reason': encodeURIComponent(`Asked by user ${askerId}`) }
  const change = (method: string, path: string, data?: object) => request(bot, method, path, { data, headers })

  async function readChannel(): Promise<Channel> {
    const channel = await get<Channel>(`/channels/${channelId}`)
    return channel.thread_metadata ? get(`/channels/${channel.parent_id}`) : channel
  }
  let surroundings: Promise<[Guild, Channel]> | undefined

  return {
    ranksRecalls: false,
    async standingOf(userId) {
      surroundings ??= Promise.all([get<Guild>(`/guilds/${guildId}`), readChannel()])
      const [[guild, channel], member] = await Promise.all([
        surroundings,
        get<Member>(`/guilds/${guildId}/members/${userId}`),
      ])
      // Everyone has the role whose id is the server's.
      const roles = guild.roles.filter(({ id }) => id === guildId || member.roles.includes(id))
      const inGuild = union(roles.map(({ permissions }) => permissions))
      const here = inChannel(inGuild, channel, [[guildId], member.roles, [userId]])
      const isOwner = guild.owner_id === userId
      const mayAll = isOwner || (inGuild & ADMINISTRATOR) > 0n
      return {
        rank: isOwner ? Number.MAX_SAFE_INTEGER : Math.max(0, ...roles.map(({ position }) => position)),
        mayMute: mayAll || (inGuild & MODERATE_MEMBERS) > 0n,
        mayRecall: mayAll || (here & MANAGE_MESSAGES) > 0n,
        mayReact: mayAll || (here & ADD_REACTIONS) > 0n,
        isImmune: mayAll,
        isRestricted: Date.parse(member.communication_disabled_until ?? '') > Date.now(),
      }
    },
    mute: (userId, seconds) =>
      change('PATCH', `/guilds/${guildId}/members/${userId}`, {
        communication_disabled_until: seconds ? new Date(Date.now() + seconds * 1000).toISOString() : null,
      }),
    recall: (id) => change('DELETE', `/channels/${channelId}/messages/${id}`),
    react: (id, emoji) =>
      request(bot, 'PUT', `/channels/${channelId}/messages/${id}/reactions/${encodeURIComponent(emoji)}/@me`),
  }
}
