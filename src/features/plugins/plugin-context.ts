import type { Session } from 'koishi'
import { chatOf } from '../../chat/inbound.ts'
import type { Context } from '../../sdk/koishi.ts'
import type { MemoryRegistrations } from '../../sdk/memory.ts'
import type { Check, PluginContext } from '../../sdk/plugin.ts'
import type { Folder } from '../../toolbox/folder.ts'
import type { Intake } from '../../turn/intake.ts'
import type { Agents } from '../agents/agents.ts'
import type { ContextParts } from '../context/chat-context.ts'
import { FolderScope } from '../context/folder-context.ts'
import { defineInCode } from '../mcp/definition.ts'
import type { McpServers } from '../mcp/servers.ts'
import type { Panels } from '../panels/panels.ts'
import type { TriggerChoices } from '../triggers/choices.ts'
import type { Triggers } from '../triggers/triggers.ts'
import type { Buttons } from './buttons.ts'
import type { Listeners } from './events.ts'

export interface PluginParts extends ContextParts {
  intake: Intake
  agents: Agents
  mcp: McpServers
  buttons: Buttons
  triggers: Triggers
  choices: TriggerChoices
  listeners: Listeners
  panels: Panels
  memoryRegistrations(folder: Folder, scope: Context): MemoryRegistrations
}

/** The `ctx` that `apply` gets. Each registration is an effect of the folder's Koishi scope, and ends with it. */
export function createPluginContext(parts: PluginParts, folder: Folder, scope: Context): PluginContext {
  const { intake, buttons, triggers, choices, listeners, guardrails } = parts
  const checking = (side: 'input' | 'output') => (name: string, check: Check) =>
    void scope.effect(() =>
      guardrails.add(side, `${folder.name}/${name}`, (...args) => folder.run(() => check(...args))),
    )

  let pressesTypedLabels = false
  const registrations: Omit<PluginContext, keyof FolderScope> = {
    ...parts.memoryRegistrations(folder, scope),
    sessionIdOf: (session) => chatOf(parts.chats, session.event)?.sessionId,
    handOn(session, values) {
      // Through JSON now, so that what can't be stored fails in the middleware that gave it.
      Object.assign(intake.passageOf(session)?.handedOn ?? {}, JSON.parse(JSON.stringify(values)))
    },
    onButton(pattern, handle) {
      scope.effect(() => buttons.add(folder, pattern, handle))
      if (pressesTypedLabels) return
      pressesTypedLabels = true
      scope.middleware((session: Session, next) => buttons.pressTyped(session) ?? next())
      intake.stayLast()
    },
    trigger: (trigger) => void scope.effect(() => triggers.add(folder, trigger)),
    proactive: choices.of(folder.name),
    addProvider: (name, create) =>
      void scope.effect(() => parts.models.addProvider(name, (profile) => folder.run(() => create(profile)))),
    addAgent: (agent) => void scope.effect(() => parts.agents.add(folder, agent)),
    addMcpServer(name, server, options = {}) {
      const definition = defineInCode(name, server, options, [folder.name, folder.revision])
      scope.effect(() => parts.mcp.add(definition))
      return parts.mcp.tried(name)
    },
    addPanel: (panel) => void scope.effect(() => parts.panels.add(folder, panel)),
    on: (name, listener) => void scope.effect(() => listeners.add(folder, name, listener)),
    checkInput: checking('input'),
    checkOutput: checking('output'),
  }
  return Object.assign(new FolderScope(parts, folder), registrations)
}
