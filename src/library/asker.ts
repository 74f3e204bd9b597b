import type { Universal } from 'koishi'
import type { Arrival } from '../chat/inbound.ts'
import { LocalBot } from '../chat/local-bot.ts'
import { asRoles } from '../chat/roles.ts'
import type { Host } from '../host.ts'
import { h } from '../sdk/koishi.ts'

export const PLATFORM = 'library'

/** In whose name a program asks. `SUPERUSERS=library:ID` makes that one a superuser. */
export interface Asker {
  /** Names a conversation, whose history then carries over from turn to turn. Unless set, each user has a chat of their own. */
  chat?: string
  user?: { id: string; name?: string; isAdmin?: boolean }
}

/** Records a program's words as a message, in a chat that no platform has. */
export function arrive(
  host: Host,
  { user = { id: 'program' }, chat = `user-${user.id}` }: Asker,
  text: string,
): Arrival {
  const place = { platform: PLATFORM, account: LocalBot.ID, guildId: chat, channelId: chat }
  const event = {
    timestamp: Date.now(),
    member: { roles: asRoles(user.isAdmin ?? false) },
    message: { elements: [h.text(text)] },
  }
  // Only a message with a platform's id can be taken for a replay.
  return host.parts.inbound.receive(place, { id: user.id, name: user.name }, event as Universal.Event) as Arrival
}
