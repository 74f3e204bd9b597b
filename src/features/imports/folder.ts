import { join } from 'node:path'

/**
 * An import has two halves. The command checks a file and writes it to `staged`, and renames that to `accepted`
 * once every line is good. From then on it is done in full, by whoever owns the data folder, after a crash too.
 */
export function importFolder(dataDir: string) {
  const dir = join(dataDir, 'import')
  return { dir, staged: join(dir, 'staged.db'), accepted: join(dir, 'accepted.db'), report: join(dir, 'report.json') }
}

export const STAGED_TABLES = `
  CREATE TABLE place (platform TEXT, guildId TEXT, channelId TEXT, account TEXT);
  CREATE TABLE facts (json TEXT);
  CREATE TABLE messages (
    line INTEGER PRIMARY KEY, platformId TEXT, time INTEGER, kind TEXT, userId TEXT, userName TEXT, text TEXT, quote TEXT
  );
  CREATE INDEX messages_by_time ON messages (time);`

/** How far the second half has come. */
export interface ImportReport {
  done: number
  total: number
  messages: number
  facts: number
}

/** A handle counts on its message's `seq`, so in another history it would name someone else's picture. */
export const withoutHandles = (text: string): string => text.replace(/(?<=\[[a-z]+) pic\d+(?:_\d+)?\b/g, '')
