import { namePattern } from '../chat/address.ts'
import type { Environment } from '../config/environment.ts'
import type { Settings } from '../config/schema.ts'
import { Chats } from '../history/chats.ts'
import { Contexts } from '../history/contexts.ts'
import { Messages } from '../history/messages.ts'
import { People } from '../history/people.ts'
import type { Context, Logger } from '../sdk/koishi.ts'
import type { Store } from '../store/store.ts'
import { createTranslator } from '../text/strings.ts'
import type { Clock } from '../time/clock.ts'
import { Zone } from '../time/zone.ts'
import { Tracer } from '../trace/span.ts'
import { Activity } from '../turn/activity.ts'
import { noticeStrings } from '../turn/strings.ts'

/** In someone else's app the commands are `/chimein stop` and so on, since that app has its own `/help`. */
export const GUEST_GROUP = 'chimein'

interface Given {
  koishi: Context
  settings: Settings
  environment: Environment
  dataDir: string
  clock: Clock
  logger: Logger
  store: Store
  isGuest: boolean
}

/** What the wiring of each area starts from. Each part's own type names what it uses of this. */
export function wireBase(given: Given) {
  const { koishi, settings, clock, store, isGuest } = given
  const prefix = settings.COMMAND_PREFIX + (isGuest ? `${GUEST_GROUP} ` : '')
  const translate = createTranslator(koishi, settings.BOT_LOCALE, prefix)
  const messages = new Messages(store)
  return {
    ...given,
    zone: new Zone(settings.BOT_TIMEZONE),
    translate,
    notice: translate(noticeStrings),
    /** Matches the bot's name at the start of a text. */
    name: namePattern([settings.BOT_NAME, ...settings.BOT_ALIASES]),
    chats: new Chats(store),
    people: new People(store, settings.SUPERUSERS),
    messages,
    contexts: new Contexts(store, messages),
    tracer: new Tracer(clock),
    activity: new Activity(),
  }
}

export type Base = ReturnType<typeof wireBase>
