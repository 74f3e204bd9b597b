import type { Accounts } from '../../chat/accounts.ts'
import { type Chat, type Chats, isDirect } from '../../history/chats.ts'
import type { People } from '../../history/people.ts'
import type { Target } from '../../sdk/plugin.ts'
import type { Store } from '../../store/store.ts'
import type { Access } from '../../turn/access.ts'
import { type TriggerChoices, wholeChat } from './choices.ts'

export interface Recipient {
  chat: Chat
  userId: string | undefined
}

interface Parts {
  store: Store
  chats: Chats
  people: People
  accounts: Accounts
  access: Access
  choices: TriggerChoices
}

/** Decides where a trigger's target is to be reached, and whether it may be. */
export class Audience {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** Gives nothing for a target that is not to be written to, and `away` while only its platform could say where it is. */
  async find(trigger: string, target: Target): Promise<Recipient | 'away' | undefined> {
    const { chats, people, choices } = this.#parts
    if ('sessionId' in target) {
      const chat = chats.find(target.sessionId)
      if (!chat) throw new Error(`the bot has never seen the chat ${target.sessionId}`)
      return this.#ifWilling(trigger, chat, isDirect(chat) ? people.list(chat)[0]?.id : target.userId)
    }
    if (!choices.get(trigger, target)) return
    const chat = await this.#directChat(target.platform, target.userId)
    return chat === 'away' ? chat : chat && this.#ifWilling(trigger, chat, target.userId)
  }

  #ifWilling(trigger: string, chat: Chat, userId: string | undefined): Recipient | undefined {
    const { access, choices } = this.#parts
    const personal = userId === undefined ? undefined : choices.get(trigger, { platform: chat.platform, userId })
    const isWilling = isDirect(chat)
      ? personal === true
      : personal !== false && choices.get(trigger, wholeChat(chat)) !== false
    return isWilling && chat.enabled && access.allows(chat, userId) ? { chat, userId } : undefined
  }

  async #directChat(platform: string, userId: string): Promise<Chat | 'away' | undefined> {
    const { store, chats, accounts } = this.#parts
    const seen = store.get<{ id: number }>(
      'SELECT chats.id FROM members JOIN chats ON chats.id = chat WHERE members.id = ? AND platform = ? ORDER BY guildId IS NOT NULL',
      [userId, platform],
    )
    const chat = seen && chats.byId(seen.id)
    if (!chat || isDirect(chat)) return chat
    const bot = accounts.online(chat)
    if (!bot) return 'away'
    const { id: channelId } = await bot.createDirectChannel(userId, chat.guildId ?? undefined)
    return chats.open({ platform, account: chat.account, guildId: null, channelId })
  }
}
