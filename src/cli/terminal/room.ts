import { mkdirSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { LocalBot, type LocalMessage, LocalPlatform, type LocalPost } from '../../chat/local-bot.ts'
import { readable } from '../../chat/readable.ts'
import type { Settings } from '../../config/schema.ts'
import type { Place } from '../../history/chats.ts'
import { h } from '../../sdk/koishi.ts'
import type { Entry } from './screen.ts'

export const TERMINAL = 'terminal'

/** The first speaker, who is a superuser. */
export const OPERATOR: LocalPost['user'] = { id: 'you', name: 'you', isAdmin: true }

export const FIRST_GROUP = 'group'

/** The terminal as a platform: who speaks, in which chat, and what the bot says there. */
export class Room {
  user = OPERATOR
  /** Absent in a direct chat. */
  group: string | undefined = FIRST_GROUP
  readonly platform: LocalPlatform
  readonly #settings: Settings
  readonly #show: (entry: Entry) => void

  constructor(settings: Settings, show: (entry: Entry) => void) {
    this.#settings = settings
    this.#show = show
    this.platform = new LocalPlatform({ platform: TERMINAL, name: settings.BOT_NAME, show: this.#receive })
  }

  get place(): Place {
    const channelId = this.group ?? `private:${this.user.id}`
    return { platform: TERMINAL, guildId: this.group ?? null, channelId, account: LocalBot.ID }
  }

  /** The bot's name, with the chat's where that isn't the one on show. */
  speakerIn(channelId: string): string {
    const { BOT_NAME: name } = this.#settings
    return channelId === this.place.channelId ? name : `${name} (${channelId})`
  }

  async post(text: string, isForBot = true): Promise<void> {
    const elements = isForBot && this.group ? [h.at(LocalBot.ID), h.text(` ${text}`)] : [h.text(text)]
    if (text) await this.platform.bot.post({ group: this.group, user: this.user, elements })
  }

  readonly #receive = ({ id, channelId, elements }: LocalMessage): void => {
    const shown = elements.map((element, index) => this.#saveInline(element, `${id.slice(0, 8)}-${index}`) ?? element)
    this.#show({
      kind: 'bot',
      speaker: this.speakerIn(channelId),
      text: readable(shown, { person: (userId) => userId }),
    })
  }

  /** A terminal can't show a picture or play a sound, so it names a file that holds it. */
  #saveInline({ attrs }: h, name: string): h | undefined {
    const [prefix, extension] = /^data:\w+\/(\w+)[^,]*;base64,/.exec(attrs.src) ?? []
    if (!prefix) return
    const dir = resolve(this.#settings.DATA_DIR, TERMINAL)
    const file = join(dir, `${name}.${extension}`)
    mkdirSync(dir, { recursive: true })
    writeFileSync(file, attrs.src.slice(prefix.length), 'base64')
    return h.text(`[${file}]`)
  }
}
