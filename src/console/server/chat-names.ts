import PQueue from 'p-queue'
import type { Chat } from '../../history/chats.ts'
import { systemClock } from '../../time/clock.ts'
import { within } from '../../time/waiting.ts'
import type { ChatRef } from '../api.ts'
import type { ConsoleParts } from '../parts.ts'

const FRESH_MS = 60 * 60_000
const RETRY_MS = 5 * 60_000
const LOOKUP_MS = 10_000
// A page waits no longer than this. The name then comes with its next refresh.
const PATIENCE_MS = 200

/** The history knows groups by id only, so their names are asked of the platform when a page shows them. */
export class ChatNames {
  readonly #parts: ConsoleParts
  readonly #names = new Map<number, string>()
  readonly #asked = new Map<number, { until: number; patience: Promise<unknown> }>()
  readonly #lookups = new PQueue({ concurrency: 2, interval: 1000, intervalCap: 10 })

  constructor(parts: ConsoleParts) {
    this.#parts = parts
  }

  async refTo(id: number): Promise<ChatRef> {
    const chat = this.#parts.chats.byId(id)
    const { sessionId, guildId, channelId } = chat
    if (guildId === null) {
      const person = this.#parts.people.list(chat).find((member) => member.id !== chat.account)
      return { id, sessionId, name: person?.name || channelId }
    }
    await this.#refresh(chat, guildId)
    const group = this.#names.get(id) ?? guildId
    return { id, sessionId, name: guildId === channelId ? group : `${group} #${channelId}` }
  }

  /** Among the names that are known by now. */
  idsMatching(lowerCase: string): number[] {
    return [...this.#names].filter(([, name]) => name.toLowerCase().includes(lowerCase)).map(([id]) => id)
  }

  #refresh(chat: Chat, guildId: string): Promise<unknown> | undefined {
    const bot = this.#parts.accounts.online(chat)
    const earlier = this.#asked.get(chat.id)
    if (!bot?.getGuild || (earlier && earlier.until > Date.now())) return earlier?.patience
    const lookUp = async () => {
      const guild: { name?: string; title?: string } = await within(systemClock, LOOKUP_MS, bot.getGuild(guildId))
      // Telegram's adapter hands on the API's own object.
      const name = guild.name ?? guild.title
      if (name) this.#names.set(chat.id, name)
      asked.until = Date.now() + FRESH_MS
    }
    // The page that is open now comes before those that were left.
    const lookup = this.#lookups.add(lookUp, { priority: Math.floor(Date.now() / 1000) })
    const asked = { until: Date.now() + RETRY_MS, patience: within(systemClock, PATIENCE_MS, lookup).catch(() => {}) }
    this.#asked.set(chat.id, asked)
    return asked.patience
  }
}
