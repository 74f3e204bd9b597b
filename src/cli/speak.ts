import type { Env } from '../config/environment.ts'
import { settingsSchema } from '../config/schema.ts'
import type { Locale } from '../sdk/context.ts'
import type { Speak, Strings } from '../text/strings.ts'
import { readEnvironment } from './environment.ts'

/** `BOT_LOCALE`, or the system's language, whatever else is wrong in `.env`. */
export function localeIn({ BOT_LOCALE: written }: Env): Locale {
  const { BOT_LOCALE: field } = settingsSchema.shape
  return field.safeParse(written).data ?? field.parse(undefined)
}

/** For commands that speak before there is a Koishi app to translate for them. */
export const speakIn =
  <Key extends string>(locale: Locale, strings: Strings<Key>, prefix = '/'): Speak<Key> =>
  (key, params) =>
    strings[locale][key].replace(/\{(\w+)\}/g, (_, name) => String(name === 'prefix' ? prefix : params?.[name]))

/** In the language that `./.env` asks for. */
export const speakToOperator = <Key extends string>(strings: Strings<Key>): Speak<Key> =>
  speakIn(localeIn(readEnvironment().values), strings)
