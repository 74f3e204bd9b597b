// Preloaded into the bot. On SIGUSR2 it prints what the process holds after a full collection.
import { readdirSync } from 'node:fs'
import { queryObjects } from 'node:v8'

const Timeout = setTimeout(() => {}).constructor

process.on('SIGUSR2', () => {
  // This collects first, and counts the timers that don't keep the process alive too.
  const timers = queryObjects(Timeout, { format: 'count' })
  const { heapUsed, rss } = process.memoryUsage()
  const handles = process.getActiveResourcesInfo().filter((kind) => kind !== 'Timeout').length
  const files = readdirSync('/dev/fd').length
  console.log(`probe ${JSON.stringify({ heapMb: heapUsed / 2 ** 20, rssMb: rss / 2 ** 20, timers, handles, files })}`)
})
