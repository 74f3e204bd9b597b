import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { oneLine } from '../../text/clip.ts'
import { discover } from '../../toolbox/discover.ts'
import { inColumns } from '../columns.ts'
import { SHIPPED_DIR, Shelf } from './shelf.ts'

/** The first sentence of a folder's README. */
export function summaryOf(dir: string): string {
  const readme = join(dir, 'README.md')
  const text = existsSync(readme) ? new TextDecoder().decode(readFileSync(readme)) : ''
  const paragraph = text
    .replace(/^#.*/gm, '')
    .split(/\n\s*\n/)
    .find((block) => /^\s*[\p{L}\p{N}]/u.test(block))
  return oneLine(paragraph?.split(/(?<=\.)\s|(?<=。)/)[0] ?? '', 100)
}

function table(dir: string, entries: [string, string | undefined][]): string {
  const rows = entries.map(([name, entry]) => [
    name,
    entry ? summaryOf(join(dir, name)) : '(not loaded: it has no index.ts, index.js or index.mjs)',
  ])
  return inColumns(rows).join('\n') || '  none'
}

/** `chimein tool list`. It runs no folder's code. */
export function listTools(): void {
  const { dir } = new Shelf()
  const installed = discover(dir)
  const others = [...discover(SHIPPED_DIR)].filter(([name]) => !installed.has(name))
  console.log(`Installed in ${dir}:\n${table(dir, [...installed])}\n`)
  console.log(`Shipped, to install with "chimein tool add NAME":\n${table(SHIPPED_DIR, others)}`)
}
