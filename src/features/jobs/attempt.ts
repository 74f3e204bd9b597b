import { randomUUID } from 'node:crypto'
import type { Outbox } from '../../chat/outbox.ts'
import type { Roles } from '../../chat/roles.ts'
import { isDirect } from '../../history/chats.ts'
import type { ToolContext } from '../../sdk/context.ts'
import { h } from '../../sdk/koishi.ts'
import { oneLine } from '../../text/clip.ts'
import { defineStrings, type Translator } from '../../text/strings.ts'
import type { Clock } from '../../time/clock.ts'
import { nextCronTime } from '../../time/due-times.ts'
import { TimedOut, unlessAborted } from '../../time/waiting.ts'
import type { Folder } from '../../toolbox/folder.ts'
import type { Toolbox } from '../../toolbox/toolbox.ts'
import type { Tracer } from '../../trace/span.ts'
import type { Activity } from '../../turn/activity.ts'
import { MOST_CUTS, type Quarantine } from '../../turn/quarantine.ts'
import type { Work } from '../../turn/work.ts'
import type { WorkHooks } from '../context/work-context.ts'
import { oncePerRun } from './deeds.ts'
import { type JobRecord, type JobRecords, payloadOf, publicIdOf } from './records.ts'

const FIRST_RETRY_MS = 1000
const LONGEST_RETRY_MS = 10 * 60_000

const strings = defineStrings('jobs', {
  en: {
    failed: 'Sorry, "{label}" failed, and I have given up on it.',
    failedThisTime: 'Sorry, "{label}" failed this time. It will run again as scheduled.',
    setAside:
      'Sorry, I crashed several times while running "{label}", so I have set it aside. {prefix}tasks cancel {id} removes it.',
  },
  'zh-CN': {
    failed: '抱歉，“{label}”执行失败，已放弃。',
    failedThisTime: '抱歉，“{label}”这次执行失败，下次仍会按计划执行。',
    setAside: '抱歉，执行“{label}”时我多次崩溃，已将它搁置。发送 {prefix}tasks cancel {id} 可以移除。',
  },
})

interface Parts {
  records: JobRecords
  toolbox: Toolbox
  activity: Activity
  quarantine: Quarantine
  outbox: Outbox
  roles: Roles
  clock: Clock
  tracer: Tracer
  translate: Translator
  contextOf(folder: Folder, work: Work, hooks: WorkHooks): ToolContext
}

/** Gives the function that runs one try of a job, and stores what follows: the end, a retry, or the next run. */
export function createAttempt(parts: Parts): (job: JobRecord, leavePlace: () => void) => Promise<void> {
  const { records, toolbox, activity, quarantine, outbox, roles, clock, tracer, contextOf } = parts
  const speak = parts.translate(strings)

  function tell(job: JobRecord, what: Parameters<typeof speak>[0]): void {
    const words = speak(what, { label: oneLine(job.label, 60), id: publicIdOf(job) })
    outbox.enqueue(job.chat, isDirect(job.chat) ? words : [h.at(job.userId), ` ${words}`], { kind: 'notice' })
  }

  function endRun(job: JobRecord): void {
    if (!job.cron) {
      records.remove(job)
      return
    }
    // From now, not from when it was due, so that all the times missed make this one run.
    const dueAt = nextCronTime(job.cron, job.timezone, Math.max(clock.now(), job.dueAt))
    records.update(job, { dueAt, requestId: randomUUID(), tries: 0, failures: 0, cuts: 0 })
    records.forgetDeeds(job)
  }

  function fail(job: JobRecord): void {
    const failures = job.failures + 1
    if (failures < job.attempts) {
      const delay = Math.min(FIRST_RETRY_MS * 4 ** job.failures, LONGEST_RETRY_MS)
      records.update(job, { failures, dueAt: clock.now() + delay })
    } else {
      tell(job, job.cron ? 'failedThisTime' : 'failed')
      endRun(job)
    }
  }

  /** Calls the job's function. Time spent waiting for the platform to take a message is not the job's. */
  async function call(job: JobRecord, folder: Folder, work: Work, leavePlace: () => void): Promise<void> {
    let sending = 0
    let cancelTimer = () => {}
    const setTimer = () => {
      cancelTimer = clock.after(job.timeoutMs, () => (sending ? setTimer() : work.stop('timeout')))
    }
    const hooks: WorkHooks = {
      job: { id: publicIdOf(job), attempt: job.tries },
      once: oncePerRun(records, job, () => work.isRunning),
      whileSending(delivery) {
        sending++
        if (!outbox.isOnline(job.chat)) leavePlace()
        return delivery.finally(() => sending--)
      },
    }
    work.signal.throwIfAborted()
    const payload = payloadOf(job)
    setTimer()
    try {
      const running = folder.run(async () =>
        folder.version.exports.jobs?.[job.name]?.(payload, contextOf(folder, work, hooks)),
      )
      await unlessAborted(work.signal, running)
    } finally {
      cancelTimer()
    }
  }

  async function attempt(job: JobRecord, work: Work, leavePlace: () => void): Promise<void> {
    await records.writable()
    const folder = toolbox.find(job.folder)
    if (!folder) return
    const { cuts } = job
    let failure: { error: unknown } | undefined
    if (!work.stoppedBy) {
      folder.version.holdUntil(work.signal)
      // The try counts as cut until it ends, so a crash needs no last word to be counted.
      records.update(job, { tries: job.tries + 1, cuts: cuts + 1 })
      await records.saved()
      failure = await call(job, folder, work, leavePlace).then(
        () => undefined,
        (error) => ({ error: work.stoppedBy === 'timeout' ? new TimedOut(job.timeoutMs) : error }),
      )
      await records.writable()
      records.update(job, { cuts })
    }
    const isCancelled = !records.get(job.id)
    const isPutOff = work.stoppedBy === 'shutdown' || work.stoppedBy === 'off'
    if (isCancelled || isPutOff) return
    if (failure && work.stoppedBy !== 'stopped') {
      folder.logError(`Job ${job.name} failed on try ${job.tries}`, failure.error)
      work.span.end({}, failure.error)
      fail(job)
    } else {
      endRun(job)
    }
    await records.saved()
  }

  return async (job, leavePlace) => {
    if (job.cuts >= MOST_CUTS) {
      toolbox
        .find(job.folder)
        ?.logger.error('Job %s (j%d) is set aside: the process died under it %d times.', job.name, job.id, job.cuts)
      records.update(job, { isSetAside: 1 })
      return tell(job, 'setAside')
    }
    const span = tracer.start('job', `${job.folder}.${job.name}`, job)
    const work = activity.open({ ...job, kind: 'job', id: publicIdOf(job) }, span)
    try {
      await roles.refresh(job.chat, job.userId)
      await quarantine.admit(job.cuts, () => attempt(job, work, leavePlace))
    } finally {
      span.end()
      work.finish()
    }
  }
}
