import { resolve } from 'node:path'
import type { BaseChatModel } from '@langchain/core/language_models/chat_models'
import type { Environment } from './config/environment.ts'
import type { Settings } from './config/schema.ts'
import { listen } from './console/listen.ts'
import { followWordList } from './features/guardrails/word-list.ts'
import { Sessions } from './features/sessions/sessions.ts'
import { LocalTraces } from './features/tracing/local.ts'
import { exportSpans } from './features/tracing/open-telemetry.ts'
import { keepUp } from './features/upkeep/upkeep.ts'
import { Host } from './host.ts'
import { type Context, Logger } from './sdk/koishi.ts'
import { Store } from './store/store.ts'
import { type Clock, systemClock } from './time/clock.ts'
import { Intake } from './turn/intake.ts'
import { wireAbilities } from './wiring/abilities.ts'
import { type Base, wireBase } from './wiring/base.ts'
import { wireChat } from './wiring/chat.ts'
import { wireCommands } from './wiring/commands.ts'
import { wireMemory } from './wiring/memory.ts'
import { wireModels } from './wiring/models.ts'
import { wirePlugins } from './wiring/plugins.ts'
import { SCHEMAS } from './wiring/schemas.ts'
import { wireSearch } from './wiring/search.ts'
import { wireSense } from './wiring/sense.ts'
import { wireWork } from './wiring/work.ts'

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
  const { settings, environment, model, clock = systemClock, isGuest = false } = options
  const logger = new Logger('chimein')
  const dataDir = resolve(settings.DATA_DIR)
  const store = new Store(dataDir, SCHEMAS, logger)
  try {
    const host = wire(wireBase({ koishi, settings, environment, dataDir, clock, logger, store, isGuest }), model)
    koishi.on('dispose', () => host.stop())
    return host
  } catch (error) {
    void store.close()
    throw error
  }
}

function wire(base: Base, model: BaseChatModel | undefined): Host {
  const { koishi, settings, dataDir, logger, store, contexts, tracer } = base
  const chat = wireChat(base)
  const models = wireModels(base, chat, model)
  const search = wireSearch(base, models)
  const memory = wireMemory(base, chat, models, search)
  const sense = wireSense(base, models)
  const work = wireWork(base, chat, models, search, memory, sense, (folder) => plugins.mount(folder))
  const abilities = wireAbilities(base, work.toolbox)
  const intake = new Intake(koishi, {
    ...base,
    ...chat,
    turns: work.turns,
    prefix: settings.COMMAND_PREFIX,
    onRecorded: memory.hear,
    takeUp: sense.sense.takeUp,
  })
  const plugins: ReturnType<typeof wirePlugins> = wirePlugins(base, chat, work, memory, sense, intake, abilities.mcp)

  const parts = {
    ...base,
    ...chat,
    ...models,
    ...work,
    ...abilities,
    ...plugins,
    intake,
    preferences: sense.preferences,
    sessions: new Sessions({ store, contexts, forget: memory.forgetContext }),
    traces: new LocalTraces({ store, tracer, logger, redact: base.environment.redact }),
  }
  const commands = wireCommands(
    parts,
    [work, abilities, models, memory].flatMap((area) => area.commands),
  )
  const services = [
    sense.stop,
    memory.stop,
    search.stop,
    work.agents.following,
    ...abilities.services,
    followWordList(dataDir, work.guardrails, logger),
    keepUp(base, chat.superusers),
    exportSpans(tracer, settings),
  ]
  const host: Host = new Host({ ...parts, services, listen: () => listen({ ...parts, ...host.parts, commands }) })
  return host
}
