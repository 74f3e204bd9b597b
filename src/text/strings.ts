import { AsyncLocalStorage } from 'node:async_hooks'
import type { Locale } from '../sdk/context.ts'
import type { Context } from '../sdk/koishi.ts'

/** What one part says, in every language. `{name}` takes a parameter, and `{prefix}` is `COMMAND_PREFIX`. */
export type Strings<Key extends string> = { scope: string; en: Record<Key, string> } & Record<
  Locale,
  Record<NoInfer<Key>, string>
>

/** Gives plain text. Parameters stay text, whatever they hold. */
export type Speak<Key extends string> = (key: Key, params?: Record<string, string | number>) => string

/** Registers a part's strings with Koishi's i18n, under `chimein.<scope>`. */
export type Translator = <Key extends string>(strings: Strings<Key>) => Speak<Key>

export const KOISHI_LOCALES: Record<Locale, string> = { en: 'en-US', 'zh-CN': 'zh-CN' }

export function defineStrings<Key extends string>(
  scope: string,
  byLocale: { en: Record<Key, string>; 'zh-CN': Record<NoInfer<Key>, string> },
): Strings<Key> {
  return { scope, ...byLocale }
}

const chatLocale = new AsyncLocalStorage<Locale | undefined>()

/** All that `code` says, now or later, is in this language. With none it is the bot's own, which costs nothing. */
export const inLocale = <Value>(locale: Locale | undefined, code: () => Value): Value => chatLocale.run(locale, code)

/** The language of the chat being served, or else `fallback`. */
export const localeOr = (fallback: Locale): Locale => chatLocale.getStore() ?? fallback

/** Plain text from Koishi's i18n: that of the first path which is defined. */
export function renderText(koishi: Context, locale: Locale, paths: string[], params: object = {}): string {
  return koishi.i18n
    .render([KOISHI_LOCALES[localeOr(locale)]], paths, params)
    .map((element) => element.toString(true))
    .join('')
}

export function defineText(koishi: Context, path: string, byLocale: Record<Locale, Record<string, string>>): void {
  for (const [ours, theirs] of Object.entries(KOISHI_LOCALES))
    koishi.i18n.define(theirs, path, byLocale[ours as Locale])
}

export function createTranslator(koishi: Context, locale: Locale, prefix: string): Translator {
  return (strings) => {
    const path = `chimein.${strings.scope}`
    defineText(koishi, path, strings)
    return (key, params) => renderText(koishi, locale, [`${path}.${key}`], { prefix, ...params })
  }
}
