import type { Database } from 'better-sqlite3'
import { SetupError } from '../text/errors.ts'

/** The tables of one part. Steps are only ever appended: a part's version is how many have run. */
export interface Schema {
  part: string
  steps: string[]
}

/** Each part's stored version. Throws if a newer release wrote the database. */
export function readVersions(db: Database, schemas: Schema[]): Map<string, number> {
  const stored = new Map(db.prepare<[], [string, number]>('SELECT part, version FROM schema_versions').raw().all())
  for (const [part, version] of stored) {
    const known = schemas.find((schema) => schema.part === part)?.steps.length ?? 0
    if (version <= known) continue
    throw new SetupError(
      `${db.name} was written by a newer release of Chimein (its "${part}" tables are at version ${version}, ` +
        `and this release knows ${known}). Upgrade Chimein, or restore a backup from before the upgrade.`,
    )
  }
  return stored
}

/** Throws, having changed nothing, if a newer release wrote the database. */
export function migrate(db: Database, schemas: Schema[]): void {
  db.transaction(() => {
    db.exec('CREATE TABLE IF NOT EXISTS schema_versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL) STRICT')
    const stored = readVersions(db, schemas)
    for (const { part, steps } of schemas) {
      const pending = steps.slice(stored.get(part) ?? 0)
      if (!pending.length) continue
      for (const step of pending) db.exec(step)
      db.prepare('INSERT OR REPLACE INTO schema_versions VALUES (?, ?)').run(part, steps.length)
    }
  }).immediate()
}
