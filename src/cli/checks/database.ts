import { accessSync, constants, existsSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import Database from 'better-sqlite3'
import { freeBytesIn, inMegabytes } from '../../store/backup.ts'
import { databaseFileIn } from '../../store/file.ts'
import { isInUse } from '../../store/lock.ts'
import { readVersions } from '../../store/migrate.ts'
import { messageOf, SetupError } from '../../text/errors.ts'
import { SCHEMAS } from '../../wiring/schemas.ts'
import { type Checkup, type Finding, failed, ok, warning } from './finding.ts'

const nearestThere = (path: string): string =>
  existsSync(path) || dirname(path) === path ? path : nearestThere(dirname(path))

function inspect({ speak }: Checkup, file: string): Finding {
  if (!statSync(file, { throwIfNoEntry: false })?.size) return ok(speak('noDatabase', { file }))
  let db: Database.Database | undefined
  try {
    db = new Database(file, { readonly: true })
    const verdict = db.pragma('quick_check(3)', { simple: true })
    if (verdict !== 'ok') throw new Error(String(verdict))
    readVersions(db, SCHEMAS)
    // Not the file's size, which leaves out what still lies in the log beside it.
    const bytes = db.prepare('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size').pluck().get()
    return ok(speak('sound', { file, size: (Number(bytes) / 2 ** 20).toFixed(1) }))
  } catch (error) {
    if (error instanceof SetupError) return failed(error.message, speak('upgrade'))
    const advice = speak('restore', { dir: join(dirname(file), 'backups') })
    return failed(speak('damaged', { file, cause: messageOf(error) }), advice)
  } finally {
    db?.close()
  }
}

/** It only reads, so it neither migrates the database nor holds up a running bot. */
export async function checkDatabase(checkup: Checkup): Promise<Finding[]> {
  const { settings, speak } = checkup
  const dataDir = resolve(settings.DATA_DIR)
  const file = databaseFileIn(dataDir)
  const path = nearestThere(file)
  try {
    accessSync(path, constants.R_OK | constants.W_OK)
    if (path !== file && !statSync(path).isDirectory()) throw new Error('ENOTDIR')
  } catch (error) {
    return [failed(speak('unwritable', { path, cause: messageOf(error) }), speak('ownFolder'))]
  }
  const free = await freeBytesIn(path)
  const isLow = free < settings.DISK_WARNING_MB * 2 ** 20
  return [
    inspect(checkup, file),
    ...(isInUse(dataDir) ? [ok(speak('running'))] : []),
    ...(isLow ? [warning(speak('lowDisk', { free: inMegabytes(free) }), speak('freeDisk'))] : []),
  ]
}
