import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { type Env, Environment } from '../config/environment.ts'
import { splitList } from '../config/fields.ts'
import { OFFLINE } from '../models/presets.ts'
import { isInUse } from '../store/lock.ts'
import { FolderInUse } from '../text/errors.ts'
import { EnvFile } from './env-file.ts'
import { findDataDir } from './environment.ts'
import { UsageError } from './exit-codes.ts'
import { OPERATORS_ITEMS, withScratchData } from './scratch-data.ts'
import { localeIn, speakIn } from './speak.ts'
import { offerSetup, runBot } from './start.ts'
import { TERMINAL } from './terminal/room.ts'
import { strings } from './terminal/strings.ts'
import { isInteractive } from './tty.ts'

interface Options {
  offline?: boolean
  scratch?: boolean
}

const withoutModels = (env: Env): Env => ({
  ...Object.fromEntries(Object.entries(env).filter(([name]) => !/^(MODEL|EMBEDDING)_/.test(name))),
  MODEL_PROVIDER: OFFLINE,
})

async function needsScratch({ offline, scratch }: Options, { values: env }: Environment, dir: string) {
  // The offline model would answer the real groups' unfinished turns and due tasks.
  const hasPlatforms = splitList(env.ADAPTERS ?? '').some((entry) => entry.toLowerCase() !== TERMINAL)
  if (scratch) return true
  if (!isInUse(dir)) return Boolean(offline && hasPlatforms)
  const locale = localeIn(env)
  const speak = speakIn(locale, strings)
  const inUse = speak('inUse', { dir })
  const { Asker } = await import('./config/ask.ts')
  if (isInteractive() && (await new Asker(locale).confirm(`${inUse}\n${speak('offerScratch')}`))) return true
  throw new FolderInUse(`${inUse}\n${speak('useScratch')}`)
}

/** `chimein chat` and `chimein tui`: the bot with the terminal as its only platform. */
export async function chat(screen: 'flowing' | 'full', options: Options): Promise<void> {
  const file = new EnvFile()
  if (screen === 'full' && !isInteractive())
    throw new UsageError(speakIn(localeIn(file.read()), strings)('tuiNeedsTerminal'))
  if (!options.offline && !options.scratch) await offerSetup(file, 'chat')
  const environment = new Environment(file.read())
  const dataDir = findDataDir(environment)
  const run = (own?: Env) => {
    const adjust = (env: Env) => ({ ...(options.offline ? withoutModels(env) : env), ADAPTERS: TERMINAL, ...own })
    return runBot(file, { screen, adjust, isScratch: Boolean(own) })
  }
  if (!(await needsScratch(options, environment, dataDir))) return run()
  // `/plugins install` puts folders there.
  mkdirSync(dataDir, { recursive: true, mode: 0o700 })
  mkdirSync(join(dataDir, 'tools'), { recursive: true })
  return withScratchData(dataDir, OPERATORS_ITEMS, (DATA_DIR) =>
    run({ DATA_DIR, CONSOLE: 'false', DAILY_BACKUPS: '0' }),
  )
}
