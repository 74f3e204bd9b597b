import { parseSettings } from '../../config/settings.ts'
import { Claims, CODE_LIFE_MINUTES } from '../../history/claims.ts'
import { SetupError } from '../../text/errors.ts'
import { visit } from '../data/data-folder.ts'
import { findDataDir, readEnvironment } from '../environment.ts'
import { speakToOperator } from '../speak.ts'
import { strings } from './strings.ts'

const withClaims = <Value>(work: (claims: Claims) => Value) => visit(findDataDir(), (store) => work(new Claims(store)))

const readSuperusers = () => parseSettings({ SUPERUSERS: readEnvironment().values.SUPERUSERS }).SUPERUSERS

/** `chimein superuser code`. Earlier codes stop working. */
export async function printCode(): Promise<void> {
  const code = await withClaims((claims) => {
    claims.voidCodes()
    return claims.issueCode(Date.now())
  })
  console.log(speakToOperator(strings)('sendCode', { minutes: CODE_LIFE_MINUTES }))
  console.log(code)
}

/** `chimein superuser list` */
export async function listSuperusers(): Promise<void> {
  const speak = speakToOperator(strings)
  const claimed = await withClaims((claims) => claims.all())
  const lines = [
    ...readSuperusers().map((name) => speak('inSetting', { name })),
    ...claimed.map(({ name, claimedAt }) => speak('byCode', { name, time: new Date(claimedAt).toISOString() })),
  ]
  console.log(lines.join('\n') || speak('nobody'))
}

/** `chimein superuser remove`. A running bot follows at once. */
export async function removeSuperuser(typed: string): Promise<void> {
  const speak = speakToOperator(strings)
  const name = typed.trim().replace(/^[^:]*:/, (platform) => platform.toLowerCase())
  const wasClaimed = await withClaims((claims) => claims.remove(name))
  if (readSuperusers().includes(name)) throw new SetupError(speak('stays', { name }))
  if (!wasClaimed) throw new SetupError(speak('unknown', { name }))
  console.log(speak('removed', { name }))
}
