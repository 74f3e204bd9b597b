import { EventEmitter } from 'node:events'
import type { Chat } from '../history/chats.ts'
import type { Clock } from '../time/clock.ts'

// A long task may send thousands of messages. Listeners hear of them all, but its trace keeps only the first.
const MOST_CHILDREN = 250

/** A subagent in the background has a trace of its own. Any other is a part of its parent's. */
type RootKind = 'turn' | 'job' | 'subagent'

export type SpanKind = RootKind | 'gate' | 'healthcheck' | 'build' | 'model' | 'tool' | 'wait' | 'guardrail' | 'send'

/** Whose work a trace follows. */
export interface Subject {
  chat: Chat
  userId: string
  requestId: string
}

/**
 * What is known about a span. A key with a dot is an OpenTelemetry attribute, such as
 * `gen_ai.usage.input_tokens`, and may be exported. The others may hold what people said, and stay here.
 */
export type Facts = Record<string, unknown>

/** One timed step. Its parent is always handed to it, so traces stay apart however turns overlap. */
export class Span {
  readonly kind: SpanKind
  readonly name: string
  readonly subject: Subject
  readonly parent: Span | undefined
  /** The outermost span of its trace. */
  readonly root: Span
  readonly children: Span[] = []
  readonly facts: Facts
  readonly startedAt: number
  endedAt?: number
  error?: unknown
  readonly #tracer: Tracer

  constructor(tracer: Tracer, kind: SpanKind, name: string, facts: Facts, within: Span | Subject) {
    this.#tracer = tracer
    this.kind = kind
    this.name = name
    this.facts = facts
    this.parent = within instanceof Span ? within : undefined
    this.root = this.parent?.root ?? this
    this.subject = within instanceof Span ? within.subject : within
    this.startedAt = tracer.clock.now()
    if (this.parent && this.parent.children.length < MOST_CHILDREN) this.parent.children.push(this)
    tracer.emit('start', this)
  }

  /** Itself, and the spans that it lies within, from the inside out. */
  get lineage(): Span[] {
    return [this, ...(this.parent?.lineage ?? [])]
  }

  child(kind: SpanKind, name: string, facts: Facts = {}): Span {
    return new Span(this.#tracer, kind, name, facts, this)
  }

  /** Ends when `work` settles, and settles as it does. */
  async during<Value>(work: Promise<Value>): Promise<Value> {
    try {
      const value = await work
      this.end()
      return value
    } catch (error) {
      this.end({}, error)
      throw error
    }
  }

  /** Only the first call counts. */
  end(facts: Facts = {}, error?: unknown): void {
    if (this.endedAt !== undefined) return
    Object.assign(this.facts, facts)
    this.error = error
    this.endedAt = this.#tracer.clock.now()
    this.#tracer.emit('end', this)
  }
}

/** Starts traces, and tells its listeners of every span. */
export class Tracer extends EventEmitter<{ start: [Span]; end: [Span] }> {
  readonly clock: Clock

  constructor(clock: Clock) {
    super()
    this.clock = clock
  }

  start(kind: RootKind, name: string, { chat, userId, requestId }: Subject, facts: Facts = {}): Span {
    return new Span(this, kind, name, facts, { chat, userId, requestId })
  }
}
