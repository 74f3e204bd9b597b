import { existsSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { FolderInUse } from '../text/errors.ts'

/**
 * Claims a data folder until the returned function is called. The lock is SQLite's lock on an empty
 * file, so the system frees it however the process ends, and the database stays open to other programs.
 */
export function lockDataFolder(dataDir: string): () => void {
  const lock = new Database(join(dataDir, 'chimein.lock'), { timeout: 500 })
  try {
    lock.pragma('journal_mode = MEMORY')
    lock.exec('BEGIN EXCLUSIVE')
  } catch (error) {
    lock.close()
    if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error
    throw new FolderInUse(
      `Another Chimein process is already using the data folder ${dataDir}. Stop it, or set DATA_DIR to another folder.`,
    )
  }
  return () => lock.close()
}

/** Whether a bot is running on this data folder. */
export function isInUse(dataDir: string): boolean {
  try {
    if (existsSync(join(dataDir, 'chimein.lock'))) lockDataFolder(dataDir)()
    return false
  } catch (error) {
    return error instanceof FolderInUse
  }
}
