import type { Universal } from 'koishi'
import type { Accounts } from '../../chat/accounts.ts'
import type { Outbox } from '../../chat/outbox.ts'
import { traitsOf } from '../../chat/platforms.ts'
import type { Superusers } from '../../chat/superusers.ts'
import type { Chats, Place } from '../../history/chats.ts'
import { CODE_LIFE_MINUTES, findCode } from '../../history/claims.ts'
import type { People } from '../../history/people.ts'
import type { h, Logger } from '../../sdk/koishi.ts'
import { defineStrings, type Speak, type Translator } from '../../text/strings.ts'
import type { Clock } from '../../time/clock.ts'

const HOUR_MS = 3_600_000
const MOST_MISSES_EACH = 5
const MOST_MISSES = 100

const strings = defineStrings('claims', {
  en: {
    offer:
      'There is no superuser on {platform} yet. To become one, send the bot this code, directly or in a group: {code} (it works once, within {minutes} minutes; for another, run: chimein superuser code)',
    granted: 'You are now a superuser ({name}). {prefix}help lists my commands.',
    news: '{name} became a superuser with a one-time code. To undo that, run: chimein superuser remove {name}',
    wrong: 'That code is wrong, used or expired. For a new one, run this on the server: chimein superuser code',
    wasted:
      'A valid superuser code came from {name}, who is blocked, anonymous, a bot, or past the limit on wrong codes. It no longer works.',
  },
  'zh-CN': {
    offer:
      '{platform} 上还没有超级用户。私聊或在群里把这个验证码发给机器人，即可成为超级用户：{code}（{minutes} 分钟内有效，仅限一次；重新获取请运行 chimein superuser code）',
    granted: '你现在是超级用户了（{name}）。发送 {prefix}help 查看命令。',
    news: '{name} 已通过一次性验证码成为超级用户。如需撤销，请运行 chimein superuser remove {name}',
    wrong: '验证码有误、已用过或已过期。请在服务器上运行 chimein superuser code 重新获取。',
    wasted: '收到来自 {name} 的有效验证码，但对方已被屏蔽、是匿名身份或机器人，或输错次数过多。该验证码已作废。',
  },
})

interface Parts {
  accounts: Accounts
  chats: Chats
  people: People
  outbox: Outbox
  superusers: Superusers
  clock: Clock
  logger: Logger
  translate: Translator
}

function codeIn(elements: h[] = []): string | undefined {
  for (const { attrs, children } of elements) {
    const code = findCode(attrs.content ?? '') ?? codeIn(children)
    if (code) return code
  }
}

/** Lets whoever can read the log become a superuser, without looking up an id. */
export class SuperuserCodes {
  readonly #parts: Parts
  readonly #speak: Speak<keyof typeof strings.en>
  readonly #offeredOn = new Set<string>()
  #misses: { name: string; at: number }[] = []

  constructor(parts: Parts) {
    this.#parts = parts
    this.#speak = parts.translate(strings)
    parts.accounts.on('online', ({ platform }) => platform && this.#offer(platform))
  }

  /** Whether a message holds a code. Such a message ends here, and must be recorded nowhere. */
  readonly take = (place: Place, user: Universal.User, { message }: Universal.Event, isBlocked: boolean): boolean => {
    // Platforms send a quoted message's text along.
    if (message?.quote && codeIn(message.quote.elements)) message.quote.elements = undefined
    const code = codeIn(message?.elements)
    // Telegram's anonymous admins all speak under the group's own id.
    if (code) this.#redeem(code, place, user.id, !isBlocked && !user.isBot && user.id !== place.guildId)
    return code !== undefined
  }

  #redeem(code: string, place: Place, userId: string, isEligible: boolean): void {
    const { people, superusers, chats, outbox, clock, logger } = this.#parts
    const name = `${place.platform}:${userId}`
    const reply = (text: string) => outbox.enqueue(chats.open(place), text, { kind: 'notice' })
    const mayTry = isEligible && this.#hasTriesLeft(name)
    // Whoever sent it, others may have seen it now.
    const isValid = people.claims.spendCode(code, clock.now())
    if (isValid && mayTry) {
      const news = this.#speak('news', { name })
      logger.info('%s', news)
      void superusers.tell(news)
      people.claims.add(name, clock.now())
      reply(this.#speak('granted', { name }))
    } else if (isValid) {
      logger.warn('%s', this.#speak('wasted', { name }))
    } else if (mayTry && !people.isSuperuser(place.platform, userId)) {
      // A superuser's is most likely the same message again: a replay, or a second account's copy.
      this.#misses.push({ name, at: clock.now() })
      reply(this.#speak('wrong'))
    }
  }

  #hasTriesLeft(name: string): boolean {
    const since = this.#parts.clock.now() - HOUR_MS
    this.#misses = this.#misses.filter(({ at }) => at > since)
    const own = this.#misses.filter((miss) => miss.name === name)
    return own.length < MOST_MISSES_EACH && this.#misses.length < MOST_MISSES
  }

  /** Once in a run for each platform, however often it reconnects. */
  #offer(platform: string): void {
    const { people, clock, logger } = this.#parts
    if (traitsOf(platform).isLocal || this.#offeredOn.has(platform)) return
    this.#offeredOn.add(platform)
    if (people.superusers().some((name) => name.startsWith(`${platform}:`))) return
    const code = people.claims.issueCode(clock.now())
    logger.info('%s', this.#speak('offer', { platform, code, minutes: CODE_LIFE_MINUTES }))
  }
}
