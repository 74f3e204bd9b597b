import { setFlagsFromString } from 'node:v8'
import { type App, startApp } from '../app.ts'
import { prepareAdapters } from '../chat/connect.ts'
import { Environment } from '../config/environment.ts'
import { sharedProxy } from '../config/proxy.ts'
import { misspellings, parseSettings, SETTING_NAMES } from '../config/settings.ts'
import { profileSettingNames } from '../models/profiles.ts'
import { Logger } from '../sdk/koishi.ts'
import { messageOf } from '../text/errors.ts'
import { watchFile } from '../text/files.ts'
import { currentCulprit } from '../toolbox/blame.ts'
import { listSettings } from '../toolbox/folder-settings.ts'
import { EnvFile } from './env-file.ts'
import { startLog } from './log.ts'
import { OPERATOR, TERMINAL, Terminal } from './terminal.ts'

function warnAboutFile(file: EnvFile, { host }: App, adapterNames: string[], logger: Logger): void {
  const folderNames = host.parts.toolbox
    .states()
    .flatMap(({ name, folder }) => listSettings(name, folder?.version.exports.settings).map((setting) => setting.name))
  // The models warn about their profiles' names themselves.
  const known = [...SETTING_NAMES, ...adapterNames, ...folderNames, ...profileSettingNames(process.env)]
  for (const warning of misspellings(file.names, known)) logger.warn('%s', warning)
  for (const line of file.strayLines) logger.warn('Line %d of .env is ignored: it is not NAME=value.', line)
}

/** Folders take new settings at once. The host's own wait for a restart. */
function followEdits(
  file: EnvFile,
  environment: Environment,
  names: string[],
  logger: Logger,
  onRead: () => void,
): void {
  watchFile(file.path, () => {
    const before = environment.values
    try {
      environment.replace(file.read())
    } catch (error) {
      return logger.error('%s', messageOf(error))
    }
    const changed = [...new Set([...SETTING_NAMES, ...names])].filter(
      (name) => before[name] !== environment.values[name],
    )
    if (changed.length) logger.warn('Restart the bot to use the new %s.', changed.join(', '))
    onRead()
  })
}

/** `chimein start`. It resolves once the bot has stopped. */
export async function start(): Promise<void> {
  // Left alone, V8 lets a busy heap grow to four times its content before it collects.
  setFlagsFromString('--heap-growing-percent=60')
  const file = new EnvFile()
  const environment = new Environment(file.read())
  const settings = parseSettings(environment.values)
  let terminal: Terminal | undefined
  startLog(settings.LOG_LEVEL, environment.redact, () => terminal?.prompt(), settings.LOG_FORMAT)
  const logger = new Logger('chimein')

  const platforms = [...new Set(settings.ADAPTERS)].filter((adapter) => adapter !== TERMINAL)
  const { connectors, names } = await prepareAdapters(settings, environment)
  if (sharedProxy(environment.values)) (await import('../chat/proxies.ts')).proxyGlobalFetch(environment.values)
  if (!platforms.length || settings.ADAPTERS.includes(TERMINAL)) {
    terminal = new Terminal(settings)
    settings.SUPERUSERS = [...settings.SUPERUSERS, `${TERMINAL}:${OPERATOR}`]
    connectors.push(terminal.connect.bind(terminal))
  }

  let app: App | undefined
  const logStray = (error: unknown) => {
    const culprit = app?.host.parts.toolbox.authorOf(error) ?? currentCulprit()
    if (culprit) culprit.logError('Uncaught error', error)
    else logger.error('Uncaught error: %s', (error as Error)?.stack ?? messageOf(error))
  }
  process.on('uncaughtException', logStray).on('unhandledRejection', logStray)
  // Not `once`: a service manager and npm may both send the signal.
  const toldToStop = new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve)).then(() =>
    logger.info('Stopping.'),
  )

  const started = await startApp({ settings, environment }, connectors)
  app = started
  warnAboutFile(file, started, names, logger)
  followEdits(file, environment, names, logger, () => warnAboutFile(file, started, names, logger))

  const inputEnded = terminal?.converse(started.host)
  // Beside a real platform, the end of piped input is no reason to leave.
  const endsWithInput = inputEnded && (!platforms.length || process.stdin.isTTY)
  await Promise.race(endsWithInput ? [toldToStop, inputEnded] : [toldToStop])
  await started.stop()
}
