import type { Environment } from '../../config/environment.ts'
import type { Settings } from '../../config/schema.ts'
import { listCommands } from '../../features/commands/help.ts'
import type { Host } from '../../host.ts'
import type { Locale } from '../../sdk/context.ts'
import { inLocale, type Speak } from '../../text/strings.ts'
import { sectionsOf } from './panel.ts'
import { pluginNames } from './plugins.ts'
import type { Room } from './room.ts'
import type { Completion, View } from './screen.ts'
import type { Word } from './strings.ts'

interface Parts extends Pick<View, 'underWay' | 'mayKeep'> {
  host: Host
  room: Room
  settings: Settings
  environment: Environment
  isScratch: boolean
  speak: Speak<Word>
  locale(): Locale
  note(text: string): void
  /** The terminal's own commands. */
  own(): Completion[]
}

function completionsOf({ host, room, settings, speak, locale, own }: Parts): Completion[] {
  const command = (name: string, about = '') => ({ line: settings.COMMAND_PREFIX + name, about })
  const { agents, approvals } = host.parts
  const shared = inLocale(locale(), () => listCommands(room.platform.bot.ctx, locale()))
  return [
    ...shared.map(({ name, about }) => command(name, about)),
    ...own(),
    ...['en', 'zh-CN'].map((name) => command(`lang ${name}`)),
    ...agents.personas().map(({ name, description }) => command(`agent ${name}`, description)),
    ...approvals.waiting().flatMap(({ id, tool }) => [command(`approve ${id}`, tool), command(`deny ${id}`, tool)]),
    ...Object.entries(pluginNames()).flatMap(([verb, names]) => [
      command(`plugins ${verb}`, speak(verb as Word)),
      ...names.map((name) => command(`plugins ${verb} ${name}`)),
    ]),
  ]
}

export function createView(parts: Parts): View {
  const { host, room, settings, environment, isScratch, speak, locale, note, underWay, mayKeep } = parts
  const { chats, agents, approvals, activity, preferences, modelNameIn } = host.parts
  const { BOT_NAME: name, COMMAND_PREFIX: prefix } = settings
  const chat = () => chats.open(room.place)
  const persona = () => agents.personaIn(chat())
  return {
    speak,
    underWay,
    mayKeep,
    prompt: () => `${room.user.name}@${room.group ?? 'dm'}`,
    persona: () => persona()?.name,
    heading: () =>
      [name, persona()?.name, modelNameIn(chat()), isScratch && speak('scratchMark')].filter(Boolean).join(' · '),
    completions: () => completionsOf(parts),
    sections: () =>
      sectionsOf({ host, speak, chat: chat(), userId: room.user.id, locale: locale(), redact: environment.redact }),
    interrupt: () => void (activity.in(chat()).length && room.post(`${prefix}stop`)),
    nextPersona() {
      const names = agents.personas().map((agent) => agent.name)
      if (!names.length) return note(speak('noPersonas'))
      // After the last comes none.
      preferences.change(chat(), { agent: names[names.indexOf(persona()?.name ?? '') + 1] })
    },
    verdictLine(command) {
      const [first] = approvals.waiting()
      return first && `${prefix}${command} ${first.id}`
    },
  }
}
