import type { Universal } from 'koishi'
import type { Settings } from '../config/schema.ts'
import { mentionsIn, namePattern, openingOf } from './address.ts'

/** What a sender's role is needed for. Plain chatter needs none, and must not wait for a look-up. */
export type RoleNeed = (event: Universal.Event) => 'command' | 'turn' | undefined

export function createRoleNeed({ BOT_NAME, BOT_ALIASES, COMMAND_PREFIX }: Settings): RoleNeed {
  const name = namePattern([BOT_NAME, ...BOT_ALIASES])
  return ({ guild, button, message, selfId }) => {
    if (!guild) return
    const opening = openingOf(message?.elements ?? [])
    if (button || opening.replace(name, '').trimStart().startsWith(COMMAND_PREFIX)) return 'command'
    const isAddressed =
      name.test(opening) || message?.quote?.user?.id === selfId || mentionsIn(message?.elements ?? []).includes(selfId)
    return isAddressed ? 'turn' : undefined
  }
}
