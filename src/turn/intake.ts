import type { Session, Universal } from 'koishi'
import { openingOf } from '../chat/address.ts'
import { type Arrival, chatOf, type Inbound, placeOf } from '../chat/inbound.ts'
import type { Chat, Chats } from '../history/chats.ts'
import type { Messages } from '../history/messages.ts'
import { Argv, type Context, h } from '../sdk/koishi.ts'
import type { Clock } from '../time/clock.ts'
import type { Access } from './access.ts'
import { FRESH_FOR_MS } from './gate.ts'
import type { TurnRecord } from './records.ts'
import type { Turns } from './turns.ts'
import type { Origin } from './work.ts'

interface Parts {
  access: Access
  inbound: Inbound
  chats: Chats
  messages: Messages
  turns: Turns
  clock: Clock
  /** Matches the bot's name at the start of a text. */
  name: RegExp
  prefix: string
  /** In someone else's Koishi app, the reading of commands is that app's business. */
  isGuest: boolean
  onRecorded(passage: Passage): void
  /** Whether a message that addresses nobody is to start a turn all the same. */
  takeUp(arrival: Arrival): 'follow-up' | 'remark' | undefined
}

/** A recorded message on its way through Koishi's middleware. */
export interface Passage extends Arrival {
  /** Stored on arrival, and started once the middleware has let it through. */
  turn?: TurnRecord
  handedOn: Record<string, unknown>
}

/** Where Koishi's events enter: each message is recorded, then given to a command, middleware, a turn, or nobody. */
export class Intake {
  /** Koishi, as commands and folders get it: no event of a stranger, and no replayed or old message, reaches them. */
  readonly scope: Context
  readonly #parts: Parts
  readonly #koishi: Context
  readonly #passages = new WeakMap<Universal.Event, Passage>()
  readonly #underWay = new Set<Universal.Event>()
  #removeLast?: () => void

  constructor(koishi: Context, parts: Parts) {
    this.#parts = parts
    this.#koishi = koishi
    this.scope = koishi.intersect(({ event }) => this.#isOurs(event))
    // This comes before `message`, and so before any listener that a folder could add.
    koishi.on('internal/session', ({ event }) => {
      if (event.type === 'message-created') this.#record(event)
      else if (event.type === 'message-deleted') this.#recall(event)
    })
    koishi.on('middleware', ({ event }) => this.#leave(event))
    if (!parts.isGuest) koishi.before('parse', (_, session) => this.#parse(session))
    this.stayLast()
  }

  passageOf({ event }: Pick<Session, 'event'>): Passage | undefined {
    return this.#passages.get(event)
  }

  /** Whether every message is through its middleware and command. */
  get isIdle(): boolean {
    return this.#underWay.size === 0
  }

  /** Puts the turn's middleware behind all that has been added, so that any of it can intercept. */
  stayLast(): void {
    this.#removeLast?.()
    this.#removeLast = this.#koishi.middleware(async (session, next) => {
      const passage = this.passageOf(session)
      if (!passage) return next()
      const { turns } = this.#parts
      const { turn, handedOn, message } = passage
      passage.turn = undefined
      if (turn) return void (await turns.answer(turn, message.time, handedOn))
      const origin = this.#isOurs(session.event) ? this.#originOf(passage) : undefined
      if (!origin) return next()
      await turns.answer(turns.record(passage, origin), message.time, handedOn)
    })
  }

  /** Ends the turns whose messages are still in some middleware, and gives how many. */
  stop(chat: Chat, fits: (turn: TurnRecord) => boolean, cause: 'stopped' | 'recalled'): number {
    let count = 0
    for (const passage of [...this.#underWay].map((event) => this.#passages.get(event))) {
      if (passage?.chat !== chat || !passage.turn || !fits(passage.turn)) continue
      this.#parts.turns.hold(passage.turn, { rule: cause })
      passage.turn = undefined
      count++
    }
    return count
  }

  /** For a message that has come through all middleware with no turn of its own. */
  #originOf(passage: Passage): Origin | undefined {
    const { isAddressed, message } = passage
    // No command took it after all.
    if (message.kind === 'command') return isAddressed ? 'message' : undefined
    return message.kind === 'member' && !isAddressed ? this.#parts.takeUp(passage) : undefined
  }

  #record(event: Universal.Event): void {
    const { access, inbound, turns } = this.#parts
    const place = placeOf(event)
    const { user } = event
    const arrival = place && user && access.admits(place, user, event) && inbound.receive(place, user, event)
    if (!arrival) return
    const wantsTurn = arrival.isAddressed && arrival.message.kind !== 'command'
    const passage = { ...arrival, handedOn: {}, turn: wantsTurn ? turns.record(arrival) : undefined }
    this.#passages.set(event, passage)
    this.#parts.onRecorded(passage)
    // Last, since an event whose listener throws reaches no middleware, and would be under way for good.
    this.#underWay.add(event)
  }

  #leave(event: Universal.Event): void {
    this.#underWay.delete(event)
    const turn = this.#passages.get(event)?.turn
    if (turn) this.#parts.turns.hold(turn, { rule: 'intercepted' })
  }

  #isOurs(event: Universal.Event): boolean {
    const { access, clock } = this.#parts
    if (event.type === 'message-created') {
      const message = this.#passages.get(event)?.message
      return message !== undefined && clock.now() - message.time <= FRESH_FOR_MS
    }
    const place = placeOf(event)
    return !place || access.allows(place, event.user?.id)
  }

  /**
   * Reads a command as the history did. Koishi would tokenize all that is said to the bot, take the bot's
   * name in fewer spellings, and run any `$(command)` in a command's words.
   */
  #parse(session: Session) {
    if (this.passageOf(session)?.message.kind !== 'command') return { tokens: [] }
    const { name, prefix } = this.#parts
    const elements = session.event.message?.elements ?? []
    const opening = openingOf(elements)
    const rest = elements.slice(elements.findIndex(({ attrs }) => attrs.content === opening) + 1)
    const words = h.escape(opening.replace(name, '').trimStart().slice(prefix.length))
    session.stripped.prefix = prefix
    const argv = Argv.parse(
      `${words}${rest[0]?.type === 'text' || /\s$/.test(words) ? '' : ' '}${rest.join('')}`.trim(),
    )
    argv.tokens?.forEach(Argv.revert)
    return argv
  }

  #recall(event: Universal.Event): void {
    const { chats, messages, turns } = this.#parts
    const chat = chatOf(chats, event)
    const message = chat && event.message?.id && messages.byPlatformId(chat, event.message.id)
    if (!message) return
    messages.recall(chat, message.seq)
    this.stop(chat, ({ askedAt }) => askedAt === message.seq, 'recalled')
    turns.recall(chat, message.seq)
  }
}
