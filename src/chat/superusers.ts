import { randomUUID } from 'node:crypto'
import { type Chats, type Place, sessionIdOf } from '../history/chats.ts'
import type { People } from '../history/people.ts'
import { h, type Logger } from '../sdk/koishi.ts'
import { messageOf } from '../text/errors.ts'
import type { Accounts } from './accounts.ts'
import type { Outbox } from './outbox.ts'
import { driverOf } from './platforms.ts'

interface Parts {
  accounts: Accounts
  chats: Chats
  outbox: Outbox
  logger: Logger
  people: People
}

/** The way to the people who run the bot. */
export class Superusers {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** Queues a direct message to each one whose platform is online. Gives whether there was any, and never rejects. */
  tell(text: string): Promise<boolean> {
    const { chats, outbox } = this.#parts
    return this.#reachAll((place) => outbox.enqueue(chats.open(place), text, { kind: 'notice' }))
  }

  /** Like `tell`, but past the outbox and the history, for when the database takes no writes. */
  tellUnrecorded(text: string): Promise<boolean> {
    return this.#reachAll((place) => {
      const bot = this.#parts.accounts.online(place)
      const chat = { ...place, id: 0, sessionId: sessionIdOf(place), enabled: true }
      return bot && driverOf(bot).post(bot, chat, [h.text(text)], randomUUID())
    })
  }

  async #reachAll(send: (place: Place) => unknown): Promise<boolean> {
    const told = await Promise.all(this.#parts.people.superusers().map((entry) => this.#reach(entry, send)))
    return told.includes(true)
  }

  async #reach(entry: string, send: (place: Place) => unknown): Promise<boolean> {
    const { accounts, chats, logger } = this.#parts
    const [platform = '', userId = ''] = entry.split(/:(.*)/)
    try {
      const place = await accounts.directPlace(platform, userId, (known) => chats.has(known))
      if (place) await send(place)
      return place !== undefined
    } catch (error) {
      logger.warn("Can't write to the superuser %s: %s", entry, messageOf(error))
      return false
    }
  }
}
