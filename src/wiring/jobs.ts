import type { WorkParts } from '../features/context/work-context.ts'
import { createJobsApi } from '../features/jobs/api.ts'
import { createAttempt } from '../features/jobs/attempt.ts'
import { JobRecords } from '../features/jobs/records.ts'
import { Scheduler } from '../features/jobs/scheduler.ts'
import type { Preferences } from '../features/preferences/preferences.ts'
import type { Limits } from '../features/rights/limits.ts'
import type { Base } from './base.ts'
import type { ChatParts } from './chat.ts'

type Parts = Pick<Parameters<typeof createAttempt>[0], 'toolbox' | 'quarantine' | 'contextOf'> & {
  limits: Limits
  preferences: Preferences
}

/** Work that survives a restart. */
export function wireJobs(base: Base, { access, mutes, outbox, roles }: ChatParts, parts: Parts) {
  const { settings, store, chats, people, activity, tracer, clock, zone, logger, translate } = base
  const { toolbox, quarantine, contextOf, limits, preferences } = parts
  const records = new JobRecords(store, chats)
  const attempt = createAttempt({
    records,
    toolbox,
    activity,
    quarantine,
    outbox,
    roles,
    clock,
    tracer,
    translate,
    contextOf,
  })
  const scheduler = new Scheduler({
    records,
    toolbox,
    activity,
    clock,
    logger,
    allows: (job) => access.allows(job.chat, job.userId) && limits.allows(job, job.folder),
    waitOutMute: (chat, signal) => mutes.waitOut(chat, signal),
    attempt: (job, leavePlace) => preferences.speakingIn(job.chat, () => attempt(job, leavePlace)),
  })
  const timeoutMs = settings.JOB_TIMEOUT_SECONDS * 1000
  const apiParts = { records, scheduler, people, clock, timezone: zone.name, timeoutMs }
  const jobsOf: WorkParts['jobsOf'] = (folder, work, once) => createJobsApi(apiParts, folder, work, once)
  return { scheduler, jobsOf }
}
