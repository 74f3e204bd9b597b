import type { Env, Environment } from '../config/environment.ts'
import { misspellings, SETTING_NAMES } from '../config/settings.ts'
import { watchFile } from '../files/watch.ts'
import type { Host } from '../host.ts'
import { profileSettingNames } from '../models/profiles.ts'
import type { Logger } from '../sdk/koishi.ts'
import { messageOf } from '../text/errors.ts'
import { listSettings } from '../toolbox/folder-settings.ts'
import type { EnvFile } from './env-file.ts'

interface Parts {
  file: EnvFile
  /** Reads the file as this run sees it. */
  read(): Env
  environment: Environment
  host: Host
  /** The names of the adapters' settings. */
  names: string[]
  logger: Logger
}

function warnAboutFile({ file, host, names, logger }: Parts): void {
  const folderNames = host.parts.toolbox
    .states()
    .flatMap(({ name, folder }) => listSettings(name, folder?.version.exports.settings).map((setting) => setting.name))
  // The models warn about their profiles' names themselves.
  const known = [...SETTING_NAMES, ...names, ...folderNames, ...profileSettingNames(process.env)]
  for (const warning of misspellings(file.names, known)) logger.warn('%s', warning)
  for (const line of file.strayLines) logger.warn('Line %d of .env is ignored: it is not NAME=value.', line)
}

/** Folders take new settings at once. The host's own wait for a restart. Gives the function that stops it. */
export function followEdits(parts: Parts): () => Promise<void> {
  const { file, read, environment, names, logger } = parts
  warnAboutFile(parts)
  return watchFile(file.path, () => {
    const before = environment.values
    try {
      environment.replace(read())
    } catch (error) {
      return logger.error('%s', messageOf(error))
    }
    const changed = [...new Set([...SETTING_NAMES, ...names])].filter(
      (name) => before[name] !== environment.values[name],
    )
    if (changed.length) logger.warn('Restart the bot to use the new %s.', changed.join(', '))
    warnAboutFile(parts)
  })
}
