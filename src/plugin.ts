import { resolve } from 'node:path'
import type { BaseChatModel } from '@langchain/core/language_models/chat_models'
import { namePattern } from './chat/address.ts'
import type { Environment } from './config/environment.ts'
import type { Settings } from './config/schema.ts'
import { listen } from './console/listen.ts'
import { aiCommand } from './features/commands/ai.ts'
import { createCommands } from './features/commands/commands.ts'
import { helpCommand } from './features/commands/help.ts'
import { stopCommand } from './features/commands/stop.ts'
import { toolsCommand } from './features/commands/tools.ts'
import { followWordList } from './features/guardrails/word-list.ts'
import { tasksCommand } from './features/jobs/tasks-command.ts'
import { chatCommand } from './features/preferences/command.ts'
import { sessionCommands } from './features/sessions/commands.ts'
import { Sessions } from './features/sessions/sessions.ts'
import { LocalTraces } from './features/tracing/local.ts'
import { exportSpans } from './features/tracing/open-telemetry.ts'
import { whyCommand } from './features/tracing/why.ts'
import { proactiveCommand } from './features/triggers/command.ts'
import { keepUp } from './features/upkeep/upkeep.ts'
import { Chats } from './history/chats.ts'
import { Contexts } from './history/contexts.ts'
import { Messages } from './history/messages.ts'
import { People } from './history/people.ts'
import { Host } from './host.ts'
import { type Context, Logger } from './sdk/koishi.ts'
import { Store } from './store/store.ts'
import { createTranslator } from './text/strings.ts'
import { type Clock, systemClock } from './time/clock.ts'
import { Zone } from './time/zone.ts'
import { Tracer } from './trace/span.ts'
import { Activity } from './turn/activity.ts'
import { Intake } from './turn/intake.ts'
import { noticeStrings } from './turn/strings.ts'
import { wireAbilities } from './wiring/abilities.ts'
import type { Base } from './wiring/base.ts'
import { wireChat } from './wiring/chat.ts'
import { wireMemory } from './wiring/memory.ts'
import { wireModels } from './wiring/models.ts'
import { wirePlugins } from './wiring/plugins.ts'
import { SCHEMAS } from './wiring/schemas.ts'
import { wireSearch } from './wiring/search.ts'
import { wireSense } from './wiring/sense.ts'
import { wireWork } from './wiring/work.ts'

/** In someone else's app the commands are `/chimein stop` and so on, since that app has its own `/help`. */
const GUEST_GROUP = 'chimein'

export interface PluginOptions {
  settings: Settings
  environment: Environment
  clock?: Clock
  /** Replaces the models that the settings name. */
  model?: BaseChatModel
  /** Whether the Koishi app is someone else's. */
  isGuest?: boolean
  /** Whether to open the port for `/healthz` and the console where `CONSOLE` doesn't ask for it. */
  listens?: boolean
}

/** Chimein as a Koishi plugin: the wiring, from the database up. Throws a `SetupError` on what the operator must mend. */
export function chimein(koishi: Context, options: PluginOptions): Host {
  const { settings, environment, clock = systemClock, isGuest } = options
  const logger = new Logger('chimein')
  const dataDir = resolve(settings.DATA_DIR)
  const store = new Store(dataDir, SCHEMAS, logger)
  try {
    const translate = createTranslator(
      koishi,
      settings.BOT_LOCALE,
      settings.COMMAND_PREFIX + (isGuest ? `${GUEST_GROUP} ` : ''),
    )
    const messages = new Messages(store)
    const base: Base = {
      ...{ koishi, settings, environment, dataDir, clock, logger, translate, store },
      zone: new Zone(settings.BOT_TIMEZONE),
      notice: translate(noticeStrings),
      name: namePattern([settings.BOT_NAME, ...settings.BOT_ALIASES]),
      chats: new Chats(store),
      people: new People(store, settings.SUPERUSERS),
      messages,
      contexts: new Contexts(store, messages),
      tracer: new Tracer(clock),
      activity: new Activity(),
    }
    return wire(base, options)
  } catch (error) {
    void store.close()
    throw error
  }
}

function wire(base: Base, { model, isGuest = false }: PluginOptions): Host {
  const {
    koishi,
    settings,
    environment,
    dataDir,
    clock,
    logger,
    translate,
    store,
    chats,
    people,
    messages,
    tracer,
    activity,
  } = base
  const chat = wireChat(base)
  const { access, inbound, outbox } = chat
  const models = wireModels(base, chat, model)
  const search = wireSearch(base, models)
  const memory = wireMemory(base, chat, models, search)
  const sense = wireSense(base, models)
  const work = wireWork(base, chat, models, search, memory, sense, (folder) => mount(folder))
  const { toolbox, guardrails, turns, scheduler, rules, contextOf } = work
  toolbox.addBuiltIn('chimein:search', search.builtIn)
  toolbox.addBuiltIn('chimein:memory', memory.builtIn)
  const abilities = wireAbilities(base, toolbox)
  const intake = new Intake(koishi, {
    access,
    inbound,
    chats,
    messages,
    turns,
    clock,
    isGuest,
    name: base.name,
    prefix: settings.COMMAND_PREFIX,
    onRecorded: memory.hear,
    takeUp: sense.sense.takeUp,
  })
  const { triggers, choices, panels, mount } = wirePlugins(base, chat, work, memory, sense, intake, abilities.mcp)
  const sessions = new Sessions({ store, contexts: base.contexts, forget: memory.forgetContext })
  const traces = new LocalTraces({ store, tracer, logger, redact: environment.redact })

  const commands = [
    helpCommand(koishi, settings, translate),
    toolsCommand(toolbox, translate),
    tasksCommand(activity, scheduler, translate),
    stopCommand({ intake, activity, scheduler }, translate),
    aiCommand(
      { chats, activity, modelNameIn: models.modelNameIn, onSwitchedOn: () => scheduler.lookAgain() },
      translate,
    ),
    chatCommand({ preferences: sense.preferences, toolbox, probability: settings.REPLY_PROBABILITY }, translate),
    ...sessionCommands(sessions, base.zone, translate),
    proactiveCommand(triggers, choices, translate),
    whyCommand({ store, messages, traces }, translate),
    ...work.rights.commands,
    ...work.agents.commands,
    ...abilities.commands,
    ...models.commands,
    ...memory.commands,
  ]
  commands.forEach(
    createCommands(koishi, { intake, people, outbox, guardrails, group: isGuest ? GUEST_GROUP : undefined }),
  )

  const inspected = {
    accounts: chat.accounts,
    roster: models.roster,
    prompts: models.prompts,
    traces,
    panels,
    commands,
  }
  const host: Host = new Host({
    ...{
      store,
      toolbox,
      activity,
      intake,
      turns,
      scheduler,
      triggers,
      outbox,
      translate,
      inbound,
      tracer,
      rules,
      contextOf,
    },
    sessions,
    chats,
    preferences: sense.preferences,
    budgets: models.budgets,
    ledger: models.ledger,
    providers: models.providers,
    modelNameIn: models.modelNameIn,
    rights: work.rights.rights,
    approvals: work.rights.approvals,
    agents: work.agents.agents,
    subagents: work.agents.supervisor,
    goals: work.agents.goals,
    mcp: abilities.mcp,
    skills: abilities.skills,
    listen: () => listen({ ...base, ...host.parts, ...inspected }),
    checkProviders: models.checkProviders,
    services: [
      sense.stop,
      memory.stop,
      search.stop,
      work.agents.agents.following,
      ...abilities.services,
      followWordList(dataDir, guardrails, logger),
      keepUp(base, chat.superusers),
      exportSpans(tracer, settings),
    ],
  })
  koishi.on('dispose', () => host.stop())
  return host
}
