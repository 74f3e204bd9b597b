import { hash } from 'node:crypto'
import type { Once } from '../context/work-context.ts'
import type { JobRecord, JobRecords } from './records.ts'

/**
 * Makes one try skip what an earlier try of the same run has done. Deeds are told apart by their content,
 * not their order, so a try that takes another path never has a new message swallowed.
 */
export function oncePerRun(records: JobRecords, job: JobRecord, isOpen: () => boolean): Once {
  const repeats = new Map<string, number>()
  return (content, act, stands = () => true) => {
    if (!isOpen()) return act()
    const digest = hash('sha256', JSON.stringify(content), 'base64')
    const repeat = repeats.get(digest) ?? 0
    const deed = `${digest} ${repeat}`
    const earlier = JSON.parse(records.deed(job, deed)?.result ?? 'null')
    const isDone = earlier && stands(earlier.result)
    const result = isDone ? earlier.result : act()
    if (!isDone) records.addDeed(job, deed, JSON.stringify({ result }))
    repeats.set(digest, repeat + 1)
    return result
  }
}
