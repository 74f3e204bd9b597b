import type { Universal as Protocol } from 'koishi'
import { type Context, Universal } from '../../sdk/koishi.ts'
import { messageOf } from '../../text/errors.ts'
import { Lanes } from '../../time/lanes.ts'
import type { HttpError } from '../faults.ts'
import { type Advice, redial } from '../redial.ts'
import type { RoleNeed } from '../role-need.ts'
import { asRoles } from '../roles.ts'
import { callApi } from './api.ts'
import { decodeEvent, decodePlace } from './decode.ts'
import { Gateway, type GatewayClosed } from './gateway.ts'
import { Guilds } from './guilds.ts'
import { takeInteraction, toSlashCommands } from './interactions.ts'
import { adaptSession, DiscordBot, type DiscordConfig, decodeUser } from './stock.ts'
import type { Message, Payload } from './types.ts'

/** The rest are what Discord says by itself: pins, joins, a new thread. */
const SPOKEN_TYPES = [0, 19, 20, 23]

// Discord resets the token of a bot that logs in 1,000 times in a day.
const AFTER_REFUSAL_MS = 120_000

export interface DiscordOptions {
  /** What this account's settings start with. */
  prefix: string
  commandPrefix: string
  locale: string
  config: DiscordConfig
  roleNeed: RoleNeed
}

/** Koishi's Discord adapter, over a gateway that always comes back, and with members' text kept as text. */
export class DiscordAccount extends DiscordBot {
  static override Config = undefined as never
  readonly options: DiscordOptions
  readonly arrivals = new Lanes()
  readonly guilds = new Guilds(this)
  applicationId?: string
  menu?: string
  hangUp?: AbortController

  constructor(koishi: Context, options: DiscordOptions) {
    super(koishi, options.config)
    this.options = options
  }

  override async start(): Promise<void> {
    if (this.hangUp) return
    this.hangUp = new AbortController()
    this.status = Universal.Status.CONNECT
    const { signal } = this.hangUp
    let onUp = () => {}
    const gateway = new Gateway(this, (payload) => {
      onUp()
      this.receive(payload)
    })
    const connect = (whenUp: () => void) => {
      onUp = whenUp
      return gateway.run(signal).finally(() => {
        if (!signal.aborted) this.status = Universal.Status.RECONNECT
      })
    }
    void redial({ signal, logger: this.logger, connect, advise: (error) => this.advise(error as never) })
  }

  override async stop(): Promise<void> {
    this.hangUp?.abort()
    this.hangUp = undefined
    this.offline()
  }

  override async getGuildMember(guildId: string, userId: string) {
    const member = await super.getGuildMember(guildId, userId)
    return { ...member, roles: await this.rolesOf(guildId, userId, member.roles?.map(({ id }) => id) ?? []) }
  }

  /** Koishi calls this on every reconnect, and would leave a failure unhandled. */
  override async updateCommands(commands: Protocol.Command[]): Promise<void> {
    const menu = toSlashCommands(commands, this.options.locale)
    if (!this.config.slash || JSON.stringify(menu) === this.menu) return
    try {
      await callApi(this, 'PUT', `/applications/${this.applicationId ?? this.selfId}/commands`, menu)
      this.menu = JSON.stringify(menu)
    } catch (error) {
      if (this.isActive) this.logger.warn("Can't set the slash commands: %s", messageOf(error))
    }
  }

  private receive(payload: Payload): void {
    const { t, d } = payload
    if (t === 'READY') {
      this.user = decodeUser(d.user)
      this.applicationId = d.application?.id
      this.logger.info('Connected as %s (%s).', this.user.name, this.user.id)
    }
    if (t === 'READY' || t === 'RESUMED') this.online()
    // At once, whatever its channel is waiting for.
    const interaction = t === 'INTERACTION_CREATE' ? takeInteraction(this, d, this.options.commandPrefix) : undefined
    this.arrivals
      .run(String(d?.channel_id), () => this.take(payload, interaction))
      .catch((error) => this.logger.warn('Ignored an event that could not be read: %s', messageOf(error)))
  }

  private async take(payload: Payload, interaction: Partial<Protocol.Event> | undefined): Promise<void> {
    const { t, d } = payload
    const emit = (event: Partial<Protocol.Event>) => {
      const session = this.session(event)
      session.setInternal('discord', payload)
      this.dispatch(session)
    }
    if (t === 'MESSAGE_CREATE') {
      if (SPOKEN_TYPES.includes(d.type ?? 0)) emit(await this.decode(d))
      return
    }
    this.dispatch(
      this.session({ type: 'internal', _type: `discord/${t.toLowerCase().replaceAll('_', '-')}`, _data: d }),
    )
    if (interaction) emit(interaction)
    else if (t === 'MESSAGE_DELETE_BULK')
      for (const id of d.ids) emit({ ...decodePlace(d), type: 'message-deleted', message: { id } })
    else if (t === 'MESSAGE_UPDATE') {
      if (d.edited_timestamp && d.author) emit({ ...decodeEvent(d), type: 'message-updated' })
    } else if (t !== 'INTERACTION_CREATE') {
      const session = await adaptSession(this, payload)
      if (session) this.dispatch(session)
    }
  }

  private async decode(data: Message): Promise<Partial<Protocol.Event>> {
    const { guild_id: guildId, mention_roles: mentionedRoles, author, member } = data
    const facts = guildId && mentionedRoles?.length ? await this.guilds.facts(guildId) : undefined
    const event = { ...decodeEvent(data, facts?.botRoles), type: 'message', selfId: this.selfId }
    if (guildId && this.options.roleNeed(event as Protocol.Event))
      event.member = { ...event.member, roles: await this.rolesOf(guildId, author.id, member?.roles ?? []) }
    return event
  }

  private async rolesOf(guildId: string, userId: string, roleIds: string[]) {
    const isAdmin = await this.guilds.isAdmin(guildId, userId, roleIds)
    return isAdmin === undefined ? undefined : [...asRoles(isAdmin), ...roleIds.map((id) => ({ id }))]
  }

  private advise({ closeCode = 0, response }: GatewayClosed & HttpError): Advice {
    const { prefix } = this.options
    const waitMs = AFTER_REFUSAL_MS
    if (closeCode === 4004 || response?.status === 401) return { hint: `Check ${prefix}_TOKEN`, waitMs }
    if (closeCode === 4014)
      return { hint: "Switch on Message Content Intent, on the Developer Portal's Bot page", waitMs }
    if (closeCode >= 4010) return { hint: `Check ${prefix}_INTENTS`, waitMs }
    return { hint: `Check the network, and ${prefix}_PROXY` }
  }
}
