import { randomUUID } from 'node:crypto'
import { setImmediate } from 'node:timers/promises'
import type { ForkScope, Universal as Protocol } from 'koishi'
import { Bot, type Context, type h, MessageEncoder, Universal } from '../sdk/koishi.ts'
import { asRoles } from './roles.ts'

export interface LocalMessage {
  id: string
  /** A group's name, or `private:<userId>`. */
  channelId: string
  elements: h[]
}

export interface LocalPost {
  /** Absent in a direct chat. */
  group: string | undefined
  user: { id: string; name: string; isAdmin: boolean; isBot?: boolean; avatar?: string }
  elements: h[]
  quoteId?: string
  time?: number
}

export interface LocalOptions {
  platform: string
  name: string
  /** Shows one of the bot's messages. It may throw to refuse it. */
  show(message: LocalMessage): void
}

class LocalEncoder extends MessageEncoder<Context, LocalBot> {
  private elements: h[] = []

  async visit(element: h): Promise<void> {
    this.elements.push(element)
  }

  async flush(): Promise<void> {
    const message = { id: randomUUID(), channelId: this.channelId, elements: this.elements }
    this.bot.config.show(message)
    this.results.push(message)
  }
}

/** A Koishi adapter for a platform that lives in this process: the terminal, or a test's group. */
export class LocalBot extends Bot<Context, LocalOptions> {
  static override MessageEncoder = LocalEncoder as never
  static readonly ID = 'bot'

  constructor(koishi: Context, options: LocalOptions) {
    super(koishi, options, options.platform)
    this.user = { id: LocalBot.ID, name: options.name, isBot: true }
  }

  override async start(): Promise<void> {
    this.online()
  }

  override async createDirectChannel(userId: string): Promise<Protocol.Channel> {
    return this.placeOf(undefined, userId).channel
  }

  /** Gives the message's id, once its command or turn has begun. */
  post({ group, user: { isAdmin, ...user }, elements, quoteId, time }: LocalPost): Promise<string> {
    const id = randomUUID()
    const session = this.session({
      type: 'message',
      timestamp: time,
      ...this.placeOf(group, user.id),
      user,
      member: { roles: asRoles(isAdmin) },
      message: { id, elements, quote: quoteId ? { id: quoteId } : undefined },
    })
    this.dispatch(session)
    // Koishi's middleware runs on promises, and has got as far as it can by the next tick.
    return setImmediate(id)
  }

  press(group: string | undefined, user: { id: string; name: string }, id: string): void {
    this.dispatch(this.session({ type: 'interaction/button', ...this.placeOf(group, user.id), user, button: { id } }))
  }

  recall(group: string | undefined, userId: string, id: string): void {
    this.dispatch(this.session({ type: 'message-deleted', ...this.placeOf(group, userId), message: { id } }))
  }

  private placeOf(group: string | undefined, userId: string) {
    return group === undefined
      ? { channel: { id: `private:${userId}`, type: Universal.Channel.Type.DIRECT } }
      : { channel: { id: group, type: Universal.Channel.Type.TEXT }, guild: { id: group } }
  }
}

/** Brings a `LocalBot` into an app: `connect` goes among its connectors, and `bot` is online once that has run. */
export class LocalPlatform {
  bot!: LocalBot
  readonly #options: LocalOptions

  constructor(options: LocalOptions) {
    this.#options = options
  }

  readonly connect = async (koishi: Context): Promise<ForkScope> => {
    const fork = koishi.plugin((scope: Context) => {
      this.bot = new LocalBot(scope, this.#options)
    })
    await this.bot.start()
    return fork
  }
}
