import { randomUUID } from 'node:crypto'
import type { People } from '../../history/people.ts'
import type { Job, JobOptions, Jobs } from '../../sdk/jobs.ts'
import { clip } from '../../text/clip.ts'
import type { Clock } from '../../time/clock.ts'
import { dueTimes } from '../../time/due-times.ts'
import type { Folder } from '../../toolbox/folder.ts'
import { roleOf, type Work } from '../../turn/work.ts'
import type { Once } from '../context/work-context.ts'
import { type JobRecord, type JobRecords, payloadOf, publicIdOf } from './records.ts'
import type { Scheduler } from './scheduler.ts'

const MOST_IN_A_CHAT = 1000
const MOST_PAYLOAD_BYTES = 256 * 1024
const MOST_ATTEMPTS = 10
const MOST_PREVIEWED = 100

export interface JobParts {
  records: JobRecords
  scheduler: Scheduler
  people: People
  clock: Clock
  timezone: string
  timeoutMs: number
}

/** `ctx.jobs`: one folder's jobs in one chat, in the asker's name. */
export function createJobsApi(parts: JobParts, folder: Folder, work: Work, once: Once): Jobs {
  const { records, scheduler, people, clock } = parts
  const { chat, userId, userName, depth, isUnasked } = work.about
  const own = () => scheduler.in(chat).filter((job) => job.folder === folder.name)
  const timesOf = (options: JobOptions, count: number) =>
    dueTimes(options, options.timezone ?? parts.timezone, clock.now(), count)

  const publish = (job: JobRecord): Job => ({
    id: publicIdOf(job),
    name: job.name,
    label: job.label,
    payload: payloadOf(job),
    userId: job.userId,
    userName: job.userName,
    dueAt: new Date(job.dueAt),
    cron: job.cron ?? undefined,
    timezone: job.timezone,
    state: scheduler.stateOf(job),
  })

  function add(name: string, payload: string | null, options: JobOptions): JobRecord {
    const { cron = null, label = name, attempts = 3, timeoutMs = parts.timeoutMs, timezone = parts.timezone } = options
    if (!Object.hasOwn(folder.version.exports.jobs ?? {}, name))
      throw new Error(`${folder.name} exports no job named ${name}`)
    if (payload && Buffer.byteLength(payload) > MOST_PAYLOAD_BYTES)
      throw new Error('the payload is larger than 256 KiB')
    if (!Number.isInteger(attempts) || attempts < 1 || attempts > MOST_ATTEMPTS)
      throw new Error(`attempts must be 1 to ${MOST_ATTEMPTS}`)
    if (!Number.isSafeInteger(timeoutMs) || timeoutMs < 1) throw new Error('timeoutMs must be a whole number above 0')
    if (records.countIn(chat) >= MOST_IN_A_CHAT) throw new Error(`this chat already has ${MOST_IN_A_CHAT} jobs`)
    const [dueAt = 0] = timesOf(options, 1)
    const about = {
      folder: folder.name,
      name,
      label: clip(label, 200),
      chat,
      userId,
      userName,
      depth,
      requestId: randomUUID(),
    }
    return scheduler.add({ ...about, isUnasked, payload, cron, timezone, attempts, timeoutMs, dueAt })
  }

  return {
    async start(name, payload, options = {}) {
      const json = JSON.stringify(payload) ?? null
      // Not by `at`, which a later try would work out anew.
      const job = once(['job', name, json], () => add(name, json, options))
      records.commit()
      return publish(job)
    },
    list: async () => own().map(publish),
    async cancel(id) {
      const job = own().find((job) => publicIdOf(job) === String(id).trim().toLowerCase())
      if (!job) return false
      if (job.userId !== userId && roleOf(people, work.about) === 'member')
        throw new Error('only the person who asked for it, or an admin, can cancel it')
      scheduler.cancel(job)
      return true
    },
    preview: (options, count = 1) => timesOf(options, Math.min(count, MOST_PREVIEWED)).map((time) => new Date(time)),
  }
}
