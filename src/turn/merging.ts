import type { AgentRun, Journal } from '../agent/run.ts'
import type { Messages } from '../history/messages.ts'
import type { Activity } from './activity.ts'
import type { Additions, Prompts } from './prompt.ts'
import { hasAnswered, type TurnRecord } from './records.ts'
import type { Work } from './work.ts'

const MERGED = 'merged'
/** Someone who never stops typing still gets an answer. */
const MOST_REDRAFTS = 3

/** The messages that a turn has taken in. */
export const mergedInto = (journal: Journal): number[] => journal.read<number[]>(MERGED) ?? []

/** A turn that has its place. */
export interface Taken {
  turn: TurnRecord
  work: Work
  journal: Journal
}

interface Parts {
  activity: Activity
  prompts: Prompts
  messages: Messages
  /** Rejects with a `Refusal` if a check blocks the message. */
  checkInput(work: Work): Promise<unknown>
  /** Whether a second question is taken into a running turn too, and not only words that address nobody. */
  mergesQuestions: boolean
}

/** Takes what a person adds while their turn runs into that turn, so that one answer covers it all. */
export class Merging {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** Asks the model, with the prompt in front of the turn's steps. What the asker adds meanwhile makes it ask anew. */
  asking(taken: Taken, additions: Additions): AgentRun['callModel'] {
    let ask: AgentRun['callModel'] | undefined
    let redrafts = 0
    return async (steps, options) => {
      for (;;) {
        if ((await this.#takeIn(taken)) || !ask) ask = this.#open(taken, additions)
        const reply = await ask(steps, options)
        if (!this.#waitingBehind(taken).length || ++redrafts > MOST_REDRAFTS) return reply
      }
    }
  }

  /** The same person's later messages that still wait in their lane. A question never joins a turn that may stay silent. */
  #waitingBehind({ turn, journal }: Taken): Work[] {
    const { activity, mergesQuestions } = this.#parts
    if (turn.origin !== 'message' && turn.origin !== 'follow-up') return []
    if (turn.hasWaited || hasAnswered(journal)) return []
    const takesQuestions = mergesQuestions && turn.origin === 'message'
    return activity
      .in(turn.chat)
      .filter(
        ({ about: { userId, origin, askedAt = 0, hasWaited }, isRunning }) =>
          isRunning &&
          !hasWaited &&
          userId === turn.userId &&
          askedAt > (turn.askedAt ?? 0) &&
          (origin === 'follow-up' || (origin === 'message' && takesQuestions)),
      )
  }

  /** Ends the asker's waiting turns as merged into this one, and gives whether there were any. */
  async #takeIn(taken: Taken): Promise<boolean> {
    const { work, journal } = taken
    let tookAny = false
    for (const later of this.#waitingBehind(taken)) {
      await this.#parts.checkInput(later).catch((refusal) => {
        // One notice answers the whole question.
        later.stop('merged')
        throw refusal
      })
      work.signal.throwIfAborted()
      if (later.stoppedBy) continue
      journal.write(MERGED, [...mergedInto(journal), later.about.askedAt])
      later.stop('merged')
      tookAny = true
    }
    if (tookAny) await journal.commit()
    return tookAny
  }

  #open({ turn, journal }: Taken, additions: Additions): AgentRun['callModel'] {
    const { prompts, messages } = this.#parts
    const merged = mergedInto(journal)
    if (!merged.length) return prompts.open(turn, additions)
    const parts = [turn.askedAt ?? 0, ...merged].flatMap((seq) => messages.at(turn.chat, seq) ?? [])
    // The prompt shows one message's quote, and the pictures in it or just before it.
    const anchor = parts.findLast(({ quote }) => quote) ?? parts.at(-1)
    return prompts.open(
      { ...turn, askedAt: anchor?.seq ?? null },
      { ...additions, input: parts.map(({ text }) => text).join('\n') },
    )
  }
}
