import { existsSync, mkdirSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { type ImportReport, importFolder } from '../../features/imports/folder.ts'
import { Importer } from '../../features/imports/importer.ts'
import { Indexer } from '../../features/search/indexer.ts'
import { readTextFile } from '../../files/read.ts'
import { Chats, sessionIdOf } from '../../history/chats.ts'
import { Messages } from '../../history/messages.ts'
import { lockDataFolder } from '../../store/lock.ts'
import type { Store } from '../../store/store.ts'
import { messageOf, SetupError } from '../../text/errors.ts'
import { findDataDir } from '../environment.ts'
import { findChat, openStore, visit } from './data-folder.ts'
import { showProgress } from './progress.ts'
import { stage } from './stage.ts'

const POLL_MS = 100
const STALL_MS = 15_000
const NO_REPORT: ImportReport = { done: 0, total: 1, messages: 0, facts: 0 }

const reportIn = (dataDir: string): ImportReport =>
  JSON.parse(readTextFile(importFolder(dataDir).report) || 'null') ?? NO_REPORT

/** Gives the function that frees it, or nothing if another process holds it. */
function tryLock(dir: string): (() => void) | undefined {
  try {
    return lockDataFolder(dir)
  } catch (error) {
    if (!(error instanceof SetupError)) throw error
  }
}

function addHere(store: Store, dataDir: string): void {
  const importer = new Importer({ store, chats: new Chats(store), messages: new Messages(store), dataDir })
  for (const show = showProgress('Importing'); importer.step(); ) {
    const { done, total } = reportIn(dataDir)
    show(done, total)
  }
  const total = store.get<{ count: number }>('SELECT count(*) AS count FROM search_queue')?.count ?? 0
  const indexer = new Indexer(store, false)
  const show = showProgress('Indexing')
  for (let done = 0, count = total; count; done += count) {
    count = indexer.step()
    show(done, total)
  }
}

/** Follows the running bot's work, until it is done or has stood still for long. */
async function follow(dataDir: string): Promise<void> {
  const show = showProgress('Importing')
  let last = { done: 0, at: performance.now() }
  while (existsSync(importFolder(dataDir).accepted) && performance.now() - last.at < STALL_MS) {
    await sleep(POLL_MS)
    const { done, total } = reportIn(dataDir)
    if (done !== last.done) last = { done, at: performance.now() }
    show(done, total)
  }
}

/** Sees the accepted file into the database: a running bot adds it, and otherwise this process does. */
async function finish(dataDir: string): Promise<void> {
  const isWaiting = () => existsSync(importFolder(dataDir).accepted)
  let unlock = tryLock(dataDir)
  try {
    if (!unlock) await follow(dataDir)
    if (!isWaiting()) return
    unlock ??= tryLock(dataDir)
    if (!unlock) throw new Error("the running bot has stopped adding it. See the bot's log")
    const store = openStore(dataDir)
    try {
      addHere(store, dataDir)
    } finally {
      await store.close()
    }
  } catch (error) {
    throw new SetupError(`The import is held up: ${messageOf(error)}.\nThe bot, or the next import, will finish it.`)
  } finally {
    unlock?.()
  }
}

/** `chimein import`. */
export async function importChat(file: string, options: { chat?: string }): Promise<void> {
  const dataDir = findDataDir()
  const { chat: typed } = options
  const target = typed ? await visit(dataDir, (store) => findChat(store, typed)) : undefined
  const folder = importFolder(dataDir)
  mkdirSync(folder.dir, { recursive: true, mode: 0o700 })
  const unlock = tryLock(folder.dir)
  if (!unlock) throw new SetupError('Another import is running. Wait until it has ended.')
  try {
    if (existsSync(folder.accepted)) {
      console.error('Finishing an earlier import first.')
      await finish(dataDir)
    }
    const place = await stage(file, folder, target)
    await finish(dataDir)
    const { total, messages, facts } = reportIn(dataDir)
    console.log(
      `Imported into ${sessionIdOf(place)} (messages: ${messages}, facts: ${facts}, already there: ${total - messages - facts})`,
    )
  } finally {
    unlock()
  }
}
