import { hash } from 'node:crypto'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'

const MOST_ITEMS = 1000
const MOST_READ_BYTES = 256 * 1024
const NOT_ITS_OWN = /^\.|~$|^(node_modules|__pycache__)$/

/** Changes with any file of the folder that `entry` starts, such as a script that it runs. A large one counts by its size. */
export function digestOfContents(entry: string): string {
  const root = basename(entry).startsWith('index.') ? dirname(entry) : entry
  const paths = ['']
  const marks: unknown[] = []
  for (const path of paths) {
    const item = join(root, path)
    try {
      const stats = statSync(item)
      if (stats.isDirectory()) {
        const names = readdirSync(item).filter((name) => !NOT_ITS_OWN.test(name))
        for (const name of names.sort()) if (paths.length < MOST_ITEMS) paths.push(join(path, name))
      } else if (stats.isFile()) {
        marks.push(path, stats.size > MOST_READ_BYTES ? stats.size : hash('sha256', readFileSync(item)))
      }
    } catch {
      // Just removed, or a link to nowhere.
    }
  }
  return hash('sha256', JSON.stringify(marks))
}
