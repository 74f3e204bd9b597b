import { randomUUID } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { type AgentResult, Waiting } from '../agent/run.ts'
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
import { mergedInto } from './merging.ts'
import type { Quarantine } from './quarantine.ts'
import { hasAnswered, type NewTurn, type Outcome, type TurnRecord, type TurnRecords } from './records.ts'
import type { Replies } from './replies.ts'
import type { Overrides, Responder } from './respond.ts'
import type { Commission, Origin, Work } from './work.ts'

/** How many turns may be started by turns, one from another. */
export const MOST_DEPTH = 5
/** One person's turns of these origins run one after another in a chat. */
const IN_ORDER: Origin[] = ['message', 'follow-up', 'task']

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
  logger: Logger
  /** Runs code in a chat's language. */
  speakingIn<Value>(chat: Chat, code: () => Value): Value
}

/** A turn that another part of the host asks for. */
export type Errand = Pick<TurnRecord, 'origin' | 'parent'> & { task: string; agent?: string; requestId?: string }

interface TurnEvents {
  /** It has passed the gate. */
  start: [turn: TurnRecord, work: Work]
  /** What a listener writes at once is stored with the outcome. There is no result if the turn was held or cancelled. */
  end: [turn: TurnRecord, outcome: Outcome, result: AgentResult | undefined]
  /** A message was recalled, so whatever it began is to end. */
  recall: [chat: Chat, seq: number]
}

const brokenOff = ({ stoppedBy }: Work, error: unknown): AgentResult => ({
  text: '',
  steps: 0,
  toolCalls: [],
  stop: stoppedBy ? 'aborted' : 'error',
  error,
})

/** The way of a turn: record, gate, queue, context, run, send. */
export class Turns extends EventEmitter<TurnEvents> {
  /** Set by a screen that shows answers as they are written. It gives nothing for a turn that it doesn't show. */
  streamOf?: (turn: TurnRecord) => Overrides['onText']
  readonly #parts: Parts
  readonly #lanes = new Lanes()
  #isClosing = false

  constructor(parts: Parts) {
    super()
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
      agent: null,
      parent: null,
      handedOn: null,
    })
  }

  /** Resolves when the turn has ended, or with nothing if it never ran or waits for an approval. `saidAt` is its message's time. */
  answer(turn: TurnRecord, saidAt: number, handedOn: object, overrides?: Overrides): Promise<AgentResult | undefined> {
    this.#parts.records.setHandedOn(turn, handedOn)
    return this.#queue(turn, this.#parts.gate.checkNew(turn, saidAt), overrides)
  }

  /** Starts a turn with no message behind it, in someone's name. `parent` is the turn or job that wants it. */
  delegate(commission: Commission, task: string, parent: string | null): void {
    if (commission.depth >= MOST_DEPTH) throw new Error(`turns may start further turns only ${MOST_DEPTH} deep`)
    this.dispatch({ ...commission, depth: commission.depth + 1 }, { origin: 'task', task, parent })
  }

  /** Like `delegate`, for a part of the host that bounds its own turns. */
  dispatch({ chat, userId, userName, depth, isUnasked }: Commission, errand: Errand): void {
    if (typeof errand.task !== 'string' || !errand.task.trim()) throw new Error('the agent needs a task, as text')
    const turn = this.#add({
      chat,
      userId,
      userName,
      depth,
      isUnasked,
      askedAt: null,
      agent: null,
      handedOn: '{}',
      ...errand,
    })
    void this.#queue(turn, this.#parts.gate.checkNew(turn, turn.createdAt))
  }

  /** Ends a recorded turn without running it. */
  hold(turn: TurnRecord, hold: Hold): void {
    void this.#queue(turn, hold)
  }

  recall(chat: Chat, seq: number): void {
    for (const work of this.#parts.activity.in(chat)) if (work.about.askedAt === seq) work.stop('recalled')
    this.emit('recall', chat, seq)
  }

  /** Takes up the turns that the last process left unfinished. */
  resume(): void {
    for (const turn of this.#parts.records.unfinished()) void this.#queue(turn, this.#parts.gate.checkResumed(turn))
  }

  /** From now on, turns are stored for the next start instead of run. */
  close(): void {
    this.#isClosing = true
  }

  #add(fields: Omit<NewTurn, 'requestId' | 'createdAt'> & { requestId?: string }): TurnRecord {
    return this.#parts.records.add({ requestId: randomUUID(), ...fields, createdAt: this.#parts.clock.now() })
  }

  #queue(turn: TurnRecord, hold: Hold | undefined, given?: Overrides): Promise<AgentResult | undefined> {
    const overrides = given ?? { onText: this.streamOf?.(turn) }
    return this.#parts.speakingIn(turn.chat, () => this.#pass(turn, hold, overrides))
  }

  async #pass(turn: TurnRecord, held: Hold | undefined, overrides: Overrides): Promise<AgentResult | undefined> {
    const { activity, replies, messages, tracer } = this.#parts
    const { chat, askedAt, agent } = turn
    const input = turn.task ?? messages.at(chat, askedAt ?? 0)?.text ?? ''
    const within = turn.origin === 'subagent' ? activity.find(chat, turn.parent) : undefined
    const hold = turn.origin === 'subagent' && !within ? { rule: 'orphaned' } : held
    const span =
      within?.span.child('subagent', agent ?? '', { input }) ??
      tracer.start(agent ? 'subagent' : 'turn', agent ?? turn.origin, turn, { input, askedAt })
    span.child('gate', hold?.rule ?? 'passed').end()
    try {
      if (hold) return void this.#end(turn, span, replies.toHold(turn, span, hold))
    } catch (error) {
      return void this.#leave(turn, span, error)
    }

    const work = activity.open(
      { ...turn, kind: 'turn', id: `t${turn.id}`, label: input, askedAt: askedAt ?? undefined, within },
      span,
    )
    // At once, also while it waits in its lane, or a crash would bring it back.
    work.signal.addEventListener('abort', () => work.isRunning && work.isCancelled && this.#cancel(turn, work))
    const stopWithCaller = () => work.stop(within?.stoppedBy === 'shutdown' ? 'shutdown' : 'stopped')
    const caller = within ?? overrides
    caller.signal?.addEventListener('abort', stopWithCaller, { signal: work.signal })
    this.emit('start', turn, work)
    return this.#line(turn, work, overrides)
  }

  /** Takes the turn through its lane. One that must wait for an approval leaves it, and lines up again afterwards. */
  async #line(turn: TurnRecord, work: Work, overrides: Overrides): Promise<AgentResult | undefined> {
    const lane = IN_ORDER.includes(turn.origin) ? `${turn.chat.id}:${turn.userId}` : turn.requestId
    const result = await this.#lanes
      .run(lane, () => this.#parts.quarantine.admit(turn.cuts, () => this.#take(turn, work, overrides)))
      .catch((error) => void this.#leave(turn, work.span, error))
    if (result?.error instanceof Waiting) {
      void work.wait(result.error.until).then(() => this.#line(turn, work, overrides))
      return
    }
    work.finish()
    return result
  }

  async #take(turn: TurnRecord, work: Work, overrides: Overrides): Promise<AgentResult | undefined> {
    const { records, responder, replies, clock, timeoutMs } = this.#parts
    await this.#parts.gate.waitOutMute(turn, work.signal).catch(() => {})
    await records.writable()
    // A subagent is a part of a turn that has begun, but a call that was approved just now would be cut off.
    if (this.#isClosing && (!work.about.within || turn.hasWaited)) work.stop('shutdown')
    if (work.stoppedBy) return
    records.setCuts(turn, turn.cuts + 1)
    const journal = records.journalOf(turn)
    await journal.commit()

    const cancelTimer = clock.after(timeoutMs, () => work.stop('timeout'))
    const responding = responder.respond({ turn, work, journal }, overrides)
    const result = await unlessAborted(work.signal, responding).catch((error) => brokenOff(work, error))
    cancelTimer()
    await records.writable()

    const mustWait = result.error instanceof Waiting && !work.stoppedBy
    if (mustWait) records.setWaited(turn)
    // Neither is a crash, or an end: the journal stays for the next run.
    if (mustWait || work.stoppedBy === 'shutdown') records.setCuts(turn, turn.cuts)
    else if (!work.isCancelled)
      this.#end(turn, work.span, replies.toResult(turn, work, result, hasAnswered(journal)), result)
    return result
  }

  #leave({ chat }: TurnRecord, span: Span, error: unknown): void {
    this.#parts.logger.error('A turn in %s is left for the next start: %s', chat.sessionId, messageOf(error))
    span.end({}, error)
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
    this.emit('end', turn, outcome, result)
  }
}
