import { foldBundles } from '../agent/folding.ts'
import type { Agent } from '../agent/graph.ts'
import { extendOffer, narrowOffer, type Offer, type ToolFilter } from '../agent/offer.ts'
import type { AgentResult, AgentRun, IntendedCall, Rules } from '../agent/run.ts'
import type { PromptWindow } from '../history/contexts.ts'
import type { ModelOptions } from '../models/models.ts'
import type { ToolContext } from '../sdk/context.ts'
import type { Folder } from '../toolbox/folder.ts'
import type { Toolbox } from '../toolbox/toolbox.ts'
import { type Brief, type BriefOf, runStandIn } from './brief.ts'
import type { Merging, Taken } from './merging.ts'
import type { Additions } from './prompt.ts'
import { hasAnswered, isOptional, markAnswered, type TurnRecord } from './records.ts'
import { isBackstage, type Work } from './work.ts'

/** What a program may bring to a turn of its own. */
export interface Overrides extends Pick<Additions, 'history' | 'context'>, Pick<ModelOptions, 'model' | 'onText'> {
  maxSteps?: number
  signal?: AbortSignal
}

/** The checks on what a turn reads and says. Each gives the text to go on with, or throws a `Refusal`. */
export interface TurnGuard {
  readonly checksOutput: boolean
  /** Gives nothing where the input stays as it is. */
  input(work: Work): Promise<string | undefined>
  reply(work: Work, text: string): Promise<string>
}

/** Whether it is fitting to speak. Each throws a `Refusal` where it isn't. */
export interface TurnSense {
  /** Gives hints for the model. */
  before(turn: TurnRecord, work: Work): Promise<string[]>
  after(turn: TurnRecord, text: string): void
}

/** What a turn's asker may use. */
export interface TurnRights {
  /** Makes sure of the asker's role, where they last spoke long ago. Throws `Waiting` if the turn can't get on yet. */
  admit(work: Work): Promise<void> | undefined
  /** Gives nothing where they may see every tool. */
  filterFor(work: Work): ToolFilter | undefined
  permit(work: Work, call: IntendedCall): ReturnType<AgentRun['permit']>
}

interface Parts {
  guard: TurnGuard
  sense: TurnSense
  rights: TurnRights
  briefOf: BriefOf
  toolbox: Toolbox
  merging: Merging
  agent: Agent
  rules: Rules
  /** For the end of the system prompt. */
  notesOnChat(window: PromptWindow): string[]
  /** For just before the message to answer. */
  notesOnAsker(turn: TurnRecord): Promise<string[]>
  /** The operator's, for all chats. */
  instructions(): string
  isOffered(folder: Folder, turn: TurnRecord): boolean
  contextOf(folder: Folder, work: Work, hooks: { markSent(): void; handedOn: Record<string, unknown> }): ToolContext
}

/** The middle of a turn: from the checks on its question to the checked text of its answer. */
export class Responder {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  async respond(taken: Taken, overrides: Overrides): Promise<AgentResult> {
    const { guard, sense, toolbox, merging, agent, rules, rights, isOffered, contextOf } = this.#parts
    const { turn, work, journal } = taken
    const { history, model } = overrides
    const { signal, span } = work
    await toolbox.ready()
    await rights.admit(work)
    const input = await guard.input(work)
    // A turn that has asked for an approval is past wondering whether to speak.
    const hints = turn.hasWaited ? [] : await sense.before(turn, work)

    const hooks = { handedOn: JSON.parse(turn.handedOn ?? '{}'), markSent: () => markAnswered(journal) }
    const contextIn = (folder: Folder) => contextOf(folder, work, hooks)
    const brief = await this.#parts.briefOf(turn, work, contextIn)
    const scope = {
      rules,
      journal,
      signal,
      span,
      context: { sessionId: turn.chat.sessionId, requestId: turn.requestId },
      permit: (call: IntendedCall) => rights.permit(work, call),
    }
    const isHeard = !isBackstage(turn.origin)
    const onText = isHeard ? overrides.onText : undefined
    // What a check has yet to see isn't streamed.
    const streamTo = guard.checksOutput ? undefined : onText

    let result: AgentResult
    if (brief.standIn) {
      result = await runStandIn(scope, brief.standIn, input ?? work.about.label)
    } else {
      const offer = await toolbox.offer((folder) => isOffered(folder, turn), contextIn, work)
      for (const bundle of brief.bundles ?? []) extendOffer(offer, bundle)
      for (const keeps of [rights.filterFor(work), brief.keeps]) if (keeps) narrowOffer(offer, keeps)
      const told = await this.#told(turn, offer, brief)
      const context = [told.onAsker, hints, brief.context ?? [], overrides.context ?? []].flat().join('\n')
      const ask = merging.asking(taken, { ...told, system: brief.system, input, history, context, span })
      result = await agent({
        ...scope,
        offer,
        maxSteps: brief.maxSteps ?? overrides.maxSteps,
        callModel: (steps, options) => ask(steps, { ...options, model, wish: brief.wish, onText: streamTo }),
        hasAnswered: () => hasAnswered(journal) || isOptional(turn),
      })
    }

    if (result.stop !== 'error' && !hasAnswered(journal)) sense.after(turn, result.text)
    const text = result.text && isHeard ? await guard.reply(work, result.text) : result.text
    if (text && (!streamTo || result.stop === 'direct')) onText?.(text)
    return { ...result, text }
  }

  /** What the model is told beside the chat's history. A subagent is told only of its tools. */
  async #told(turn: TurnRecord, offer: Offer, { system, persona }: Brief) {
    const { rules, instructions, notesOnChat, notesOnAsker } = this.#parts
    const ofTools = foldBundles(offer, rules.schemaBytes)
    if (system) return { instructions: ofTools, onAsker: [] }
    return {
      instructions: [...ofTools, instructions(), persona ?? ''].filter(Boolean),
      notes: notesOnChat,
      onAsker: await notesOnAsker(turn),
    }
  }
}
