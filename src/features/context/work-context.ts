import { mentionsIn } from '../../chat/address.ts'
import { loadElements } from '../../chat/elements.ts'
import type { Messages } from '../../history/messages.ts'
import type { AskingMessage, Content, FolderContext, ToolContext } from '../../sdk/context.ts'
import type { Jobs } from '../../sdk/jobs.ts'
import { h, type Logger } from '../../sdk/koishi.ts'
import type { Memory } from '../../sdk/memory.ts'
import { unlessAborted } from '../../time/waiting.ts'
import type { Folder } from '../../toolbox/folder.ts'
import { roleOf, type Work } from '../../turn/work.ts'
import { ChatScope, type ContextParts } from './chat-context.ts'
import { FolderScope } from './folder-context.ts'
import { createQuota } from './quota.ts'

/** Does `act`, unless an earlier try of the same job did so with the same content, and that `stands`. Its result must be JSON. */
export type Once = <Result>(content: unknown, act: () => Result, stands?: (earlier: Result) => boolean) => Result

/** What a turn and a job do differently. */
export interface WorkHooks {
  markSent?(): void
  handedOn?: Record<string, unknown>
  job?: ToolContext['job']
  once?: Once
  whileSending?(delivery: Promise<string[]>): Promise<string[]>
}

export interface WorkParts extends ContextParts {
  messages: Messages
  taskTimeoutMs: number
  memoryOf(work: Work): Memory
  delegate(work: Work, task: string): void
  jobsOf(folder: Folder, work: Work, once: Once): Jobs
}

function askingMessage({ messages }: WorkParts, { about: { chat, askedAt } }: Work): AskingMessage | undefined {
  const message = askedAt === undefined ? undefined : messages.at(chat, askedAt)
  if (!message) return
  const elements = message.elements ? loadElements(message.elements) : [h.text(message.text)]
  const mentions = mentionsIn(elements).filter((id) => id !== chat.account)
  return {
    id: message.platformId ?? '',
    text: message.text,
    elements,
    mentions,
    quote: messages.quotedBy(chat, message),
  }
}

function detach(
  { clock, taskTimeoutMs }: WorkParts,
  folder: Folder,
  work: Work,
  task: (signal: AbortSignal) => unknown,
  label: string,
) {
  if (work.signal.aborted) return folder.logger.warn('The task "%s" was not started, because its turn is over.', label)
  const removeTask = work.addTask(label)
  const cancelTimer = clock.after(taskTimeoutMs, () => {
    folder.logger.warn('The task "%s" timed out after %d s.', label, taskTimeoutMs / 1000)
    work.stop('timeout')
  })
  unlessAborted(
    work.signal,
    folder.run(async () => task(work.signal)),
  )
    .catch((error) => work.stoppedBy || folder.logError(`The task "${label}" failed`, error))
    .finally(() => {
      cancelTimer()
      removeTask()
    })
}

/** The `ctx` that `build` and jobs get. */
export class WorkScope extends ChatScope implements ToolContext {
  readonly requestId: string
  readonly userId: string
  readonly userName: string
  readonly job: ToolContext['job']
  readonly settings: unknown
  readonly logger: Logger
  readonly timezone: string
  readonly now: FolderContext['now']
  readonly t: FolderContext['t']
  readonly chat: FolderContext['chat']
  readonly values: Record<string, unknown>
  readonly #parts: WorkParts
  readonly #folder: Folder
  readonly #shared: FolderContext
  readonly #work: Work
  readonly #hooks: WorkHooks

  constructor(parts: WorkParts, folder: Folder, work: Work, hooks: WorkHooks) {
    const { chat, userId, userName, requestId } = work.about
    super(parts, { chat, userId, purpose: folder.name, span: work.span }, work.signal)
    const shared = new FolderScope(parts, folder)
    this.requestId = requestId
    this.userId = userId
    this.userName = userName
    this.job = hooks.job
    this.settings = shared.settings
    this.logger = shared.logger
    this.timezone = shared.timezone
    this.now = shared.now
    this.t = shared.t
    this.chat = shared.chat
    this.values = hooks.handedOn ?? {}
    this.#parts = parts
    this.#folder = folder
    this.#shared = shared
    this.#work = work
    this.#hooks = hooks
  }

  get store() {
    return this.#shared.store
  }

  get dataDir() {
    return this.#shared.dataDir
  }

  get role() {
    return roleOf(this.#parts.people, this.#work.about)
  }

  get isAsked() {
    return !this.#work.about.isUnasked
  }

  get message() {
    return askingMessage(this.#parts, this.#work)
  }

  get memory() {
    return this.#parts.memoryOf(this.#work)
  }

  get quota() {
    const { store, zone, clock } = this.#parts
    return createQuota(store, this.#folder.name, this.#work.about, () => zone.day(clock.now()))
  }

  get jobs() {
    return this.#parts.jobsOf(this.#folder, this.#work, this.#once)
  }

  override send = async (content: Content) => {
    const seq = await this.queue(content, (enqueue) =>
      this.#once(
        ['send', content],
        enqueue,
        (earlier) => !this.#parts.outbox.wasRefused(this.#work.about.chat, earlier),
      ),
    )
    const delivery = this.#work.span
      .child('send', this.#folder.name, { seq })
      .during(this.#parts.outbox.delivery(this.#work.about.chat, seq))
    return this.#hooks.whileSending?.(delivery) ?? delivery
  }

  runAgent = async (task: string) => {
    this.#once(['turn', task], () => this.#parts.delegate(this.#work, task))
    this.#parts.store.commit()
  }

  createDetachedTask: ToolContext['createDetachedTask'] = (task, label = this.#folder.name) =>
    detach(this.#parts, this.#folder, this.#work, task, label)

  canContinue = () => !this.signal.aborted

  markSent = () => this.#hooks.markSent?.()

  /** Every deed that outlasts the work passes here, and none once the work was stopped. */
  readonly #once: Once = (content, act, stands) => {
    this.#work.throwIfStopped()
    return this.#hooks.once ? this.#hooks.once(content, act, stands) : act()
  }
}
