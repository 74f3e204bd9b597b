import { statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { copyDatabase } from '../../store/backup.ts'
import { findDataDir } from '../environment.ts'
import { databaseIn } from './data-folder.ts'
import { writeNewFile } from './new-file.ts'
import { showProgress } from './progress.ts'

/** `chimein backup`. It migrates nothing, so a new release can take one before its first start. */
export async function backUp(typed?: string): Promise<void> {
  const dataDir = findDataDir()
  const file = databaseIn(dataDir)
  const isFolder = !typed || /[\\/]$/.test(typed) || statSync(typed, { throwIfNoEntry: false })?.isDirectory()
  const name = isFolder ? `chimein-${new Date().toISOString().replace(/[:.]/g, '-')}.db` : ''
  const path = resolve(typed || join(dataDir, 'backups'), name)
  await writeNewFile(path, (partial) => copyDatabase(file, partial, showProgress('Copying')))
  console.log(`Backed up the database to ${path}`)
}
