import type { Chat } from '../history/chats.ts'
import type { h, Logger } from '../sdk/koishi.ts'
import { oneLine } from '../text/clip.ts'
import { messageOf } from '../text/errors.ts'
import type { Clock } from '../time/clock.ts'
import { pause } from '../time/waiting.ts'
import type { Accounts } from './accounts.ts'
import type { Mutes } from './mutes.ts'
import { driverOf, traitsOf } from './platforms.ts'

/** The waits before each further try. Even cuts have an end, since some messages break the connection every time. */
const RETRY_DELAYS_MS = {
  refused: [500, 2000],
  cut: [0, 0, 500, 2000],
  failing: [500, 2000, 5000, 15_000],
  unreachable: [500, 1000, 2000, 5000, ...Array<number>(90).fill(10_000)],
}

interface Parts {
  accounts: Accounts
  mutes: Mutes
  clock: Clock
  logger: Logger
  redact(text: string): string
  intervalMs: number | undefined
}

/** Hands one part of a message to its platform, at the platform's pace, and tries again where that is safe. */
export class Courier {
  readonly #parts: Parts
  /** When each chat may next be written to. */
  readonly #freeAt = new Map<string, number>()
  /** The faults that each chat's next part has met. They outlast a reconnect. */
  readonly #faults = new Map<Chat, string[]>()

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** Gives the ids, or why the platform refused, or nothing if the account can't speak now. */
  async deliver(chat: Chat, part: h[], key: string, signal: AbortSignal): Promise<string[] | Error | undefined> {
    const outcome = await this.#tryAll(chat, part, key, signal)
    if (outcome) this.#faults.delete(chat)
    return outcome
  }

  async #tryAll(chat: Chat, part: h[], key: string, signal: AbortSignal): Promise<string[] | Error | undefined> {
    const { accounts, mutes, clock, logger, redact } = this.#parts
    const { sendIntervalMs, pacesByGroup } = traitsOf(chat.platform)
    const intervalMs = this.#parts.intervalMs ?? sendIntervalMs
    const lane = pacesByGroup && chat.guildId ? `${chat.account} ${chat.guildId}` : chat.sessionId
    const rest = () => (this.#freeAt.get(lane) ?? 0) - clock.now()
    const holdFor = (ms: number) => ms > 0 && this.#freeAt.set(lane, clock.now() + Math.max(ms, rest()))
    for (;;) {
      while (rest() > 0) await pause(clock, rest(), signal)
      const bot = accounts.online(chat)
      if (!bot || mutes.until(chat) || signal.aborted) return
      const driver = driverOf(bot)
      holdFor(intervalMs)
      try {
        return await driver.post(bot, chat, part, key)
      } catch (error) {
        const fault = driver.faultOf(error)
        if (typeof fault === 'object') {
          logger.info('%s asks for a pause of %d s in %s.', chat.platform, fault.waitMs / 1000, chat.sessionId)
          holdFor(fault.waitMs)
          continue
        }
        if (fault === 'unanswered') {
          logger.warn('A message to %s got no answer. It may have arrived, so it is not sent again.', chat.sessionId)
          return []
        }
        const earlier = this.#faults.get(chat) ?? []
        const delay = RETRY_DELAYS_MS[fault][earlier.filter((kind) => kind === fault).length]
        if (delay === undefined)
          return new Error(`${chat.platform} refused the message: ${oneLine(redact(messageOf(error)), 200)}`)
        this.#faults.set(chat, [...earlier, fault])
        holdFor(delay)
        if (fault !== 'refused') continue
        // Two common causes: a quote of a message that is gone, and a mute that we didn't hear of.
        part = part.filter(({ type }) => type !== 'quote')
        if (chat.guildId !== null && !earlier.length) await mutes.check(bot, chat.guildId)
      }
    }
  }
}
