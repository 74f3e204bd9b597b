import { aiCommand } from '../features/commands/ai.ts'
import { addCommands, type CommandSpec } from '../features/commands/commands.ts'
import { helpCommand } from '../features/commands/help.ts'
import { stopCommand } from '../features/commands/stop.ts'
import { toolsCommand } from '../features/commands/tools.ts'
import type { Guardrails } from '../features/guardrails/guardrails.ts'
import { tasksCommand } from '../features/jobs/tasks-command.ts'
import { chatCommand } from '../features/preferences/command.ts'
import { sessionCommands } from '../features/sessions/commands.ts'
import type { LocalTraces } from '../features/tracing/local.ts'
import { whyCommand } from '../features/tracing/why.ts'
import type { TriggerChoices } from '../features/triggers/choices.ts'
import { proactiveCommand } from '../features/triggers/command.ts'
import type { HostParts } from '../host-parts.ts'
import { type Base, GUEST_GROUP } from './base.ts'

interface Parts extends Base, Omit<HostParts, 'services' | 'listen'> {
  guardrails: Guardrails
  traces: LocalTraces
  choices: TriggerChoices
}

/** Registers the commands that span areas, and then the areas' own, in the order of `/help`. */
export function wireCommands(parts: Parts, ofAreas: CommandSpec[]): CommandSpec[] {
  const { koishi, settings, translate, toolbox, activity, scheduler } = parts
  const commands = [
    helpCommand(koishi, settings, translate),
    toolsCommand(toolbox, translate),
    tasksCommand(activity, scheduler, translate),
    stopCommand(parts, translate),
    aiCommand({ ...parts, onSwitchedOn: () => scheduler.lookAgain() }, translate),
    chatCommand({ ...parts, probability: settings.REPLY_PROBABILITY }, translate),
    ...sessionCommands(parts.sessions, parts.zone, translate),
    proactiveCommand(parts.triggers, parts.choices, translate),
    whyCommand(parts, translate),
    ...ofAreas,
  ]
  addCommands(koishi, commands, { ...parts, group: parts.isGuest ? GUEST_GROUP : undefined })
  return commands
}
