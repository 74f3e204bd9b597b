import type { BaseChatModel } from '@langchain/core/language_models/chat_models'
import type { Accounts } from '../../chat/accounts.ts'
import type { Outbox } from '../../chat/outbox.ts'
import type { Pictures } from '../../chat/pictures.ts'
import type { Recorder } from '../../chat/recorder.ts'
import { type Chat, type Chats, isDirect } from '../../history/chats.ts'
import type { People } from '../../history/people.ts'
import { queryHistory, type Ranking } from '../../history/queries.ts'
import type { ModelCaller, Models } from '../../models/models.ts'
import { ToolModel } from '../../models/tool-model.ts'
import type { ChatContext, Content, Locale } from '../../sdk/context.ts'
import type { History } from '../../sdk/history.ts'
import { h } from '../../sdk/koishi.ts'
import type { Store } from '../../store/store.ts'
import type { Clock } from '../../time/clock.ts'
import type { Zone } from '../../time/zone.ts'
import type { Guardrails } from '../guardrails/guardrails.ts'
import { createMembers } from './members.ts'

export interface ContextParts {
  store: Store
  chats: Chats
  people: People
  accounts: Accounts
  recorder: Recorder
  pictures: Pictures
  outbox: Outbox
  rank: Ranking
  models: Models
  guardrails: Guardrails
  render(path: string, params?: object): string
  clock: Clock
  zone: Zone
  locale: Locale
  localeOf(chat: Chat): Locale
  dataDir: string
}

// Every folder gets a context in every turn and uses little of it, so the parts are made when they are read.
// Functions are fields, so that they still work when an author takes them out of `ctx`.

export class ChatScope implements ChatContext {
  readonly sessionId: string
  readonly platform: string
  readonly guildId: string | undefined
  readonly channelId: string
  readonly isDirect: boolean
  readonly locale: Locale
  readonly signal: AbortSignal
  readonly #parts: ContextParts
  readonly #chat: Chat
  readonly #caller: ModelCaller

  constructor(parts: ContextParts, caller: ModelCaller, signal: AbortSignal) {
    const { chat } = caller
    this.sessionId = chat.sessionId
    this.platform = chat.platform
    this.guildId = chat.guildId ?? undefined
    this.channelId = chat.channelId
    this.isDirect = isDirect(chat)
    this.locale = parts.localeOf(chat)
    this.signal = signal
    this.#parts = parts
    this.#chat = chat
    this.#caller = caller
  }

  get bot() {
    return this.#parts.accounts.online(this.#chat)
  }

  get history(): History {
    const { store, zone, rank, recorder } = this.#parts
    return {
      ...queryHistory(store, zone, rank, this.#chat),
      note: async (text) => {
        recorder.recordOwn(this.#chat, 'note', [h.text(text)])
        store.commit()
      },
    }
  }

  get members() {
    return createMembers(this.#parts.people, this.#chat, this.#caller.userId)
  }

  get media() {
    return { read: (handle: string) => this.#parts.pictures.read(this.#chat, handle) }
  }

  get model(): BaseChatModel {
    return new ToolModel(this.#parts.models, this.#caller, this.signal)
  }

  get cheapModel(): BaseChatModel {
    return new ToolModel(this.#parts.models, this.#caller, this.signal, 'cheap')
  }

  get visionModel(): BaseChatModel {
    return new ToolModel(this.#parts.models, this.#caller, this.signal, 'vision')
  }

  send = async (content: Content) => this.#parts.outbox.delivery(this.#chat, await this.queue(content, (act) => act()))

  /** Has a message checked, lets `commit` queue it, and gives its place in the history. */
  protected queue(content: Content, commit: (enqueue: () => number) => number): Promise<number> {
    const { outbox, guardrails } = this.#parts
    return guardrails.send(this.#caller, content, (checked) =>
      commit(() => {
        if (!this.#chat.enabled) throw new Error('the bot is switched off in this chat')
        if (outbox.isFull(this.#chat)) throw new Error('too many messages are waiting to be sent to this chat')
        return outbox.enqueue(this.#chat, checked)
      }),
    )
  }
}
