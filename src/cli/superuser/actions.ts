import { Environment } from '../../config/environment.ts'
import { parseSettings } from '../../config/settings.ts'
import { Claims, CODE_LIFE_MINUTES } from '../../history/claims.ts'
import { SetupError } from '../../text/errors.ts'
import { visit } from '../data/data-folder.ts'
import { findDataDir } from '../data-dir.ts'
import { EnvFile } from '../env-file.ts'

const withClaims = <Value>(work: (claims: Claims) => Value) => visit(findDataDir(), (store) => work(new Claims(store)))

const readSuperusers = () =>
  parseSettings({ SUPERUSERS: new Environment(new EnvFile().read()).values.SUPERUSERS }).SUPERUSERS

/** `chimein superuser code`. Earlier codes stop working. */
export async function printCode(): Promise<void> {
  const code = await withClaims((claims) => {
    claims.voidCodes()
    return claims.issueCode(Date.now())
  })
  console.log(`Send the bot this code, directly or in a group. It works once, within ${CODE_LIFE_MINUTES} minutes.`)
  console.log(code)
}

/** `chimein superuser list` */
export async function listSuperusers(): Promise<void> {
  const claimed = await withClaims((claims) => claims.all())
  const lines = [
    ...readSuperusers().map((name) => `${name}  in SUPERUSERS`),
    ...claimed.map(({ name, claimedAt }) => `${name}  by a code, ${new Date(claimedAt).toISOString()}`),
  ]
  console.log(lines.join('\n') || 'There is no superuser. To become one: chimein superuser code')
}

/** `chimein superuser remove`. A running bot follows at once. */
export async function removeSuperuser(typed: string): Promise<void> {
  const name = typed.trim().replace(/^[^:]*:/, (platform) => platform.toLowerCase())
  const wasClaimed = await withClaims((claims) => claims.remove(name))
  if (readSuperusers().includes(name))
    throw new SetupError(`${name} is in SUPERUSERS. Take it out of that setting, and restart the bot.`)
  if (!wasClaimed) throw new SetupError(`"${name}" is no superuser. To list them: chimein superuser list`)
  console.log(`${name} is no longer a superuser.`)
}
