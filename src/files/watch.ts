import { type Stats, statSync } from 'node:fs'
import { dirname, relative, resolve, sep } from 'node:path'
import { watch } from 'chokidar'
import type { Logger } from '../sdk/koishi.ts'
import { messageOf } from '../text/errors.ts'
import { readTextFile } from './read.ts'

const SETTLE_MS = 150
const EDITOR_FILE = /^[.#]|~$|\.(sw[a-p]|tmp|bak|crdownload|part)$|___jb_\w+___$|^4913$/i

/** Of `node_modules`, only npm's own record is watched: it changes when an install ends. */
function isIgnored(parts: string[]): boolean {
  const inside = parts.indexOf('node_modules')
  if (inside >= 0) return !['', '.package-lock.json'].includes(parts.slice(inside + 1).join('/'))
  return parts.some((part) => EDITOR_FILE.test(part))
}

/**
 * Calls `onChange` with an item of `dir` once its files have been quiet for a moment, or with '' for `dir` itself.
 * `dir` may be absent, but its parent must be there. Hidden files and editors' files don't count,
 * nor does what it `skips`.
 * Resolves, once it is watching, with a function that stops it.
 */
export async function watchDirectory(
  dir: string,
  logger: Logger,
  onChange: (item: string) => void,
  skips?: (path: string, stats: Stats) => boolean,
) {
  const settling = new Map<string, NodeJS.Timeout>()
  const partsOf = (path: string) => relative(dir, path).split(sep)
  // From above, so that the directory itself can be removed and made again.
  const root = dirname(dir)
  const watcher = watch(root, {
    ignoreInitial: true,
    ignorePermissionErrors: true,
    // Windows won't let a folder be moved or renamed while one inside it is being watched.
    ...(process.platform === 'win32' && { usePolling: true, interval: 300, binaryInterval: 1000 }),
    ignored: (path, stats) =>
      relative(root, path) !== '' && (isIgnored(partsOf(path)) || Boolean(stats && skips?.(path, stats))),
  })
  watcher.on('error', (error) => logger.error("Can't watch %s: %s", dir, messageOf(error)))
  watcher.on('all', (_, path) => {
    const [item = ''] = partsOf(path)
    clearTimeout(settling.get(item))
    const settled = () => {
      settling.delete(item)
      onChange(item)
    }
    settling.set(item, setTimeout(settled, SETTLE_MS))
  })
  await new Promise<void>((ready) => watcher.once('ready', ready))
  return async () => {
    await watcher.close()
    for (const timer of settling.values()) clearTimeout(timer)
  }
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
