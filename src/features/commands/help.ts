import type { Settings } from '../../config/schema.ts'
import type { Locale } from '../../sdk/context.ts'
import type { Context } from '../../sdk/koishi.ts'
import { defineStrings, renderText, type Translator } from '../../text/strings.ts'
import type { CommandSpec } from './commands.ts'

const strings = defineStrings('help', {
  en: { intro: 'Mention me, reply to me, or start with "{name}", and I will answer. Commands:' },
  'zh-CN': { intro: '@我、回复我，或以“{name}”开头，我就会回答。指令：' },
})

/** Every command, the folders' too, as it is typed after the prefix. */
export function listCommands(koishi: Context, locale: Locale): { name: string; about: string }[] {
  return koishi.$commander._commandList
    .filter(({ children }) => !children.length)
    .map(({ name }) => ({
      name: name.replaceAll('.', ' '),
      about: renderText(koishi, locale, [`commands.${name}.description`, '']),
    }))
}

export function helpCommand(koishi: Context, settings: Settings, translate: Translator): CommandSpec {
  const speak = translate(strings)
  return {
    name: 'help',
    about: { en: 'Show this list', 'zh-CN': '显示这份列表' },
    run() {
      const lines = listCommands(koishi, settings.BOT_LOCALE).map(({ name, about }) =>
        `${settings.COMMAND_PREFIX}${name}  ${about}`.trim(),
      )
      return [speak('intro', { name: settings.BOT_NAME }), ...lines].join('\n')
    },
  }
}
