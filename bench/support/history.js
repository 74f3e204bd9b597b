import { execFileSync } from 'node:child_process'
import { createWriteStream, rmSync } from 'node:fs'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { fileURLToPath } from 'node:url'
import { call } from 'chimein/testing'
import { timed } from './figures.js'

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url))

/** Gives the test platform's `group` a history, through `chimein import`, and says how long that took. */
export async function importHistory(dataDir, group, messages) {
  const file = join(dataDir, 'history.jsonl')
  function* lines() {
    yield `${JSON.stringify({ type: 'chat', platform: 'test', guildId: group, channelId: group, account: 'bot' })}\n`
    for (const message of messages) yield `${JSON.stringify({ type: 'message', ...message })}\n`
  }
  await pipeline(lines(), createWriteStream(file))
  const options = { env: { DATA_DIR: dataDir }, stdio: 'pipe' }
  const ms = await timed(() => execFileSync(process.execPath, [CLI, 'import', file], options))
  rmSync(file)
  return ms
}

/** Has the model call `search_history`. Gives the result, and the time from its call to its next request. */
export async function search(bot, member, args) {
  let [start, found] = []
  bot.model.requests.length = 0
  bot.model.script(
    () => {
      start = performance.now()
      return call('search_history', args)
    },
    ({ results }) => {
      found = { text: results[0], ms: performance.now() - start }
      return '.'
    },
  )
  await member.ask('?')
  return found
}
