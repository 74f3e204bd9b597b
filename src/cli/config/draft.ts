import { writeFileSync } from 'atomically'
import type { z } from 'zod'
import { Environment } from '../../config/environment.ts'
import { settingsSchema } from '../../config/schema.ts'
import { parseSettings } from '../../config/settings.ts'
import { readTextFile } from '../../files/read.ts'
import { messageOf, SetupError } from '../../text/errors.ts'
import type { Checkup } from '../checks/finding.ts'
import { strings as checkStrings } from '../checks/strings.ts'
import type { EnvFile } from '../env-file.ts'
import { localeIn, speakIn } from '../speak.ts'
import { type Changes, editEnvText } from './env-text.ts'
import { strings } from './strings.ts'

/** What the schema has against a value of one of the host's settings, if anything. */
export const faultIn = (name: string, value: string): string | undefined =>
  (settingsSchema.shape as Record<string, z.ZodType>)[name]?.safeParse(value || undefined).error?.issues[0]?.message

/** The settings as they will be. Nothing reaches the disk before `save`. */
export class Draft {
  readonly changes: Changes = {}
  readonly environment: Environment
  readonly file: EnvFile

  constructor(file: EnvFile) {
    this.file = file
    this.environment = new Environment(file.read())
  }

  get(name: string): string | undefined {
    return this.environment.values[name]
  }

  set(name: string, value = ''): void {
    this.changes[name] = value.trim()
    this.environment.replace({ ...this.environment.values, [name]: value })
  }

  get locale() {
    return localeIn(this.environment.values)
  }

  get speak() {
    return speakIn(this.locale, strings)
  }

  /** With only the settings that `names` matches, so that a fault elsewhere doesn't get in the way. */
  checkup(names = /^/): Checkup {
    const { environment } = this
    const own = Object.entries(environment.values).filter(([name]) => names.test(name) || name === 'DATA_DIR')
    return {
      isDraft: true,
      environment,
      settings: parseSettings(Object.fromEntries(own)),
      speak: speakIn(this.locale, checkStrings),
    }
  }

  /** Writes `.env` whole or not at all, for its owner alone. Gives warnings. */
  save(): string[] {
    const { file, changes } = this
    const text = editEnvText(readTextFile(file.path), changes)
    try {
      // It follows a link, and keeps the file's owner, so that `sudo` doesn't lock the bot out.
      writeFileSync(file.path, text, { mode: 0o600 })
    } catch (error) {
      throw new SetupError(this.speak('notSaved', { path: file.path, cause: messageOf(error) }))
    }
    const inForce = file.read()
    const overridden = Object.keys(changes).filter((name) => (inForce[name] ?? '') !== changes[name])
    return overridden.length ? [this.speak('overridden', { names: overridden.join(', ') })] : []
  }
}
