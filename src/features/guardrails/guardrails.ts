import { toElements } from '../../chat/elements.ts'
import type { Outbox } from '../../chat/outbox.ts'
import type { Chat } from '../../history/chats.ts'
import type { Content } from '../../sdk/context.ts'
import { h, type Logger } from '../../sdk/koishi.ts'
import type { Check, Verdict } from '../../sdk/plugin.ts'
import type { Store } from '../../store/store.ts'
import { messageOf, Refusal } from '../../text/errors.ts'
import { defineStrings, type Translator } from '../../text/strings.ts'
import type { Clock } from '../../time/clock.ts'
import { Lanes } from '../../time/lanes.ts'
import { within } from '../../time/waiting.ts'
import type { Swaps } from '../../toolbox/swaps.ts'
import type { Span } from '../../trace/span.ts'
import type { TurnGuard } from '../../turn/respond.ts'
import type { Work } from '../../turn/work.ts'

const LIMIT_MS = 5000

const strings = defineStrings('guardrail', {
  en: { input: "Sorry, I can't help with that.", output: 'Sorry, I had to hold my answer to that back.' },
  'zh-CN': { input: '抱歉，这个我没法帮忙。', output: '抱歉，这条回答不能发出来。' },
})

type Side = 'input' | 'output'

interface Source {
  chat: Chat
  userId: string | undefined
  span?: Span
}

interface Parts {
  store: Store
  outbox: Outbox
  clock: Clock
  logger: Logger
  translate: Translator
  swaps: Swaps
}

interface Ruling {
  status: 'pass' | 'rewrite' | 'trip'
  text?: string
  reason?: string
  error?: unknown
}

/** A folder's code may give anything. What is neither a pass nor a text trips. */
function readVerdict(verdict: Verdict): Ruling {
  if (verdict === undefined || verdict === true) return { status: 'pass' }
  const { text, trip }: { text?: unknown; trip?: string } = Object(verdict)
  return typeof text === 'string' ? { status: 'rewrite', text } : { status: 'trip', reason: trip }
}

const readFailure = (error: unknown): Ruling => ({
  status: 'trip',
  reason: `the check failed: ${messageOf(error)}`,
  error,
})

/** The checks on what comes in and what goes out. They run in the order of adding, and fail closed. */
export class Guardrails implements TurnGuard {
  readonly #parts: Parts
  readonly #speak
  readonly #checks: Record<Side, Set<{ name: string; check: Check }>> = { input: new Set(), output: new Set() }
  readonly #sends = new Lanes()

  constructor(parts: Parts) {
    this.#parts = parts
    this.#speak = parts.translate(strings)
  }

  /** Gives the function that takes it away. */
  add(side: Side, name: string, check: Check): () => void {
    const entry = { name, check }
    this.#checks[side].add(entry)
    return () => void this.#checks[side].delete(entry)
  }

  get checksOutput(): boolean {
    return this.#checks.output.size > 0 || this.#parts.swaps.isAnyUnderWay
  }

  /** The history is changed to match, or the next turn's prompt would hand the model the same words. */
  async input({ about, span }: Work): Promise<string | undefined> {
    const edit = (change: string, value: string) =>
      this.#parts.store.write(
        `UPDATE messages SET ${change} = ? WHERE chat = ? AND seq = ? AND kind != 'recalled'`,
        value,
        about.chat.id,
        about.askedAt ?? 0,
      )
    try {
      const text = await this.#run('input', { ...about, span }, about.label)
      if (text === about.label) return
      edit('text', text)
      return text
    } catch (error) {
      edit('kind', 'blocked')
      throw error
    }
  }

  reply({ about, span }: Work, text: string): Promise<string> {
    return this.#run('output', { ...about, span }, text)
  }

  /** Hands `enqueue` the content once it has passed. A chat's messages keep their order, however long each check takes. */
  async send<Result>(source: Source, content: Content, enqueue: (checked: Content) => Result): Promise<Result> {
    if (!this.checksOutput) return enqueue(content)
    await this.#parts.swaps.over()
    return this.#sends.run(source.chat.sessionId, async () => enqueue(await this.#screen(source, toElements(content))))
  }

  /** Queues a notice once it has passed, and gives its place in the history. */
  sendNotice(source: Source, content: Content): Promise<number> {
    return this.send(source, content, (checked) => this.#parts.outbox.enqueue(source.chat, checked, { kind: 'notice' }))
  }

  /** The words are checked as one text, so that none slips through in pieces. Each button's label is checked on its own. */
  async #screen(source: Source, elements: h[]): Promise<h[]> {
    const labelled = await h.transformAsync(elements, {
      button: async (attrs, label) => h('button', attrs, await this.#screen(source, label)),
    })
    const text = h
      .select(h.transform(labelled, { button: false }), 'text')
      .map(({ attrs }) => attrs.content)
      .join('')
    const checked = text && (await this.#run('output', source, text))
    if (checked === text) return labelled
    const replacements = [h.text(checked)]
    return h.transform(labelled, {
      text: () => replacements.pop() ?? false,
      button: (attrs, label) => h('button', attrs, label),
    })
  }

  /** Gives the text as the checks leave it. Throws a `Refusal` if one trips. */
  async #run(side: Side, { chat: { sessionId }, userId, span: parent }: Source, text: string): Promise<string> {
    const { clock, logger, swaps } = this.#parts
    await swaps.over()
    for (const { name, check } of [...this.#checks[side]]) {
      const span = parent?.child('guardrail', name, { 'chimein.side': side })
      const asking = async () => check(text, { sessionId, userId })
      const ruling = await within(clock, LIMIT_MS, asking()).then(readVerdict, readFailure)
      span?.end({ 'chimein.status': ruling.status }, ruling.error)
      if (ruling.status === 'trip') {
        logger.warn('The %s check "%s" tripped in %s: %s', side, name, sessionId, ruling.reason ?? 'no reason given')
        throw new Refusal(`${side} check`, `the ${side} check "${name}" blocked it`, this.#speak(side))
      }
      text = ruling.text ?? text
    }
    return text
  }
}
