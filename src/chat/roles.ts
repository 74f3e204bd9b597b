import type { Universal } from 'koishi'
import type { Chat } from '../history/chats.ts'
import type { People } from '../history/people.ts'
import type { Clock } from '../time/clock.ts'
import { within } from '../time/waiting.ts'
import type { Accounts } from './accounts.ts'

const LOOK_UP_MS = 2000

export const isAdmin = (member: Universal.GuildMember | undefined): boolean =>
  member?.roles?.some((role) => ['admin', 'owner'].includes(role.id)) ?? false

export const asRoles = (isAdmin: boolean) => [{ id: isAdmin ? 'admin' : 'member' }]

interface Parts {
  accounts: Accounts
  people: People
  clock: Clock
}

/** Keeps roles current for work that runs long after its asker last spoke. */
export class Roles {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** Asks the platform whether an admin still is one. Where it can't say, the last known role stands. */
  async refresh(chat: Chat, userId: string): Promise<void> {
    const { accounts, people, clock } = this.#parts
    const bot = accounts.online(chat)
    if (!bot?.getGuildMember || chat.guildId === null || people.roleOf(chat, userId) !== 'admin') return
    const member = await within(clock, LOOK_UP_MS, bot.getGuildMember(chat.guildId, userId)).catch(() => undefined)
    if (member?.roles) people.setAdmin(chat, userId, isAdmin(member))
  }
}
