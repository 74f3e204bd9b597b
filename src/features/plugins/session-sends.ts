import type { Fragment, Session } from 'koishi'
import { chatOf } from '../../chat/inbound.ts'
import type { Outbox } from '../../chat/outbox.ts'
import type { Chats } from '../../history/chats.ts'
import { type Context, h, type Logger } from '../../sdk/koishi.ts'
import { messageOf } from '../../text/errors.ts'
import { escapeForPattern } from '../../text/words.ts'
import type { Intake } from '../../turn/intake.ts'
import type { Guardrails } from '../guardrails/guardrails.ts'

const MOST_TAGS = 200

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
