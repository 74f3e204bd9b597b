import { existsSync } from 'node:fs'
import { type App, startApp } from '../app.ts'
import { prepareAdapters } from '../chat/connect.ts'
import { type Env, Environment } from '../config/environment.ts'
import { sharedProxy } from '../config/proxy.ts'
import { parseSettings } from '../config/settings.ts'
import { Logger } from '../sdk/koishi.ts'
import { databaseFileIn } from '../store/file.ts'
import { messageOf } from '../text/errors.ts'
import { currentCulprit } from '../toolbox/blame.ts'
import type { Sequel } from './config/wizard.ts'
import { tuneEngine } from './engine.ts'
import { followEdits } from './env-edits.ts'
import { EnvFile } from './env-file.ts'
import { findDataDir } from './environment.ts'
import { startLog } from './log.ts'
import { openScreen } from './terminal/open.ts'
import { OPERATOR, Room, TERMINAL } from './terminal/room.ts'
import type { Screen } from './terminal/screen.ts'
import { type Ending, Terminal } from './terminal/terminal.ts'
import { isInteractive } from './tty.ts'

/** How `chimein chat` and `chimein tui` differ from `chimein start`. */
interface ChatOptions {
  screen: 'flowing' | 'full'
  adjust(env: Env): Env
  isScratch: boolean
}

/** What outlasts a restart. */
interface Run {
  file: EnvFile
  chat: ChatOptions | undefined
  logger: Logger
  toldToStop: Promise<unknown>
  app?: App
  screen?: Screen
}

/** The bot's life under one reading of its settings. */
async function serve(run: Run): Promise<Ending> {
  const { file, chat, logger } = run
  const read = () => chat?.adjust(file.read()) ?? file.read()
  // First as it is written, so that the keys which a chat leaves unused are still hidden.
  const environment = new Environment(file.read())
  if (chat) environment.replace(read())
  const settings = parseSettings(environment.values)
  startLog(settings.LOG_LEVEL, environment.redact, settings.LOG_FORMAT)

  const hasPlatforms = settings.ADAPTERS.some((adapter) => adapter !== TERMINAL)
  const { connectors, names } = await prepareAdapters(settings, environment)
  if (sharedProxy(environment.values)) (await import('../chat/proxies.ts')).proxyGlobalFetch(environment.values)
  const room = new Room(settings, (entry) => run.screen?.add(entry))
  if (!hasPlatforms || settings.ADAPTERS.includes(TERMINAL)) {
    run.screen ??= await openScreen(chat?.screen ?? 'flowing', settings.DATA_DIR)
    settings.SUPERUSERS = [...settings.SUPERUSERS, `${TERMINAL}:${OPERATOR.id}`]
    connectors.push(room.platform.connect)
  } else {
    await run.screen?.close()
    run.screen = undefined
  }

  run.app = await startApp({ settings, environment, listens: !chat || settings.CONSOLE }, connectors)
  tuneEngine()
  const { app, screen } = run
  const stopFollowing = followEdits({ file, read, environment, host: app.host, names, logger })
  const terminal =
    screen &&
    new Terminal({
      host: app.host,
      room,
      screen,
      settings,
      environment,
      showsTools: Boolean(chat),
      isScratch: Boolean(chat?.isScratch),
      configure: async (locale) => (await import('./config/wizard.ts')).tryWizard(file, chat ? 'chat' : 'bot', locale),
    })
  const inputEnded = terminal?.converse()
  // Beside a real platform, the end of piped input is no reason to leave.
  const endsWithInput = inputEnded && (!hasPlatforms || process.stdin.isTTY)
  const ending = await Promise.race(endsWithInput ? [run.toldToStop, inputEnded] : [run.toldToStop])
  await Promise.all([stopFollowing(), app.stop()])
  return ending === 'restart' ? ending : 'exit'
}

/** Resolves once the bot has stopped. `/config` restarts it with the new settings. */
export async function runBot(file: EnvFile, chat?: ChatOptions): Promise<void> {
  const logger = new Logger('chimein')
  // Not `once`: a service manager and npm may both send the signal.
  const toldToStop = new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve)).then(() =>
    logger.info('Stopping.'),
  )
  const run: Run = { file, chat, logger, toldToStop }
  const logStray = (error: unknown) => {
    const culprit = run.app?.host.parts.toolbox.authorOf(error) ?? currentCulprit()
    if (culprit) culprit.logError('Uncaught error', error)
    else logger.error('Uncaught error: %s', (error as Error)?.stack ?? messageOf(error))
  }
  process.on('uncaughtException', logStray).on('unhandledRejection', logStray)
  try {
    while ((await serve(run)) === 'restart');
  } finally {
    await run.screen?.close()
  }
}

/** Offers the wizard on a first run in a terminal: nothing is set up, and the bot has never run here. */
export async function offerSetup(file: EnvFile, sequel: Sequel): Promise<void> {
  if (!isInteractive()) return
  const environment = new Environment(file.read())
  const isSetUp = ['ADAPTERS', 'MODEL_NAME', 'MODEL_PROVIDER'].some((name) => environment.values[name])
  if (isSetUp || existsSync(databaseFileIn(findDataDir(environment)))) return
  await (await import('./config/wizard.ts')).offerWizard(file, sequel)
}

/** `chimein start` */
export async function start(): Promise<void> {
  const file = new EnvFile()
  await offerSetup(file, 'bot')
  await runBot(file)
}
