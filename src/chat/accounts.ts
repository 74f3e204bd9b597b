import { EventEmitter } from 'node:events'
import type { Universal as Protocol } from 'koishi'
import type { Place } from '../history/chats.ts'
import { type Bot, type Context, Universal } from '../sdk/koishi.ts'
import { unproxied } from './unproxied.ts'

interface Events {
  online: [Bot]
  status: [Bot]
  removed: [Bot]
  /** Anything from its platform but a new message. */
  event: [Bot, Protocol.Event]
}

/** The bot's own accounts on all platforms. */
export class Accounts extends EventEmitter<Events> {
  readonly #bots = new Set<Bot>()

  constructor(koishi: Context) {
    super()
    for (const bot of koishi.bots) this.#bots.add(unproxied(bot))
    koishi.on('bot-added', (bot) => void this.#bots.add(unproxied(bot)))
    koishi.on('bot-removed', (bot) => {
      this.#bots.delete(unproxied(bot))
      this.emit('removed', unproxied(bot))
    })
    koishi.on('bot-status-updated', (bot) => {
      this.emit('status', unproxied(bot))
      if (bot.status === Universal.Status.ONLINE) this.emit('online', unproxied(bot))
    })
    koishi.on('internal/session', (session) => {
      const { event, bot } = unproxied(session)
      if (event.type !== 'message-created') this.emit('event', unproxied(bot), event)
    })
  }

  all(): Bot[] {
    return [...this.#bots]
  }

  /** The id of our account with a user name. Telegram's mentions have only that. */
  idOf(platform: string, userName: string): string | undefined {
    const isNamed = (bot: Bot) => bot.platform === platform && bot.user?.name?.toLowerCase() === userName.toLowerCase()
    return this.all().find(isNamed)?.selfId
  }

  isOurs(platform: string, userId: string | undefined): boolean {
    return this.#find(platform, userId) !== undefined
  }

  /** The account that speaks in a place, if it is connected. */
  online({ platform, account }: Place): Bot | undefined {
    const bot = this.#find(platform, account)
    return bot?.status === Universal.Status.ONLINE ? bot : undefined
  }

  /** A direct chat with someone, through an account that is online: one that `isKnown` to them where there is a choice. */
  async directPlace(platform: string, userId: string, isKnown: (place: Place) => boolean): Promise<Place | undefined> {
    const places: Place[] = []
    for (const bot of this.#bots) {
      if (bot.platform !== platform || bot.status !== Universal.Status.ONLINE || !bot.createDirectChannel) continue
      const { id } = await bot.createDirectChannel(userId)
      places.push({ platform, account: bot.selfId, guildId: null, channelId: id })
    }
    return places.find(isKnown) ?? places[0]
  }

  #find(platform: string, id: string | undefined): Bot | undefined {
    if (id === undefined) return
    for (const bot of this.#bots) if (bot.platform === platform && bot.user?.id === id) return bot
  }
}
