// What a process has used, with its children. It reads /proc, so it needs Linux.
import { readFileSync } from 'node:fs'

const MS_PER_TICK = 10

const read = (pid, file) => readFileSync(`/proc/${pid}/${file}`, 'utf8')

const childrenOf = (pid) => read(pid, `task/${pid}/children`).match(/\d+/g) ?? []

const withChildren = (figureOf) =>
  function total(pid) {
    return childrenOf(pid).reduce((sum, child) => sum + total(child), figureOf(pid))
  }

/** User and system time of all threads, and of the children that have ended. */
export const cpuMs = withChildren((pid) => {
  const fields = read(pid, 'stat').split(') ').at(-1).split(' ')
  return fields.slice(11, 15).reduce((sum, ticks) => sum + ticks * MS_PER_TICK, 0)
})

export const peakMiB = withChildren((pid) => (/VmHWM:\s*(\d+)/.exec(read(pid, 'status'))?.[1] ?? 0) / 1024)
