import type { Chat } from '../../history/chats.ts'
import type { Clock } from '../../time/clock.ts'
import type { Span, Tracer } from '../../trace/span.ts'
import type { Work } from '../../turn/work.ts'

const MOST_SAME_CALLS = 3
const MOST_ENDED = 200

export type SubagentState = 'running' | 'waiting' | 'stalled' | 'looping' | 'done' | 'failed' | 'stopped'

export interface SubagentRun {
  /** As `/tasks` shows it. */
  id: string
  chat: Chat
  name: string
  task: string
  userName: string
  state: SubagentState
}

interface Life {
  work: Work
  cancelTimer(): void
  /** The last tool call that ended, and how often in a row it was made. */
  lastCall?: string
  sameCalls: number
}

const callOf = ({ name, facts }: Span) => JSON.stringify([name, facts.args])

const describe = ({ about: { id, chat, label, userName }, span }: Work, state: SubagentState): SubagentRun => ({
  id,
  chat,
  userName,
  state,
  name: span.name,
  task: label,
})

/** Follows each subagent's life through its spans, and ends those that stall or loop. */
export class Supervisor {
  readonly #clock: Clock
  readonly #stallMs: number
  readonly #living = new Map<Span, Life>()
  readonly #ended: SubagentRun[] = []

  constructor({ tracer, clock, stallMs }: { tracer: Tracer; clock: Clock; stallMs: number }) {
    this.#clock = clock
    this.#stallMs = stallMs
    const onStep = (span: Span) => this.#living.size && this.#note(span)
    tracer.on('start', onStep).on('end', onStep)
  }

  follow(work: Work): void {
    const life = { work, cancelTimer() {}, sameCalls: 0 }
    this.#living.set(work.span, life)
    this.#expectProgress(life)
    work.signal.addEventListener('abort', () => life.cancelTimer())
  }

  release(requestId: string, state: SubagentState): void {
    for (const [span, { work, cancelTimer }] of this.#living) {
      if (work.about.requestId !== requestId) continue
      cancelTimer()
      this.#living.delete(span)
      // Without anyone's words, which `/forget` couldn't reach here.
      this.#ended.unshift({ ...describe(work, state), task: '', userName: '' })
      this.#ended.length = Math.min(this.#ended.length, MOST_ENDED)
    }
  }

  /** Those under way, then the latest that have ended. */
  list(chat?: Chat): SubagentRun[] {
    const living = [...this.#living.values()].map(({ work }) => describe(work, work.isWaiting ? 'waiting' : 'running'))
    return [...living, ...this.#ended].filter((run) => !chat || run.chat === chat)
  }

  #note(span: Span): void {
    // A subagent that waits for its own subagents gets on as they do.
    for (const life of span.lineage.flatMap((outer) => this.#living.get(outer) ?? [])) this.#expectProgress(life)
    const life = span.kind === 'tool' && span.parent ? this.#living.get(span.parent) : undefined
    if (!life || span.facts['chimein.status'] === 'waiting') return
    const isSame = callOf(span) === life.lastCall
    if (span.endedAt !== undefined)
      Object.assign(life, { lastCall: callOf(span), sameCalls: isSame ? life.sameCalls + 1 : 1 })
    else if (isSame && life.sameCalls >= MOST_SAME_CALLS) life.work.stop('looping')
  }

  #expectProgress(life: Life): void {
    const { work } = life
    life.cancelTimer()
    if (work.signal.aborted) return
    life.cancelTimer = this.#clock.after(this.#stallMs, () => work.isWaiting || work.stop('stalled'))
  }
}
