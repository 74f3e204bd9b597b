import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { folder } from './bot.ts'

/** A folder whose tool leaves a line on disk for each run, so that runs can be counted across restarts. */
export function counted(name: string, risk: string, result = 'ran') {
  const run = `appendFileSync(ctx.dataDir + '/../${name}.runs', (input.text ?? '') + '\\n'); return '${result}'`
  return folder(name, run, { top: "import { appendFileSync } from 'node:fs'", fields: `metadata: { risk: '${risk}' }` })
}

/** The `text` argument of each run. */
export function runsOf(bot: { dataDir: string }, name: string) {
  const file = join(bot.dataDir, 'files', `${name}.runs`)
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []
}

export const agentFile = (fields: string, prompt = 'You help.') => `---\n${fields}\n---\n${prompt}\n`
