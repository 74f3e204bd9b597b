import { existsSync } from 'node:fs'
import type { Chat } from '../../history/chats.ts'
import { Logger } from '../../sdk/koishi.ts'
import { databaseFileIn } from '../../store/file.ts'
import { Store } from '../../store/store.ts'
import { SetupError } from '../../text/errors.ts'
import { SCHEMAS } from '../../wiring/schemas.ts'

/** Throws where there is none, rather than export or back up an empty one. */
export function databaseIn(dataDir: string): string {
  const file = databaseFileIn(dataDir)
  if (!existsSync(file)) throw new SetupError(`There is no ${file}. Run this in the bot's folder, or set DATA_DIR.`)
  return file
}

export const openStore = (dataDir: string) => new Store(dataDir, SCHEMAS, new Logger('chimein'), 'visitor')

/** Lends `work` the database, beside a running bot. */
export async function visit<Value>(dataDir: string, work: (store: Store) => Value | Promise<Value>): Promise<Value> {
  databaseIn(dataDir)
  const store = openStore(dataDir)
  try {
    return await work(store)
  } finally {
    await store.close()
  }
}

/** By its whole id, or by a group's number where only one chat has it. */
export function findChat(store: Store, typed: string): Chat {
  const find = (test: string) => store.all<Chat>(`SELECT * FROM chats WHERE ${test}`, typed.trim())
  const exact = find('sessionId = ?')
  const found = exact.length ? exact : find('? COLLATE NOCASE IN (sessionId, guildId, channelId)')
  if (found.length > 1) {
    throw new SetupError(`"${typed}" fits several chats: ${found.map(({ sessionId }) => sessionId).join(', ')}`)
  }
  if (!found[0]) throw new SetupError(`There is no chat "${typed}". To list them: chimein export`)
  return found[0]
}
