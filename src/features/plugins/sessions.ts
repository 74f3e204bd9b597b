import type { People } from '../../history/people.ts'
import type { Role } from '../../sdk/context.ts'
import type { Context } from '../../sdk/koishi.ts'
import { inLocale, KOISHI_LOCALES } from '../../text/strings.ts'
import type { Intake } from '../../turn/intake.ts'
import type { Preferences } from '../preferences/preferences.ts'

/** Anyone can be the admin of a group that they made, so that is worth less than Koishi's 3, a bot's admin. */
const AUTHORITY: Record<Role, number> = { member: 1, admin: 2, superuser: 5 }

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
