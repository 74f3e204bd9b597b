import type { Session } from 'koishi'
import { loadElements } from '../../chat/elements.ts'
import { chatOf } from '../../chat/inbound.ts'
import type { Chat, Chats } from '../../history/chats.ts'
import type { People } from '../../history/people.ts'
import { h } from '../../sdk/koishi.ts'
import type { PluginContext } from '../../sdk/plugin.ts'
import type { Store } from '../../store/store.ts'
import { escapeForPattern } from '../../text/words.ts'
import type { Clock } from '../../time/clock.ts'
import type { Folder } from '../../toolbox/folder.ts'
import type { Intake, Passage } from '../../turn/intake.ts'
import type { Guardrails } from '../guardrails/guardrails.ts'

const LONGEST_LABEL = 100
const TYPED_WITHIN_MESSAGES = 30
const TYPED_WITHIN_MS = 10 * 60_000

type Handle = Parameters<PluginContext['onButton']>[1]

interface Parts {
  intake: Intake
  store: Store
  chats: Chats
  people: People
  guardrails: Guardrails
  clock: Clock
  /** Matches the bot's name at the start of a text. */
  name: RegExp
  speakingIn<Value>(chat: Chat, code: () => Value): Value
  hasButtons(platform: string): boolean
}

const plainLabel = (text: string) =>
  text
    .normalize('NFKC')
    .replace(/^[\s[【]+|[\s\]】]+$/g, '')
    .toLowerCase()

/** Without the flags that would make it keep its place between two ids. */
const toPattern = (given: string | RegExp) =>
  typeof given === 'string'
    ? new RegExp(`^${escapeForPattern(given)}$`)
    : new RegExp(given.source, given.flags.replace(/[gy]/g, ''))

/** Brings a button's press, or its typed label, to the first folder whose pattern matches its id. */
export class Buttons {
  readonly #parts: Parts
  readonly #handlers = new Set<{ folder: Folder; pattern: RegExp; handle: Handle }>()

  constructor(parts: Parts) {
    this.#parts = parts
    parts.intake.scope.on('interaction/button', (session) => {
      const id = session.event.button?.id
      if (id) void this.#press(session, id)
    })
  }

  /** Gives the function that takes the handler away. */
  add(folder: Folder, pattern: string | RegExp, handle: Handle): () => void {
    const entry = { folder, handle, pattern: toPattern(pattern) }
    this.#handlers.add(entry)
    return () => void this.#handlers.delete(entry)
  }

  /** Takes a message that is the label of a recent button as its press. Gives nothing for any other. */
  pressTyped(session: Session): Promise<void> | undefined {
    const passage = this.#parts.intake.passageOf(session)
    const id = passage && this.#typedId(passage)
    return id ? this.#press(session, id) : undefined
  }

  #typedId({ chat, message }: Passage): string | undefined {
    const { store, clock, name, hasButtons } = this.#parts
    if (message.text.length > LONGEST_LABEL || hasButtons(chat.platform)) return
    const quotedId: string | undefined = message.quote ? JSON.parse(message.quote).id : undefined
    const [which, ...params] = quotedId
      ? ['platformId = ?', quotedId]
      : ['seq > ? AND +time > ?', message.seq - TYPED_WITHIN_MESSAGES, clock.now() - TYPED_WITHIN_MS]
    const offers = store.all<{ elements: string }>(
      `SELECT elements FROM messages WHERE chat = ? AND ${which} AND kind IN ('self', 'notice') AND elements LIKE '%"button"%' ORDER BY +seq DESC`,
      chat.id,
      ...params,
    )
    const typed = plainLabel(message.text.replace(name, ''))
    const buttons = offers.flatMap(({ elements }) => h.select(loadElements(elements), 'button'))
    return buttons.find((button) => plainLabel(button.toString(true)) === typed)?.attrs.id
  }

  #press(session: Session, id: string): Promise<void> | undefined {
    const { chats, people, guardrails, speakingIn } = this.#parts
    const chat = chatOf(chats, session.event)
    const { userId } = session
    const { folder, pattern, handle } = [...this.#handlers].find(({ pattern }) => pattern.test(id)) ?? {}
    const match = pattern?.exec(id)
    if (!chat || !userId || !folder || !handle || !match) return
    const userName = people.get(chat, userId)?.name ?? session.username
    return folder
      .run(async () => {
        const content = await speakingIn(chat, () => handle({ id, match, sessionId: chat.sessionId, userId, userName }))
        if (content) await guardrails.sendNotice({ chat, userId }, content)
      })
      .catch((error) => folder.logError(`The button ${id} failed`, error))
  }
}
