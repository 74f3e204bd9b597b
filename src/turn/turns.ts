import { randomUUID } from 'node:crypto'
import type { AgentResult } from '../agent/run.ts'
import type { Arrival } from '../chat/inbound.ts'
import type { Chat } from '../history/chats.ts'
import type { Messages } from '../history/messages.ts'
import type { Logger } from '../sdk/koishi.ts'
import { messageOf } from '../text/errors.ts'
import type { Clock } from '../time/clock.ts'
import { Lanes } from '../time/lanes.ts'
import { unlessAborted } from '../time/waiting.ts'
import type { Span, Tracer } from '../trace/span.ts'
import type { Activity } from './activity.ts'
import type { Gate, Hold } from './gate.ts'
import type { Quarantine } from './quarantine.ts'
import type { NewTurn, Outcome, TurnRecord, TurnRecords } from './records.ts'
import type { Replies } from './replies.ts'
import { hasAnswered, mergedInto, type Overrides, type Responder } from './respond.ts'
import type { Commission, Work } from './work.ts'

const MOST_DEPTH = 5

interface Parts {
  records: TurnRecords
  gate: Gate
  activity: Activity
  quarantine: Quarantine
  responder: Responder
  replies: Replies
  messages: Messages
  tracer: Tracer
  clock: Clock
  timeoutMs: number
  /** Whether a second question is taken into a running turn too, and not only words that address nobody. */
  mergesQuestions: boolean
  logger: Logger
  /** Runs code in a chat's language. */
  speakingIn<Value>(chat: Chat, code: () => Value): Value
}

/** The way of a turn: record, gate, queue, context, run, send. */
export class Turns {
  /** Set by a screen that shows answers as they are written. It gives nothing for a turn that it doesn't show. */
  streamOf?: (turn: TurnRecord) => Overrides['onText']
  readonly #parts: Parts
  readonly #lanes = new Lanes()
  #isClosing = false

  constructor(parts: Parts) {
    this.#parts = parts
  }

  record({ chat, message: { userId, userName, seq } }: Arrival, origin: TurnRecord['origin'] = 'message'): TurnRecord {
    return this.#add({
      origin,
      chat,
      userId,
      userName,
      depth: 0,
      isUnasked: origin === 'remark',
      askedAt: seq,
      task: null,
      parent: null,
      handedOn: null,
    })
  }

  /** Resolves when the turn has ended, with nothing if it never ran. `saidAt` is its message's time. */
  answer(turn: TurnRecord, saidAt: number, handedOn: object, overrides?: Overrides): Promise<AgentResult | undefined> {
    this.#parts.records.setHandedOn(turn, handedOn)
    return this.#queue(turn, this.#parts.gate.checkNew(turn, saidAt), overrides)
  }

  /** Starts a turn with no message behind it, in someone's name. `parent` is the turn or job that wants it. */
  delegate({ chat, userId, userName, depth, isUnasked }: Commission, task: string, parent: string | null): void {
    if (typeof task !== 'string' || !task.trim()) throw new Error('the agent needs a task, as text')
    if (depth >= MOST_DEPTH) throw new Error(`turns may start further turns only ${MOST_DEPTH} deep`)
    const turn = this.#add({
      origin: 'task',
      chat,
      userId,
      userName,
      depth: depth + 1,
      isUnasked,
      askedAt: null,
      task,
      parent,
      handedOn: '{}',
    })
    void this.#queue(turn, this.#parts.gate.checkNew(turn, turn.createdAt))
  }

  /** Ends a recorded turn without running it. */
  hold(turn: TurnRecord, hold: Hold): void {
    void this.#queue(turn, hold)
  }

  /** Takes up the turns that the last process left unfinished. */
  resume(): void {
    for (const turn of this.#parts.records.unfinished()) void this.#queue(turn, this.#parts.gate.checkResumed(turn))
  }

  /** From now on, turns are stored for the next start instead of run. */
  close(): void {
    this.#isClosing = true
  }

  #add(fields: Omit<NewTurn, 'requestId' | 'createdAt'>): TurnRecord {
    return this.#parts.records.add({ ...fields, requestId: randomUUID(), createdAt: this.#parts.clock.now() })
  }

  #queue(turn: TurnRecord, hold: Hold | undefined, given?: Overrides): Promise<AgentResult | undefined> {
    const overrides = given ?? { onText: this.streamOf?.(turn) }
    return this.#parts.speakingIn(turn.chat, () => this.#pass(turn, hold, overrides))
  }

  async #pass(turn: TurnRecord, hold: Hold | undefined, overrides: Overrides): Promise<AgentResult | undefined> {
    const { activity, quarantine, replies, messages, tracer, logger } = this.#parts
    const { chat, askedAt } = turn
    const input = turn.task ?? messages.at(chat, askedAt ?? 0)?.text ?? ''
    const span = tracer.start('turn', turn.origin, turn, { input, askedAt })
    span.child('gate', hold?.rule ?? 'passed').end()
    let work: Work | undefined
    try {
      if (hold) return void this.#end(turn, span, replies.toHold(turn, span, hold))
      const opened = activity.open(
        { ...turn, kind: 'turn', id: `t${turn.id}`, label: input, askedAt: askedAt ?? undefined },
        span,
      )
      work = opened
      // At once, also while it waits in its lane, or a crash would bring it back.
      opened.signal.addEventListener(
        'abort',
        () => opened.isRunning && opened.isCancelled && this.#cancel(turn, opened),
      )
      overrides.signal?.addEventListener('abort', () => opened.stop('stopped'), { signal: opened.signal })
      const lane = turn.origin === 'program' || turn.origin === 'remark' ? turn.requestId : `${chat.id}:${turn.userId}`
      return await this.#lanes.run(lane, () => quarantine.admit(turn.cuts, () => this.#take(turn, opened, overrides)))
    } catch (error) {
      logger.error('A turn in %s is left for the next start: %s', chat.sessionId, messageOf(error))
      span.end({}, error)
    } finally {
      work?.finish()
    }
  }

  async #take(turn: TurnRecord, work: Work, overrides: Overrides): Promise<AgentResult | undefined> {
    const { records, responder, replies, clock, timeoutMs } = this.#parts
    await this.#parts.gate.waitOutMute(turn, work.signal).catch(() => {})
    if (this.#isClosing || work.stoppedBy) return
    records.setCuts(turn, turn.cuts + 1)
    const journal = records.journalOf(turn)
    journal.commit()

    const cancelTimer = clock.after(timeoutMs, () => work.stop('timeout'))
    const result = await unlessAborted(
      work.signal,
      responder.respond({
        turn,
        work,
        journal,
        overrides,
        waiting: () => (hasAnswered(journal) ? [] : this.#waitingBehind(turn)),
      }),
    ).catch(
      (error): AgentResult => ({
        text: '',
        steps: 0,
        toolCalls: [],
        stop: work.stoppedBy ? 'aborted' : 'error',
        error,
      }),
    )
    cancelTimer()

    // A shutdown is no crash, and no end: the journal stays for the next start.
    if (work.stoppedBy === 'shutdown') records.setCuts(turn, turn.cuts)
    else if (!work.isCancelled)
      this.#end(turn, work.span, replies.toResult(turn, work, result, hasAnswered(journal)), result)
    return result
  }

  /** The same person's later messages that still wait in their lane. A question never joins a turn that may stay silent. */
  #waitingBehind(turn: TurnRecord): Work[] {
    const { activity, mergesQuestions } = this.#parts
    if (turn.origin !== 'message' && turn.origin !== 'follow-up') return []
    return activity
      .in(turn.chat)
      .filter(
        ({ about: { userId, origin, askedAt = 0 }, isRunning }) =>
          isRunning &&
          userId === turn.userId &&
          askedAt > (turn.askedAt ?? 0) &&
          (origin === 'follow-up' || (origin === 'message' && turn.origin === 'message' && mergesQuestions)),
      )
  }

  #cancel(turn: TurnRecord, { stoppedBy, span }: Work): void {
    const { records, messages, gate } = this.#parts
    // Questions that it took in stand on their own again, unless they were recalled too.
    const orphans = stoppedBy === 'recalled' ? records.reopen(turn, mergedInto(records.journalOf(turn))) : []
    this.#end(turn, span, stoppedBy === 'merged' ? 'merged' : `cancelled: ${stoppedBy}`)
    for (const orphan of orphans) {
      const isRecalled = messages.at(turn.chat, orphan.askedAt ?? 0)?.kind === 'recalled'
      void this.#queue(orphan, isRecalled ? { rule: 'recalled' } : gate.checkResumed(orphan))
    }
  }

  #end(turn: TurnRecord, span: Span, outcome: Outcome, result?: AgentResult): void {
    this.#parts.records.end(turn, outcome)
    span.end({ 'chimein.outcome': outcome, text: result?.text }, result?.stop === 'error' ? result.error : undefined)
  }
}
