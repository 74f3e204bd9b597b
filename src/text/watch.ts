import type { Stats } from 'node:fs'
import { dirname, relative, sep } from 'node:path'
import { watch } from 'chokidar'
import type { Logger } from '../sdk/koishi.ts'
import { messageOf } from './errors.ts'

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
  await new Promise<void>((resolve) => watcher.once('ready', resolve))
  return async () => {
    await watcher.close()
    for (const timer of settling.values()) clearTimeout(timer)
  }
}
