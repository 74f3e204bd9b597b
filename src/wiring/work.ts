import { join } from 'node:path'
import { createAgent } from '../agent/graph.ts'
import * as avatar from '../features/avatar.ts'
import { FolderScope } from '../features/context/folder-context.ts'
import { keyValueSchema } from '../features/context/key-values.ts'
import { quotaSchema } from '../features/context/quota.ts'
import { type WorkHooks, type WorkParts, WorkScope } from '../features/context/work-context.ts'
import { Guardrails } from '../features/guardrails/guardrails.ts'
import { jobSchema } from '../features/jobs/records.ts'
import { renderText } from '../text/strings.ts'
import type { Folder, FolderParts } from '../toolbox/folder.ts'
import { Toolbox } from '../toolbox/toolbox.ts'
import { Merging } from '../turn/merging.ts'
import { Quarantine } from '../turn/quarantine.ts'
import { TurnRecords, turnSchema } from '../turn/records.ts'
import { Replies } from '../turn/replies.ts'
import { Responder } from '../turn/respond.ts'
import { Turns } from '../turn/turns.ts'
import type { Commission, Work } from '../turn/work.ts'
import { agentSchemas, wireAgents } from './agents.ts'
import type { Base } from './base.ts'
import type { ChatParts } from './chat.ts'
import { wireJobs } from './jobs.ts'
import type { MemoryParts } from './memory.ts'
import type { ModelParts } from './models.ts'
import { rightsSchemas, wireRights } from './rights.ts'
import type { SearchParts } from './search.ts'
import type { SenseParts } from './sense.ts'

export const workSchemas = [turnSchema, jobSchema, keyValueSchema, quotaSchema, ...rightsSchemas, ...agentSchemas]

/** Folders, and the turns and jobs that run their code. */
export function wireWork(
  base: Base,
  chat: ChatParts,
  modelParts: ModelParts,
  search: SearchParts,
  memory: MemoryParts,
  { sense, preferences, notesOnChat, instructions }: SenseParts,
  mount: FolderParts['mount'],
) {
  const { koishi, settings, environment, dataDir, clock, zone, logger, translate, notice } = base
  const { store, chats, people, messages, tracer, activity } = base
  const { accounts, recorder, pictures, outbox, gate } = chat
  const { models, prompts } = modelParts
  const { localeOf, speakingIn } = preferences
  const locale = settings.BOT_LOCALE
  const taskTimeoutMs = settings.JOB_TIMEOUT_SECONDS * 1000

  const toolbox: Toolbox = new Toolbox(join(dataDir, 'tools'), {
    environment,
    clock,
    mount,
    contextOf: (folder) => new FolderScope(contextParts, folder),
  })
  toolbox.addBuiltIn('chimein:avatar', avatar)
  toolbox.addBuiltIn('chimein:search', search.builtIn)
  toolbox.addBuiltIn('chimein:memory', memory.builtIn)
  const guardrails = new Guardrails({ store, outbox, clock, logger, translate, swaps: toolbox.swaps })

  const contextParts: WorkParts = {
    store,
    chats,
    people,
    messages,
    accounts,
    recorder,
    pictures,
    outbox,
    models,
    guardrails,
    rank: search.rank,
    clock,
    zone,
    locale,
    localeOf,
    dataDir,
    taskTimeoutMs,
    render: (path, params) => renderText(koishi, locale, [path], { prefix: settings.COMMAND_PREFIX, ...params }),
    memoryOf: memory.memoryOf,
    delegate: ({ about }, task) => turns.delegate(about, task, about.requestId),
    jobsOf: (folder, work, once) => jobsOf(folder, work, once),
  }
  const contextOf = (folder: Folder, work: Work, hooks: WorkHooks) => new WorkScope(contextParts, folder, work, hooks)

  const quarantine = new Quarantine(clock)
  const rules = {
    toolTimeoutMs: settings.TOOL_TIMEOUT_SECONDS * 1000,
    schemaBytes: settings.TOOL_SCHEMA_BYTES,
    redact: environment.redact,
    clock,
  }
  const onLimitsChanged = (): void => scheduler.lookAgain()
  const {
    rights,
    approvals,
    commands: rightsCommands,
  } = wireRights(base, chat, { toolbox, guardrails, onLimitsChanged })
  const { limits } = rights
  const isOffered = ({ name }: Folder, asker: Commission) =>
    !preferences.of(asker.chat).foldersOff?.includes(name) && limits.allows(asker, name)
  const responder: Responder = new Responder({
    rights,
    isOffered,
    sense,
    instructions,
    toolbox,
    rules,
    contextOf,
    guard: guardrails,
    agent: createAgent(),
    merging: new Merging({
      activity,
      prompts,
      messages,
      checkInput: (work) => guardrails.input(work),
      mergesQuestions: settings.FOLLOW_UP_SECONDS > 0,
    }),
    notesOnChat: (window) => [...notesOnChat(window.chat), ...memory.notesOnChat(window)],
    notesOnAsker: memory.notesOnAsker,
    briefOf: (...turn) => agents.briefOf(...turn),
  })
  const turnRecords = new TurnRecords(store, chats)
  const turns = new Turns({
    gate,
    activity,
    quarantine,
    responder,
    messages,
    tracer,
    clock,
    logger,
    speakingIn,
    records: turnRecords,
    replies: new Replies({ messages, outbox, logger, notice }),
    timeoutMs: settings.TURN_TIMEOUT_SECONDS * 1000,
  })

  turns.on('end', ({ requestId }) => approvals.forget(requestId))
  const agents = wireAgents(base, chat, modelParts, { turns, turnRecords, guardrails, preferences, isOffered })

  const { scheduler, jobsOf } = wireJobs(base, chat, { toolbox, quarantine, contextOf, limits, preferences })

  return {
    toolbox,
    guardrails,
    contextParts,
    contextOf,
    rules,
    turns,
    scheduler,
    rights,
    approvals,
    ...agents,
    commands: [...rightsCommands, ...agents.commands],
  }
}

export type WorkWiring = ReturnType<typeof wireWork>
