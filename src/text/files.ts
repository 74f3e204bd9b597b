import { existsSync, readFileSync, renameSync, statSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { watch } from 'chokidar'
import stubborn from 'stubborn-fs'
import type { Logger } from '../sdk/koishi.ts'
import { messageOf, SetupError } from './errors.ts'

/** A file that an operator wrote, as text. One that isn't there reads as empty. */
export function readTextFile(path: string): string {
  try {
    return existsSync(path) ? new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)) : ''
  } catch (error) {
    const cause = error instanceof TypeError ? 'it is not UTF-8. Save it again with that encoding' : messageOf(error)
    throw new SetupError(`Can't read ${path}: ${cause}.`)
  }
}

/** Windows refuses a rename while anyone has the file open, as a virus scanner does with each new one. */
export function moveFile(from: string, to: string): void {
  const rename = process.platform === 'win32' ? stubborn.retry.renameSync({ timeout: 2000 }) : renameSync
  rename(from, to)
}

/** Calls `onChange` once a file has been written, made or removed. Gives the function that stops it. */
export function watchFile(path: string, onChange: () => void): () => Promise<void> {
  const dir = dirname(path)
  const watcher = watch(dir, {
    depth: 0,
    ignoreInitial: true,
    ignored: (seen) => ![resolve(dir), resolve(path)].includes(resolve(seen)),
    awaitWriteFinish: { stabilityThreshold: 100, pollInterval: 25 },
  })
  // A save while the watcher is still starting raises no event.
  const changedAt = () => statSync(path, { throwIfNoEntry: false })?.ctimeMs
  const atStart = changedAt()
  watcher.on('all', onChange).once('ready', () => changedAt() === atStart || onChange())
  return () => watcher.close()
}

/**
 * Hands `use` a file's text now, and after each save. A fault throws the first time. Later it is logged,
 * and the last good text stays in force. Gives the function that stops it.
 */
export function followTextFile(path: string, logger: Logger, use: (text: string) => void): () => Promise<void> {
  use(readTextFile(path))
  return watchFile(path, () => {
    try {
      use(readTextFile(path))
    } catch (error) {
      logger.error('%s The version before it stays in force.', messageOf(error))
    }
  })
}
