import type { Environment } from '../../config/environment.ts'
import { locale as localeField } from '../../config/fields.ts'
import type { Settings } from '../../config/schema.ts'
import type { Chat } from '../../history/chats.ts'
import type { Host } from '../../host.ts'
import type { Locale } from '../../sdk/context.ts'
import { messageOf } from '../../text/errors.ts'
import { inLocale, type Speak } from '../../text/strings.ts'
import { speakIn } from '../speak.ts'
import { Progress } from './progress.ts'
import { FIRST_GROUP, type Room } from './room.ts'
import type { Completion, Screen, View } from './screen.ts'
import { strings, type Word } from './strings.ts'

const COMMANDS = ['config', 'lang', 'plugins', 'exit'] as const
const DIRECTIVES = ['say', 'as', 'chat', 'dm'] as const

export type Ending = 'exit' | 'restart'

interface Parts {
  host: Host
  room: Room
  screen: Screen
  settings: Settings
  environment: Environment
  /** `start` keeps its piped output to what the bot says. */
  showsTools: boolean
  isScratch: boolean
  /** Runs the wizard, and gives whether it saved anything. */
  configure(locale: Locale): Promise<boolean>
}

/** What becomes of each line that is typed, whichever screen it is typed on. */
export class Terminal {
  readonly #parts: Parts
  readonly #progress?: Progress
  #chosenLocale?: Locale

  constructor(parts: Parts) {
    this.#parts = parts
    const { screen, showsTools, environment } = parts
    if (showsTools || screen.isLive)
      this.#progress = new Progress({ ...parts, speak: this.#speak, redact: environment.redact })
  }

  /** Piped lines wait for the answer to the one before. */
  async converse(): Promise<Ending> {
    const { host, screen, settings, isScratch } = this.#parts
    if (screen.isLive) screen.view = await this.#view()
    if (process.stdin.isTTY) this.#note(this.#speak('welcome', { name: settings.BOT_NAME }))
    if (isScratch && process.stdin.isTTY) this.#note(this.#speak('scratch'))
    for (let line = await screen.read(); line !== undefined; line = await screen.read()) {
      const ending = await inLocale(this.#locale, () => this.#take(line.trim())).catch((error) =>
        this.#note(messageOf(error)),
      )
      if (ending) return ending
      if (!process.stdin.isTTY) await host.answered()
      screen.redraw()
    }
    return 'exit'
  }

  async #take(line: string): Promise<Ending | undefined> {
    const [, directive, rest = ''] = /^[:：](\S*)\s*(.*)$/s.exec(line) ?? []
    if (directive !== undefined) return this.#obey(directive.toLowerCase(), rest)
    const [command, words] = this.#commandIn(line)
    if (command === 'exit' || command === 'quit') return 'exit'
    if (command === 'config') return this.#configure(words)
    if (command === 'lang') this.#switchLanguage(words)
    else if (command === 'plugins')
      await (await import('./plugins.ts')).runPlugins({ ...this.#parts, speak: this.#speak }, words, this.#note)
    else await this.#parts.room.post(line)
    if (command !== 'help') return
    await this.#parts.host.parts.outbox.idle()
    this.#listOwn()
  }

  /** A slash works under any `COMMAND_PREFIX`, so that there is always a way out. */
  #commandIn(line: string): [string | undefined, string] {
    const prefix = [this.#parts.settings.COMMAND_PREFIX, '/'].find((prefix) => line.startsWith(prefix))
    const [, name, words = ''] = (prefix && /^(\S+)\s*(.*)$/s.exec(line.slice(prefix.length))) || []
    return [name?.toLowerCase(), words]
  }

  async #obey(directive: string, rest: string): Promise<Ending | undefined> {
    const { room } = this.#parts
    const [, name, admin] = /^(.+?)(\s+admin)?$/i.exec(rest) ?? []
    if (directive === 'quit') return 'exit'
    if (directive === 'say') await room.post(rest, false)
    else if (directive === 'as' && name) room.user = { id: name, name, isAdmin: Boolean(admin) }
    else if (directive === 'chat') room.group = rest || FIRST_GROUP
    else if (directive === 'dm') room.group = undefined
    else this.#listOwn()
    this.#keepLanguage()
  }

  async #configure(words: string): Promise<Ending | undefined> {
    const { screen, configure } = this.#parts
    if (words || !screen.isLive)
      return void this.#note(this.#speak(words ? 'configTakesNothing' : 'configNeedsTerminal'))
    if (!(await screen.lend(() => configure(this.#locale)))) return
    this.#note(this.#speak('restarting'))
    return 'restart'
  }

  #switchLanguage(words: string): void {
    const locale = localeField.safeParse(words || (this.#locale === 'en' ? 'zh-CN' : 'en')).data
    this.#chosenLocale = locale ?? this.#chosenLocale
    this.#keepLanguage()
    this.#note(this.#speak(locale ? 'language' : 'badLanguage'))
  }

  /** The language goes along to each chat that the operator moves to. Other platforms keep theirs. */
  #keepLanguage(): void {
    const { host, settings } = this.#parts
    const chosen = this.#chosenLocale
    if (chosen)
      host.parts.preferences.change(this.#chat, { locale: chosen === settings.BOT_LOCALE ? undefined : chosen })
  }

  get #chat(): Chat {
    return this.#parts.host.parts.chats.open(this.#parts.room.place)
  }

  get #locale(): Locale {
    const { host, room, settings } = this.#parts
    return host.parts.chats.has(room.place) ? host.parts.preferences.localeOf(this.#chat) : settings.BOT_LOCALE
  }

  readonly #speak: Speak<Word> = (key, params) =>
    speakIn(this.#locale, strings, this.#parts.settings.COMMAND_PREFIX)(key, params)

  readonly #note = (text: string): void =>
    this.#parts.screen.add({ kind: 'note', text: this.#parts.environment.redact(text) })

  #own(): Completion[] {
    const named = (prefix: string) => (name: Word) => ({ line: prefix + name, about: this.#speak(name) })
    return [...COMMANDS.map(named(this.#parts.settings.COMMAND_PREFIX)), ...DIRECTIVES.map(named(':'))]
  }

  #listOwn(): void {
    this.#note([this.#speak('onlyHere'), ...this.#own().map(({ line, about }) => `${line}  ${about}`)].join('\n'))
  }

  async #view(): Promise<View> {
    const { environment } = this.#parts
    return (await import('./view.ts')).createView({
      ...this.#parts,
      speak: this.#speak,
      note: this.#note,
      locale: () => this.#locale,
      own: () => this.#own(),
      underWay: () => this.#progress?.underWay() ?? [],
      mayKeep: (line) => {
        const [command, words] = this.#commandIn(line)
        return environment.redact(line) === line && !/:\/\/[^/\s]+@/.test(line) && !(command === 'config' && words)
      },
    })
  }
}
