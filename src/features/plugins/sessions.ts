import type { Fragment, Session } from 'koishi'
import { chatOf } from '../../chat/inbound.ts'
import type { Outbox } from '../../chat/outbox.ts'
import type { Chats } from '../../history/chats.ts'
import type { People } from '../../history/people.ts'
import type { Role } from '../../sdk/context.ts'
import { type Context, h, type Logger } from '../../sdk/koishi.ts'
import { messageOf } from '../../text/errors.ts'
import { inLocale, KOISHI_LOCALES } from '../../text/strings.ts'
import { escapeForPattern } from '../../text/words.ts'
import type { Intake } from '../../turn/intake.ts'
import type { Guardrails } from '../guardrails/guardrails.ts'
import type { Preferences } from '../preferences/preferences.ts'

/** Anyone can be the admin of a group that they made, so that is worth less than Koishi's 3, a bot's admin. */
const AUTHORITY: Record<Role, number> = { member: 1, admin: 2, superuser: 5 }

const MOST_TAGS = 200

/** Without a database Koishi has no users, and lets anyone run any command. This gives it the roles to go by. */
export function grantAuthority(koishi: Context, intake: Intake, people: People): void {
  koishi.on('attach', (session) => {
    const passage = intake.passageOf(session)
    if (!passage) return
    const authority = AUTHORITY[people.roleOf(passage.chat, passage.message.userId)]
    session.user ??= { authority, permissions: [], locales: [], async $update() {}, $merge() {} } as never
  })
}

/** Has commands and middleware speak the language that a chat chose. */
export function speakChatsLanguage(koishi: Context, intake: Intake, preferences: Preferences): void {
  koishi.middleware((session, next) => {
    const chat = intake.passageOf(session)?.chat
    const locale = chat && preferences.of(chat).locale
    if (!locale) return next()
    session.locales = [KOISHI_LOCALES[locale]]
    return inLocale(locale, next)
  }, true)
}

/** Koishi reads a plugin's string as markup. A tag that the member typed stays text when it is echoed. */
function withoutEchoedTags(fragment: Fragment, typed: string): Fragment {
  if (typeof fragment !== 'string' || !typed.includes('<')) return fragment
  const names = [...new Set(typed.match(/<\/?[^\s<>/]*/g))]
  const pattern = names.length > MOST_TAGS ? '<' : names.map(escapeForPattern).join('|')
  return fragment.replace(new RegExp(pattern, 'gi'), (opening) => h.escape(opening))
}

interface Parts {
  intake: Intake
  chats: Chats
  outbox: Outbox
  guardrails: Guardrails
  logger: Logger
}

/** Makes `session.send`, and so each command's and middleware's reply, take the one way out. */
export function rerouteSessionSends(koishi: Context, { intake, chats, outbox, guardrails, logger }: Parts): void {
  // Koishi mixes this object's methods into every session.
  const mixin = koishi.root.koishi.session as unknown as Pick<Session, 'send'>
  const original = Object.getPrototypeOf(mixin).send as Session['send']

  async function send(this: Session, ...[fragment, options]: Parameters<Session['send']>): Promise<string[]> {
    const chat = chatOf(chats, this.event)
    if (!chat) return original.call(this, fragment, options)
    try {
      const { message } = intake.passageOf(this) ?? {}
      const typed = [
        message?.text,
        message?.userName,
        this.event.message?.quote?.content && h.unescape(this.event.message.quote.content),
      ].join()
      const elements = await this.transform(h.normalize(withoutEchoedTags(fragment, typed)))
      if (!elements.length) return []
      const seq = await guardrails.sendNotice({ chat, userId: this.userId }, elements)
      return await outbox.delivery(chat, seq)
    } catch (error) {
      // Plugins expect no rejection here.
      logger.warn('A reply in %s was not sent: %s', chat.sessionId, messageOf(error))
      return []
    }
  }

  koishi.effect(() => {
    mixin.send = send
    return () => Reflect.deleteProperty(mixin, 'send')
  })
}
