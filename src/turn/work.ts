import { setMaxListeners } from 'node:events'
import type { Chat } from '../history/chats.ts'
import type { People } from '../history/people.ts'
import type { Role } from '../sdk/context.ts'
import { unlessAborted } from '../time/waiting.ts'
import { Watchers } from '../time/watchers.ts'
import type { Span } from '../trace/span.ts'

export type StopCause = 'stopped' | 'off' | 'recalled' | 'merged' | 'stalled' | 'looping' | 'timeout' | 'shutdown'

/** The reason on a stopped work's signal. */
class Stopped extends Error {
  override readonly name = 'AbortError'
}

/** Who asked, where. Turns and jobs both run in such a name. */
export interface Commission {
  chat: Chat
  userId: string
  userName: string
  /** How many turns were started by other turns on the way here. */
  depth: number
  /** Set where the person asked for nothing, so that none of their rights are lent. */
  isUnasked: boolean
}

export const roleOf = (people: People, { chat, userId, isUnasked }: Commission): Role =>
  isUnasked ? 'member' : people.roleOf(chat, userId)

export type Origin =
  /** Someone addressed the bot. */
  | 'message'
  /** They went on without addressing it again. */
  | 'follow-up'
  /** It joins in unasked. */
  | 'remark'
  /** A tool, a job or a trigger asked for it. */
  | 'task'
  /** A turn handed it a task, and waits for the result. */
  | 'subagent'
  /** Likewise, but that turn goes on without it. */
  | 'background'
  /** A step towards a goal. */
  | 'goal'
  /** A goal's last step, which tells the chat. */
  | 'report'
  /** A library call: its caller reads the result, and it doesn't outlive the process. */
  | 'program'

/** Whether a turn's words go to whatever started it, and not to the chat. */
export const isBackstage = (origin: Origin | undefined): boolean =>
  origin === 'subagent' || origin === 'background' || origin === 'goal'

export interface WorkFields extends Commission {
  /** A job has none. */
  origin?: Origin
  kind: 'turn' | 'job'
  /** What `/tasks` shows: `t12` for a turn, `j7` for a job. */
  id: string
  requestId: string
  label: string
  /** The asking message's place in the history. */
  askedAt?: number
  /** Whether it has ever waited for an approval, in this process or an earlier one. */
  hasWaited?: boolean
  /** The turn that waits for this subagent. */
  within?: Work
}

// Made once, because every turn ends with it and an error's stack trace is costly.
const OVER = new Stopped('the turn or job is over')

/** A turn or a job's try, with the detached tasks that it started. It is over when the last of them is. */
export class Work {
  readonly about: WorkFields
  /** The root of its trace. */
  readonly span: Span
  readonly tasks = new Set<{ label: string }>()
  /** False once only detached tasks are left. */
  isRunning = true
  /** While true, it holds no place in any queue, and no time limit runs. */
  isWaiting = false
  stoppedBy?: StopCause
  readonly #controller = new AbortController()
  readonly #onChange: () => void
  readonly #watchers = new Watchers()

  constructor(about: WorkFields, span: Span, onChange: () => void) {
    this.span = span
    this.about = about
    this.#onChange = () => {
      onChange()
      this.#watchers.wake()
    }
    setMaxListeners(0, this.signal)
  }

  get signal(): AbortSignal {
    return this.#controller.signal
  }

  get isOver(): boolean {
    return !this.isRunning && this.signal.aborted
  }

  /** Whether the turn or job itself has something to do now. */
  get isBusy(): boolean {
    return this.isRunning && !this.isWaiting
  }

  /** Itself, and the turns that it is a subagent within, from the inside out. */
  get lineage(): Work[] {
    return [this, ...(this.about.within?.lineage ?? [])]
  }

  /** Whether someone called it off. A time-out is a failure, and a shutdown only a pause. */
  get isCancelled(): boolean {
    return this.stoppedBy !== undefined && this.stoppedBy !== 'timeout' && this.stoppedBy !== 'shutdown'
  }

  stop(cause: StopCause): void {
    if (this.signal.aborted) return
    this.stoppedBy = cause
    this.#controller.abort(new Stopped(`the turn or job was ended: ${cause}`))
    this.#onChange()
  }

  /** Unlike its signal, this lets work pass that has simply ended. */
  throwIfStopped(): void {
    if (this.stoppedBy) throw this.signal.reason
  }

  /** Stands aside until `decision` resolves, or the work is stopped. */
  async wait(decision: Promise<unknown>): Promise<void> {
    const span = this.span.child('wait', 'approval')
    this.about.hasWaited = true
    this.isWaiting = true
    this.#onChange()
    await unlessAborted(this.signal, decision).catch(() => {})
    this.isWaiting = false
    this.#onChange()
    span.end()
  }

  /** Resolves once `holds` does. It is asked again whenever the work's state changes. */
  until(holds: () => boolean): Promise<void> {
    return this.#watchers.until(holds)
  }

  /** Keeps the work open until the returned function is called. */
  addTask(label: string): () => void {
    const task = { label }
    this.tasks.add(task)
    return () => {
      this.tasks.delete(task)
      this.#endIfDone()
    }
  }

  /** The turn or job itself is through. */
  finish(): void {
    this.isRunning = false
    this.#endIfDone()
  }

  #endIfDone(): void {
    if (!this.isRunning && !this.tasks.size) this.#controller.abort(OVER)
    this.#onChange()
  }
}
