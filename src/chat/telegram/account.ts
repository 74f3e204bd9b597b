import type { Universal as Protocol } from 'koishi'
import QuickLRU from 'quick-lru'
import { type Context, Universal } from '../../sdk/koishi.ts'
import { messageOf } from '../../text/errors.ts'
import { Lanes } from '../../time/lanes.ts'
import type { HttpError } from '../faults.ts'
import { redial } from '../redial.ts'
import type { RoleNeed } from '../role-need.ts'
import { asRoles } from '../roles.ts'
import { callApi } from './api.ts'
import { decodeEvent, decodePlace, decodeUser, type Lookups } from './decode.ts'
import { serveFiles } from './files.ts'
import { handleUpdate, TelegramBot, type TelegramConfig } from './stock.ts'
import type * as Telegram from './types.ts'

const LOOK_UP_MS = 2000
const COMMAND = /^\/(\w+)(?:@(\w+))?(?=\s|$)/

export interface TelegramOptions {
  platform: string
  /** What this account's settings start with. */
  prefix: string
  commandPrefix: string
  config: TelegramConfig
  roleNeed: RoleNeed
  /** Brings updates to `receive`, and calls `onUp` once that works. It settles when they have stopped coming. */
  listen(account: TelegramAccount, signal: AbortSignal, onUp: () => void): Promise<void>
}

/** Koishi's Telegram adapter, with a way in that drops no update and always comes back. */
export class TelegramAccount extends TelegramBot {
  static override Config = undefined as never
  readonly options: TelegramOptions
  readonly arrivals = new Lanes()
  readonly admins = new QuickLRU<string, boolean>({ maxSize: 5000, maxAge: 60_000 })
  readonly userIds = new QuickLRU<string, string>({ maxSize: 5000 })
  readonly lookups: Lookups = {
    urlOf: (kind, id) => this.getInternalUrl(`/${kind}/${encodeURIComponent(id)}`),
    idOf: (name) => this.ourAccount(name)?.selfId ?? this.userIds.get(name.toLowerCase()),
    asCommand: (text) =>
      text.replace(COMMAND, (whole, command: string, name: string | undefined) => {
        const listed = this.menu.find((item) => item.name.replaceAll('-', '_') === command)
        const isOurs = name ? this.ourAccount(name) : listed
        return isOurs ? this.options.commandPrefix + (listed?.name ?? command) : whole
      }),
  }
  menu: Protocol.Command[] = []
  hangUp?: AbortController

  constructor(koishi: Context, options: TelegramOptions) {
    const { config, platform } = options
    // With no protocol the adapter opens no connection of its own. Its file server would be open to anyone.
    super(koishi, { ...config, protocol: undefined, files: { ...config.files, server: false } })
    this.options = options
    this.platform = this.adapterName = platform
    this.logger = koishi.logger(platform)
    // The adapter takes the token's start for the id, which would show a token of another shape whole.
    if (!config.token.includes(':')) this.user = undefined
    serveFiles(this)
  }

  override async start(): Promise<void> {
    if (this.hangUp) return
    this.hangUp = new AbortController()
    this.status = Universal.Status.CONNECT
    const { signal } = this.hangUp
    const connect = async (onUp: () => void) => {
      try {
        await this.getLogin()
        await this.options.listen(this, signal, () => {
          if (signal.aborted || this.status === Universal.Status.ONLINE) return
          onUp()
          this.online()
          this.logger.info('Connected as %s (%s).', this.user?.name, this.selfId)
        })
      } finally {
        if (!signal.aborted) this.status = Universal.Status.RECONNECT
      }
    }
    void redial({
      signal,
      logger: this.logger,
      connect,
      advise: (error) => ({ hint: this.hintFor(error as HttpError) }),
    })
  }

  override async stop(): Promise<void> {
    this.hangUp?.abort()
    this.hangUp = undefined
    this.offline()
  }

  override async getLogin() {
    this.user = decodeUser(this.tidyUser(await callApi(this, 'getMe', {}, 10_000)), this.lookups)
    return this.toJSON()
  }

  override async getGuildMember(guildId: string, userId: string | number) {
    const params = { chat_id: guildId, user_id: this.platform === 'telegram' ? Number(userId) : userId }
    const { status, user } = await callApi<Telegram.ChatMember>(this, 'getChatMember', params, LOOK_UP_MS)
    const isAdmin = status === 'creator' || status === 'administrator'
    this.admins.set(`${guildId} ${userId}`, isAdmin)
    return { user: user && decodeUser(this.tidyUser(user), this.lookups), roles: asRoles(isAdmin) }
  }

  /** Koishi calls this on every reconnect, and would leave a failure unhandled. */
  override async updateCommands(commands: Protocol.Command[]): Promise<void> {
    const menu = commands.filter(({ name }) => /^[a-z\d_-]{1,32}$/.test(name)).slice(0, 100)
    if (JSON.stringify(menu) === JSON.stringify(this.menu)) return
    this.menu = menu
    await super.updateCommands(menu).catch((error) => this.logger.debug("Can't set the menu: %s", messageOf(error)))
  }

  /** Resolves once the update has been dispatched, and never rejects. A chat's updates keep their order. */
  async receive(update: Telegram.Update): Promise<void> {
    const { chat } = update.message ?? update.callback_query?.message ?? {}
    await this.arrivals
      .run(String(chat?.id), () => this.take(update))
      .catch((error) => this.logger.warn('Ignored an update that could not be read: %s', messageOf(error)))
  }

  /** Zapry's differ from Telegram's. */
  protected tidyUser = (user: Telegram.User) => user
  protected tidyMessage = (message: Telegram.Message) => message
  protected acknowledgement = ({ id }: Telegram.CallbackQuery): object => ({ callback_query_id: id })

  private async take(update: Telegram.Update): Promise<void> {
    const { message, edited_message: edit, callback_query: press, channel_post, edited_channel_post } = update
    if (channel_post || edited_channel_post) return
    const said = message ?? edit
    if (press) return this.emit(update, this.decodePress(press))
    if (!said) return handleUpdate(update, this)

    const tidy = this.tidyMessage(said)
    if (tidy.from?.username) this.userIds.set(tidy.from.username.toLowerCase(), String(tidy.from.id))
    const event = decodeEvent(tidy, this.lookups)
    for (const item of said.album ?? [])
      event.message?.elements?.push(...(decodeEvent(this.tidyMessage(item), this.lookups).message?.elements ?? []))
    if (event.message?.elements?.length)
      await this.emit(update, { ...event, type: message ? 'message' : 'message-updated' })
    const notify = (type: string, user: Telegram.User) =>
      this.emit(update, { ...decodePlace(tidy), type, user: decodeUser(this.tidyUser(user), this.lookups) })
    const isSelf = ({ id }: Telegram.User) => String(id) === this.selfId
    for (const user of tidy.new_chat_members ?? [])
      await notify(isSelf(user) ? 'guild-added' : 'guild-member-added', user)
    const { left_chat_member: left } = tidy
    if (left) await notify(isSelf(left) ? 'guild-removed' : 'guild-member-removed', left)
  }

  private decodePress(press: Telegram.CallbackQuery): Partial<Protocol.Event> {
    // Until this arrives, the button shows a spinner.
    callApi(this, 'answerCallbackQuery', this.acknowledgement(press)).catch(() => {})
    const from = this.tidyUser(press.from)
    return {
      ...(press.message && decodePlace(this.tidyMessage({ ...press.message, from }))),
      type: 'interaction/button',
      user: decodeUser(from, this.lookups),
      message: press.message && { id: String(press.message.message_id) },
      button: { id: press.data ?? '' },
    }
  }

  private async emit(update: Telegram.Update, fields: Partial<Protocol.Event>): Promise<void> {
    const session = this.session(fields)
    const { event } = session
    const need = event.type === 'message-updated' || event.member?.roles ? undefined : this.options.roleNeed(event)
    if (need && event.guild && event.user) {
      const known = need === 'turn' ? this.admins.get(`${event.guild.id} ${event.user.id}`) : undefined
      event.member = {
        roles: known === undefined ? await this.askRoles(event.guild.id, event.user.id) : asRoles(known),
      }
    }
    session.setInternal('telegram', update)
    this.dispatch(session)
  }

  private async askRoles(guildId: string, userId: string) {
    const member = await this.getGuildMember(guildId, userId).catch(() => undefined)
    return member?.roles
  }

  private ourAccount(userName: string) {
    const isNamed = (name: string | undefined) => name?.toLowerCase() === userName.toLowerCase()
    return this.ctx.bots.find(({ platform, user }) => platform === this.platform && isNamed(user?.name))
  }

  private hintFor({ response }: HttpError): string {
    const { prefix } = this.options
    if (response?.status === 409) return 'Another program is using this token'
    if (response?.status === 401 || response?.status === 404) return `Check ${prefix}_TOKEN`
    return `Check the network, ${prefix}_PROXY and the other ${prefix}_* settings`
  }
}
