import { join } from 'node:path'
import type { ToolFilter } from '../agent/offer.ts'
import { Agents } from '../features/agents/agents.ts'
import { agentCommands } from '../features/agents/commands.ts'
import { SubagentModels, subagentModelSchema } from '../features/agents/models.ts'
import { Subagents } from '../features/agents/subagents.ts'
import { Supervisor } from '../features/agents/supervisor.ts'
import { goalCommand } from '../features/goals/command.ts'
import { Goals } from '../features/goals/goals.ts'
import { GoalRecords, goalSchema } from '../features/goals/records.ts'
import { describeGoal, goalStrings } from '../features/goals/strings.ts'
import type { Guardrails } from '../features/guardrails/guardrails.ts'
import type { Preferences } from '../features/preferences/preferences.ts'
import { messageOf } from '../text/errors.ts'
import type { Folder } from '../toolbox/folder.ts'
import type { Brief, BriefOf } from '../turn/brief.ts'
import type { TurnRecords } from '../turn/records.ts'
import type { Turns } from '../turn/turns.ts'
import type { Commission } from '../turn/work.ts'
import type { Base } from './base.ts'
import type { ChatParts } from './chat.ts'
import type { ModelParts } from './models.ts'

export const agentSchemas = [subagentModelSchema, goalSchema]

interface TurnParts {
  turns: Turns
  turnRecords: TurnRecords
  guardrails: Guardrails
  preferences: Preferences
  isOffered(folder: Folder, asker: Commission): boolean
}

function wireGoals(base: Base, { gate }: ChatParts, { allowances }: ModelParts, parts: TurnParts) {
  const { settings, store, chats, activity, clock, logger, translate, notice } = base
  const { turns, guardrails, preferences } = parts
  const speak = translate(goalStrings)
  const records = new GoalRecords(store, chats)
  const limits = { steps: settings.GOAL_MAX_STEPS, tokens: settings.GOAL_MAX_TOKENS }
  const goals = new Goals({
    records,
    turns,
    activity,
    allowances,
    clock,
    limits,
    tell(goal, words = '') {
      const text = preferences.speakingIn(goal.chat, () => `${describeGoal(speak, goal)}\n${words}`.trim())
      guardrails
        .sendNotice(goal, text)
        .catch((error) => logger.warn("Can't tell %s of its goal: %s", goal.chat.sessionId, messageOf(error)))
    },
  })
  const command = goalCommand(
    { goals, records, limits, tooFast: (caller) => (gate.isTooFast(caller) ? notice('rate') : undefined) },
    speak,
  )
  return { goals, records, command }
}

/** Personas, subagents and goals. */
export function wireAgents(base: Base, chat: ChatParts, modelParts: ModelParts, parts: TurnParts) {
  const { settings, dataDir, store, tracer, activity, clock, logger, translate } = base
  const { turns, turnRecords: records, preferences, isOffered } = parts
  const timeoutMs = settings.TURN_TIMEOUT_SECONDS * 1000
  const agents = new Agents({ dir: join(dataDir, 'agents'), preferences, logger, timeoutMs, isOffered })
  const models = new SubagentModels(store)
  const supervisor = new Supervisor({ tracer, clock, stallMs: settings.SUBAGENT_STALL_SECONDS * 1000 })
  const subagents = new Subagents({ agents, models, supervisor, turns, records, activity, timeoutMs })
  const goals = wireGoals(base, chat, modelParts, parts)

  function ownBrief(...[turn, work, contextIn]: Parameters<BriefOf>): Brief {
    if (turn.agent) return subagents.briefOf(turn, work, contextIn)
    const persona = agents.personaIn(turn.chat, turn)
    const asPersona = persona && { ...agents.briefOf(persona, work, contextIn), persona: persona.prompt }
    const forGoal = goals.goals.briefOf(turn)
    if (!forGoal) return { ...asPersona }
    // A persona's own `run` would know nothing of the goal, and its list of tools nothing of the goal's.
    const keeps: ToolFilter = (folder, tool) => folder === 'chimein:goal' || (persona?.keeps?.(folder, tool) ?? true)
    return { ...asPersona, standIn: undefined, keeps, ...forGoal }
  }

  const briefOf: BriefOf = async (turn, work, contextIn) => {
    await agents.following
    const brief = ownBrief(turn, work, contextIn)
    return { ...brief, bundles: [...subagents.bundlesFor(turn, work), ...(brief.bundles ?? [])] }
  }

  const { isConfigured } = modelParts
  return {
    agents,
    briefOf,
    subagents: supervisor,
    goals: goals.records,
    commands: [...agentCommands({ agents, models, supervisor, preferences, isConfigured }, translate), goals.command],
  }
}
