import { statfs } from 'node:fs/promises'
import { dirname } from 'node:path'
import Database from 'better-sqlite3'

const STEP_PAGES = 2000

/** What any backup leaves free, so that the bot can go on writing. */
export const LEAST_FREE_BYTES = 50 * 2 ** 20

export const inMegabytes = (bytes: number): number => Math.round(bytes / 2 ** 20)

export async function freeBytesIn(dir: string): Promise<number> {
  const { bavail, bsize } = await statfs(dir)
  return bavail * bsize
}

export const sizeOfDatabaseSql = 'SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size'

/** Copies a database as it is at one instant, beside a process that writes to it. It blocks its thread in stretches. */
export async function copyDatabase(file: string, target: string, show?: (done: number, total: number) => void) {
  const source = new Database(file, { fileMustExist: true })
  try {
    // Reading fixes a snapshot. Without one, each write of the bot would start the copy over.
    source.exec('BEGIN; SELECT count(*) FROM sqlite_schema')
    const needed = (source.prepare(sizeOfDatabaseSql).pluck().get() as number) + LEAST_FREE_BYTES
    const free = await freeBytesIn(dirname(target))
    if (free < needed) throw new Error(`it needs ${inMegabytes(needed)} MB, and ${inMegabytes(free)} MB are free there`)
    await source.backup(target, {
      progress({ totalPages, remainingPages }) {
        show?.(totalPages - remainingPages, totalPages)
        return STEP_PAGES
      },
    })
  } finally {
    source.close()
  }
}
