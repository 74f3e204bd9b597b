import type { Universal as Protocol } from 'koishi'
import type { WebSocket } from 'ws'
import { type Context, Universal } from '../../sdk/koishi.ts'
import { messageOf } from '../../text/errors.ts'
import { systemClock } from '../../time/clock.ts'
import { Lanes } from '../../time/lanes.ts'
import { within } from '../../time/waiting.ts'
import { decodeAlone, readBundle } from './bundles.ts'
import { type Frame, Link, LinkFault } from './link.ts'
import { OneBot, OneBotBot } from './stock.ts'

const FETCH_MS = 2000

export interface OneBotOptions {
  /** What this account's settings start with. */
  prefix: string
  selfId: string
  advanced: object | undefined
  responseTimeout: number
  /** Brings sockets to `accept` until the returned function is called. */
  connect(account: OneBotAccount): () => void
}

/** Koishi's OneBot adapter, over connections that check the token and always come back. */
export class OneBotAccount extends OneBotBot<Context> {
  static override Config = undefined as never
  readonly options: OneBotOptions
  // A message with a quote waits for a fetch, and must not be overtaken meanwhile.
  readonly arrivals = new Lanes()
  link?: Link
  hangUp?: () => void
  isSignedOut = false

  constructor(koishi: Context, options: OneBotOptions) {
    // With no protocol the adapter opens no connection of its own.
    super(koishi, { selfId: options.selfId, advanced: options.advanced } as never)
    this.options = options
    this.internal._request = async (action, params) => {
      if (!this.link) throw new LinkFault('cut', 'OneBot is not connected')
      return (await this.link.call(action, params)) as never
    }
  }

  override async start(): Promise<void> {
    this.status = Universal.Status.CONNECT
    this.hangUp ??= this.options.connect(this)
  }

  override async stop(): Promise<void> {
    const { link, hangUp } = this
    this.link = this.hangUp = undefined
    hangUp?.()
    link?.close()
    this.offline()
  }

  accept(socket: WebSocket): void {
    const link = new Link(socket, this.options.responseTimeout, (frame) => this.receive(frame))
    const replaced = this.link
    this.link = link
    this.status = Universal.Status.RECONNECT
    replaced?.close()
    socket.prependListener('close', () => {
      if (this.link !== link) return
      if (this.status === Universal.Status.ONLINE) this.logger.warn('The connection closed.')
      this.link = undefined
      this.status = Universal.Status.RECONNECT
    })
    this.logIn().catch((error) => {
      if (!(error instanceof LinkFault && error.fault === 'cut'))
        this.logger.error("Can't log in: %s", messageOf(error))
      link.close()
    })
  }

  /** Keeps a quote's id where the fetch fails: the history may know the message. */
  override getMessage(_channelId: string, id: string): Promise<Protocol.Message> {
    const fetching = this.internal.getMsg(id).then((data) => decodeAlone(this, { ...data }))
    return within(systemClock, FETCH_MS, fetching).catch(() => ({ id }))
  }

  private async logIn(): Promise<void> {
    const user = OneBot.decodeUser(await this.internal.getLoginInfo())
    if (user.id !== this.options.selfId) {
      throw new Error(
        `${this.options.prefix}_SELF_ID is ${this.options.selfId}, but the OneBot side is logged in as ${user.id}.`,
      )
    }
    this.user = user
    this.isSignedOut = false
    this.online()
    this.logger.info('Connected as %s (%s).', user.name, user.id)
  }

  private receive(frame: Frame | undefined): void {
    if (!frame) this.logger.warn('Ignored a frame that is not JSON.')
    // NapCat accepts the socket first, and then says that the token is wrong.
    if (frame?.retcode === 1403) this.logger.error('The OneBot side refused %s_TOKEN.', this.options.prefix)
    if (frame?.meta_event_type === 'heartbeat') this.followLogin(Object(frame.status).online)
    if (!frame?.post_type) return
    this.arrivals
      .run(String(frame.group_id ?? frame.user_id), () => this.take(frame))
      .catch((error) => this.logger.warn('Ignored an event that could not be read: %s', messageOf(error)))
  }

  /** QQ may sign the account out while the OneBot side stays connected. */
  private followLogin(isSignedIn: boolean | undefined): void {
    if (isSignedIn === false && this.status === Universal.Status.ONLINE) {
      this.logger.warn('The OneBot side is no longer signed in to QQ.')
      this.isSignedOut = true
      this.status = Universal.Status.RECONNECT
    } else if (isSignedIn && this.isSignedOut) {
      this.isSignedOut = false
      this.online()
    }
  }

  private async take(frame: Frame): Promise<void> {
    const session = frame.self_tiny_id ? undefined : await OneBot.adaptSession(this, frame as never)
    if (!session) return
    const { message, channel } = session.event
    const elements = message?.elements ?? []
    // The adapter finds a quote only at the very start.
    const replyAt = elements.findIndex(({ type }) => type === 'reply')
    if (message && replyAt >= 0)
      message.quote = await this.getMessage(channel?.id ?? '', elements.splice(replyAt, 1)[0]?.attrs.id)
    const bundle = elements.find(({ type }) => type === 'forward')
    if (bundle) {
      bundle.children = await within(systemClock, FETCH_MS, readBundle(this, bundle)).catch(() => [])
      delete bundle.attrs.content
    }
    session.setInternal('onebot', frame)
    this.dispatch(session)
  }
}
