import { randomUUID } from 'node:crypto'
import type { AgentResult } from '../../agent/run.ts'
import type { Allowances } from '../../models/allowances.ts'
import { Refusal } from '../../text/errors.ts'
import type { Clock } from '../../time/clock.ts'
import type { Activity } from '../../turn/activity.ts'
import type { Brief } from '../../turn/brief.ts'
import { type Outcome, type TurnRecord, wasCalledOff } from '../../turn/records.ts'
import type { Turns } from '../../turn/turns.ts'
import type { Commission, Work } from '../../turn/work.ts'
import { type Goal, type GoalRecords, nextTodo, type Pause } from './records.ts'
import { briefFor, errandFor, readPlan, resultOf } from './steps.ts'

const PROGRESS_EVERY_MS = 5 * 60_000
const OUT_OF_TOKENS = 'goal tokens'

export interface GoalLimits {
  steps: number
  tokens: number
}

interface Parts {
  records: GoalRecords
  turns: Turns
  activity: Activity
  allowances: Allowances
  clock: Clock
  limits: GoalLimits
  /** Shows the goal in its chat, with any words of the model's. */
  tell(goal: Goal, words?: string): void
}

const isForGoal = ({ origin }: TurnRecord) => origin === 'goal' || origin === 'report'

function pauseAfter(outcome: Outcome): Pause {
  if (wasCalledOff(outcome)) return 'stopped'
  return outcome.endsWith(OUT_OF_TOKENS) ? 'tokens' : outcome.endsWith('budget') ? 'budget' : 'failed'
}

/** Works through goals, one turn after another. Each is stored with the outcome of the one before, so a crash loses none. */
export class Goals {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
    parts.turns.on('start', (turn, work) => turn.origin === 'goal' && this.#meter(turn, work))
    parts.turns.on('end', (turn, outcome, result) => isForGoal(turn) && this.#advance(turn, outcome, result))
    parts.turns.on('recall', (chat, seq) => {
      for (const goal of parts.records.list(chat)) if (goal.askedAt === seq) this.clear(goal)
    })
  }

  begin(asker: Commission & Pick<Goal, 'askedAt'>, text: string): void {
    this.#goOn({ ...asker, text, todos: [], state: 'working', requestId: null, steps: 0, tokens: 0, toldAt: 0 })
  }

  /** With a fresh allowance of steps and tokens. */
  resume(goal: Goal): void {
    this.#goOn({ ...goal, steps: 0, tokens: 0 })
  }

  clear(goal: Goal): void {
    this.#parts.records.remove(goal)
    this.#parts.activity.find(goal.chat, goal.requestId)?.stop('stopped')
  }

  briefOf(turn: TurnRecord): Brief | undefined {
    const { records } = this.#parts
    if (!isForGoal(turn)) return
    const stored = () => {
      const goal = records.of(turn.requestId)
      if (!goal) throw new Refusal('goal cleared', 'the goal was cleared')
      return goal
    }
    return briefFor(stored(), (edit) => {
      const goal = stored()
      edit(goal)
      records.save(goal)
    })
  }

  /** Its subagents' and its tools' model calls count too. */
  #meter({ requestId }: TurnRecord, { span }: Work): void {
    const { records, allowances, limits } = this.#parts
    allowances.set(span, {
      check() {
        if ((records.of(requestId)?.tokens ?? 0) >= limits.tokens)
          throw new Refusal(OUT_OF_TOKENS, "the goal's tokens are spent")
      },
      spend: (tokens) => records.spend(requestId, tokens),
    })
  }

  #advance({ requestId, origin }: TurnRecord, outcome: Outcome, result: AgentResult | undefined): void {
    const { records } = this.#parts
    const goal = records.of(requestId)
    if (!goal) return
    const reply = result?.text ?? ''
    // A model that reaches for its tools, or says nothing, has written no plan. The goal can do without one.
    const skippedPlan = !goal.todos.length && (outcome === 'notice: limit' || outcome === 'notice: empty')
    if (outcome !== 'answered' && !skippedPlan) this.#breakOff(goal, pauseAfter(outcome))
    else if (goal.state === 'blocked') this.#breakOff(goal, 'blocked', reply)
    else if (origin === 'report') records.save({ ...goal, state: 'done', requestId: null })
    else this.#takeStep(goal, reply)
  }

  #takeStep(goal: Goal, reply: string): void {
    const { clock, limits, tell } = this.#parts
    const todo = nextTodo(goal)
    if (todo) {
      todo.result = resultOf(reply)
      goal.steps++
    } else {
      goal.todos = readPlan(goal, reply)
    }
    if (nextTodo(goal) && goal.steps >= limits.steps) {
      this.#pause(goal, 'steps')
      return
    }
    if (nextTodo(goal) && clock.now() - goal.toldAt >= PROGRESS_EVERY_MS) {
      goal.toldAt = clock.now()
      tell(goal)
    }
    this.#goOn(goal)
  }

  #breakOff(goal: Goal, state: Pause, words?: string): void {
    const todo = nextTodo(goal)
    if (todo) todo.wasCut = true
    this.#pause(goal, state, words)
  }

  #goOn(goal: Goal): void {
    const requestId = randomUUID()
    this.#parts.records.save({ ...goal, state: 'working', requestId })
    this.#parts.turns.dispatch(goal, { ...errandFor(goal), requestId, parent: null })
  }

  #pause(goal: Goal, state: Pause, words?: string): void {
    const paused = { ...goal, state, requestId: null }
    this.#parts.records.save(paused)
    // Whoever stopped it knows.
    if (state !== 'stopped') this.#parts.tell(paused, words)
  }
}
