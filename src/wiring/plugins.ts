import { traitsOf } from '../chat/platforms.ts'
import type { McpServers } from '../features/mcp/servers.ts'
import { Panels } from '../features/panels/panels.ts'
import { Buttons } from '../features/plugins/buttons.ts'
import { Listeners } from '../features/plugins/events.ts'
import { holdEvents } from '../features/plugins/hold.ts'
import { mountFolder } from '../features/plugins/mount.ts'
import { createPluginContext } from '../features/plugins/plugin-context.ts'
import { rerouteSessionSends } from '../features/plugins/session-sends.ts'
import { grantAuthority, speakChatsLanguage } from '../features/plugins/sessions.ts'
import { Audience } from '../features/triggers/audience.ts'
import { TriggerChoices } from '../features/triggers/choices.ts'
import { createFiring } from '../features/triggers/firing.ts'
import { Triggers } from '../features/triggers/triggers.ts'
import type { Context } from '../sdk/koishi.ts'
import type { Folder } from '../toolbox/folder.ts'
import type { Intake } from '../turn/intake.ts'
import type { Base } from './base.ts'
import type { ChatParts } from './chat.ts'
import type { MemoryParts } from './memory.ts'
import type { SenseParts } from './sense.ts'
import type { WorkWiring } from './work.ts'

/** All that a folder's `apply` can use. */
export function wirePlugins(
  base: Base,
  { accounts, access, outbox }: ChatParts,
  work: WorkWiring,
  memory: MemoryParts,
  { preferences, quiet }: SenseParts,
  intake: Intake,
  mcp: McpServers,
) {
  const { koishi, clock, zone, logger, name, store, chats, people, tracer } = base
  const { toolbox, guardrails, turns, contextParts } = work

  const { speakingIn } = preferences

  holdEvents(koishi, { swaps: toolbox.swaps, store, logger })
  grantAuthority(koishi, intake, people)
  speakChatsLanguage(koishi, intake, preferences)
  rerouteSessionSends(koishi, { intake, chats, outbox, guardrails, logger })
  const buttons = new Buttons({
    intake,
    store,
    chats,
    people,
    clock,
    name,
    guardrails,
    speakingIn,
    hasButtons: (platform) => traitsOf(platform).hasButtons,
  })

  const choices = new TriggerChoices(store)
  const audience = new Audience({ store, chats, people, accounts, access, choices })
  const { limits } = work.rights
  const fire = createFiring({ store, people, audience, limits, outbox, guardrails, turns, clock, speakingIn })
  const triggers = new Triggers({ store, clock, zone, quiet, fire, foldersLoaded: () => toolbox.ready() })

  const parts = {
    ...contextParts,
    intake,
    buttons,
    triggers,
    choices,
    mcp,
    agents: work.agents,
    panels: new Panels(),
    listeners: new Listeners(tracer),
    memoryRegistrations: memory.registrationsOf,
  }
  const contextOf = (folder: Folder, scope: Context) => createPluginContext(parts, folder, scope)
  return {
    triggers,
    choices,
    panels: parts.panels,
    mount: (folder: Folder) => mountFolder({ intake, clock, contextOf }, folder),
  }
}
