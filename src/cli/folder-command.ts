import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { parseSettings } from '../config/settings.ts'
import { createKeyValues } from '../features/context/key-values.ts'
import { Logger } from '../sdk/koishi.ts'
import { Store } from '../store/store.ts'
import { messageOf, SetupError } from '../text/errors.ts'
import { discover } from '../toolbox/discover.ts'
import { readSettings } from '../toolbox/folder-settings.ts'
import { describeProblem } from '../toolbox/problem.ts'
import { SCHEMAS } from '../wiring/schemas.ts'
import { UsageError } from './exit-codes.ts'
import { startLog } from './log.ts'
import { loadFolder } from './tool/load.ts'
import { Shelf } from './tool/shelf.ts'

/** `chimein FOLDER COMMAND [args…]`: one of a folder's `cli` exports. It works beside a running bot. */
export async function runFolderCommand(typed: string, [commandName, ...args]: string[]): Promise<void> {
  const shelf = new Shelf()
  const name = shelf.find(typed)
  if (!name) throw new UsageError(`"${typed}" is neither a command nor a tool folder. See: chimein --help`)
  const { values, redact } = shelf.environment
  const { LOG_LEVEL, BOT_LOCALE: locale, BOT_TIMEZONE: timezone } = parseSettings(values)
  startLog(LOG_LEVEL, redact)
  const version = await loadFolder(discover(shelf.dir).get(name)).catch((error) => {
    throw new SetupError(`${name} can't be loaded: ${redact(messageOf(error))}`)
  })

  const commands = Object.entries(version.exports.cli ?? {})
  const command = commands.find(([key]) => key === commandName)?.[1]
  if (!command) {
    const usage =
      commands.map(([key, { description }]) => `chimein ${name} ${key}  ${description}`).join('\n') ||
      `${name} has no commands.`
    if (commandName && !['-h', '--help'].includes(commandName)) throw new SetupError(usage)
    return console.log(usage)
  }

  let settings: unknown
  try {
    settings = readSettings(name, version.exports.settings, values)
  } catch (error) {
    throw new SetupError(`${name}: ${describeProblem({ kind: 'badSettings', reason: messageOf(error) })}`)
  }
  const logger = new Logger(name)
  const store = new Store(dirname(shelf.dir), SCHEMAS, logger, 'visitor')
  const dataDir = join(dirname(shelf.dir), 'files', name)
  mkdirSync(dataDir, { recursive: true, mode: 0o700 })
  try {
    const ctx = { settings, logger, dataDir, signal: version.signal, locale, timezone, now: () => new Date() }
    const output = await command.run(args, { ...ctx, store: createKeyValues(store, name) })
    if (typeof output === 'string') console.log(output)
  } catch (error) {
    throw new SetupError(redact(version.describe(error)))
  } finally {
    version.release()
    await store.close()
  }
}
