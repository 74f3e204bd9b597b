import { copyFileSync, mkdtempSync, realpathSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'

/** What the operator writes in a data folder, as against what the bot stores there. */
export const OPERATORS_ITEMS = ['tools', 'skills', 'agents', 'mcp.json', 'BOT.md', 'blocked-words.txt']

/** Lends `work` an empty directory, and removes it afterwards. */
export async function withScratchDir<Value>(work: (dir: string) => Promise<Value>): Promise<Value> {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'chimein-scratch-')))
  // It removes a link, and never what the link leads to.
  const clear = () => rmSync(dir, { recursive: true, force: true, maxRetries: 3 })
  process.on('exit', clear)
  try {
    return await work(dir)
  } finally {
    process.off('exit', clear)
    clear()
  }
}

/** Lends `work` a scratch data folder that shares these items with the real one. */
export function withScratchData<Value>(
  dataDir: string,
  items: string[],
  work: (dir: string) => Promise<Value>,
): Promise<Value> {
  return withScratchDir((dir) => {
    for (const item of items) {
      const real = resolve(dataDir, item)
      const stats = statSync(real, { throwIfNoEntry: false })
      // Windows lets anyone make a junction, but a link to a file only with special rights.
      if (stats?.isDirectory()) symlinkSync(realpathSync(real), join(dir, item), 'junction')
      else if (stats) copyFileSync(real, join(dir, item))
    }
    return work(dir)
  })
}
