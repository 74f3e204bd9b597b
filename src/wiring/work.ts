import { join } from 'node:path'
import { createAgent } from '../agent/graph.ts'
import * as avatar from '../features/avatar.ts'
import { FolderScope } from '../features/context/folder-context.ts'
import { keyValueSchema } from '../features/context/key-values.ts'
import { quotaSchema } from '../features/context/quota.ts'
import { type WorkHooks, type WorkParts, WorkScope } from '../features/context/work-context.ts'
import { Guardrails } from '../features/guardrails/guardrails.ts'
import { createJobsApi } from '../features/jobs/api.ts'
import { createAttempt } from '../features/jobs/attempt.ts'
import { JobRecords, jobSchema } from '../features/jobs/records.ts'
import { Scheduler } from '../features/jobs/scheduler.ts'
import { renderText } from '../text/strings.ts'
import type { Folder, FolderParts } from '../toolbox/folder.ts'
import { Toolbox } from '../toolbox/toolbox.ts'
import { Quarantine } from '../turn/quarantine.ts'
import { TurnRecords, turnSchema } from '../turn/records.ts'
import { Replies } from '../turn/replies.ts'
import { Responder } from '../turn/respond.ts'
import { Turns } from '../turn/turns.ts'
import type { Commission, Work } from '../turn/work.ts'
import { agentSchemas, wireAgents } from './agents.ts'
import type { Base } from './base.ts'
import type { ChatParts } from './chat.ts'
import type { MemoryParts } from './memory.ts'
import type { wireModels } from './models.ts'
import { rightsSchemas, wireRights } from './rights.ts'
import type { SearchParts } from './search.ts'
import type { SenseParts } from './sense.ts'

export const workSchemas = [turnSchema, jobSchema, keyValueSchema, quotaSchema, ...rightsSchemas, ...agentSchemas]

/** Folders, and the turns and jobs that run their code. */
export function wireWork(
  base: Base,
  chat: ChatParts,
  modelParts: ReturnType<typeof wireModels>,
  { rank }: SearchParts,
  memory: MemoryParts,
  { sense, preferences, notes, instructions }: SenseParts,
  mount: FolderParts['mount'],
) {
  const { koishi, settings, environment, dataDir, clock, zone, logger, translate, notice } = base
  const { store, chats, people, messages, tracer, activity } = base
  const { accounts, recorder, pictures, roles, outbox, gate } = chat
  const { models, prompts } = modelParts
  const { localeOf, speakingIn } = preferences
  const locale = settings.BOT_LOCALE
  const taskTimeoutMs = settings.JOB_TIMEOUT_SECONDS * 1000

  const toolbox: Toolbox = new Toolbox(join(dataDir, 'tools'), {
    ...{ environment, clock, mount },
    contextOf: (folder) => new FolderScope(contextParts, folder),
  })
  toolbox.addBuiltIn('chimein:avatar', avatar)
  const guardrails = new Guardrails({ store, clock, logger, translate, swaps: toolbox.swaps })

  const contextParts: WorkParts = {
    ...{ store, chats, people, messages, accounts, recorder, pictures, outbox, models, rank, guardrails },
    ...{ clock, zone, locale, localeOf, dataDir, taskTimeoutMs },
    render: (path, params) => renderText(koishi, locale, [path], { prefix: settings.COMMAND_PREFIX, ...params }),
    memoryOf: memory.memoryOf,
    delegate: ({ about }, task) => turns.delegate(about, task, about.requestId),
    jobsOf: (folder, work, once) => createJobsApi(jobParts, folder, work, once),
  }
  const contextOf = (folder: Folder, work: Work, hooks: WorkHooks) => new WorkScope(contextParts, folder, work, hooks)

  const quarantine = new Quarantine(clock)
  const rules = {
    toolTimeoutMs: settings.TOOL_TIMEOUT_SECONDS * 1000,
    schemaBytes: settings.TOOL_SCHEMA_BYTES,
    redact: environment.redact,
    clock,
  }
  const rights = wireRights(base, chat, { toolbox, guardrails, onLimitsChanged: () => scheduler.lookAgain() })
  const isOffered = ({ name }: Folder, asker: Commission) =>
    !preferences.of(asker.chat).foldersOff?.includes(name) && rights.rights.limits.allows(asker, name)
  const responder: Responder = new Responder({
    rights: rights.rights,
    ...{ isOffered, sense, instructions, toolbox, prompts, messages, rules, contextOf },
    guard: guardrails,
    agent: createAgent(),
    notes: [notes, memory.recollect],
    briefOf: (...turn) => agents.briefOf(...turn),
  })
  const turnRecords = new TurnRecords(store, chats)
  const turns = new Turns({
    ...{ gate, activity, quarantine, responder, messages, tracer, clock, logger, speakingIn },
    records: turnRecords,
    replies: new Replies({ messages, outbox, logger, notice }),
    timeoutMs: settings.TURN_TIMEOUT_SECONDS * 1000,
    mergesQuestions: settings.FOLLOW_UP_SECONDS > 0,
  })

  turns.on('end', ({ requestId }) => rights.approvals.forget(requestId))
  const agents = wireAgents(base, chat, modelParts, { turns, turnRecords, guardrails, preferences, isOffered })

  const records = new JobRecords(store, chats)
  const attempt = createAttempt({
    ...{ records, toolbox, activity, quarantine, outbox },
    ...{ roles, clock, tracer, translate, contextOf },
  })
  const scheduler: Scheduler = new Scheduler({
    records,
    toolbox,
    activity,
    clock,
    logger,
    allows: (job) => chat.access.allows(job.chat, job.userId) && rights.rights.limits.allows(job, job.folder),
    waitOutMute: (place, signal) => chat.mutes.waitOut(place, signal),
    attempt: (job, leavePlace) => speakingIn(job.chat, () => attempt(job, leavePlace)),
  })
  const jobParts = { records, scheduler, people, clock, timezone: zone.name, timeoutMs: taskTimeoutMs }

  return { toolbox, guardrails, contextParts, contextOf, rules, turns, scheduler, rights, agents }
}

export type WorkWiring = ReturnType<typeof wireWork>
