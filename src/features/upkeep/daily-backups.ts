import { once } from 'node:events'
import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { moveFile } from '../../files/move.ts'
import { freeBytesIn, inMegabytes, LEAST_FREE_BYTES, sizeOfDatabaseSql } from '../../store/backup.ts'
import { databaseFileIn } from '../../store/file.ts'
import type { Store } from '../../store/store.ts'

// Any other file there is the operator's, and is never deleted.
const DAILY = /^daily-\d{4}-\d\d-\d\d\.db$/
const PARTIAL = 'daily.partial'

interface Parts {
  store: Store
  dataDir: string
  keep: number
  spareBytes: number
}

/** How many of the oldest backups must go to free `lacking` bytes. The newest never does: then there is no answer. */
export function countToShed(sizes: number[], lacking: number): number | undefined {
  let count = 0
  for (let left = lacking; left > 0; left -= sizes[count++] ?? 0) if (count >= sizes.length - 1) return
  return count
}

/** On another thread, since SQLite ends a backup by waiting for the disk to take all of it. */
async function copyInWorker(file: string, target: string, signal: AbortSignal): Promise<void> {
  // The build puts both files in one folder.
  const worker = new Worker(new URL('backup-worker.js', import.meta.url), {
    workerData: { file, target },
    execArgv: [],
  })
  await once(worker, 'exit', { signal }).finally(() => worker.terminate())
}

/** Makes the backup of `day` and gives its path, unless it is there. Rejects rather than crowd the disk. */
export async function backUpDay(parts: Parts, day: string, signal: AbortSignal): Promise<string | undefined> {
  const { store, dataDir, keep, spareBytes } = parts
  const dir = join(dataDir, 'backups')
  const path = join(dir, `daily-${day}.db`)
  const partial = join(dir, PARTIAL)
  const remove = (paths: string[]) => Promise.all(paths.map((each) => rm(each, { force: true })))
  const leftovers = ['', '-journal', '-wal', '-shm'].map((suffix) => partial + suffix)
  await mkdir(dir, { recursive: true, mode: 0o700 })
  const earlier = (await readdir(dir))
    .filter((name) => DAILY.test(name))
    .sort()
    .map((name) => join(dir, name))
  if (earlier.includes(path)) return
  await remove(leftovers)

  const size = store.get<{ bytes: number }>(sizeOfDatabaseSql)?.bytes ?? 0
  const needed = size + Math.max(spareBytes, LEAST_FREE_BYTES)
  const free = await freeBytesIn(dir)
  const sizes = await Promise.all(earlier.map(async (each) => (await stat(each)).size))
  const shed = countToShed(sizes, needed - free)
  if (shed === undefined) throw new Error(`${inMegabytes(free)} MB are free, and it needs ${inMegabytes(needed)}`)
  await remove(earlier.splice(0, shed))

  try {
    await writeFile(partial, '', { mode: 0o600 })
    await copyInWorker(databaseFileIn(dataDir), partial, signal)
    moveFile(partial, path)
  } finally {
    await remove(leftovers)
  }
  await remove(earlier.slice(0, Math.max(0, earlier.length + 1 - keep)))
  return path
}
