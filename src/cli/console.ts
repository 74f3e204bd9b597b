import { existsSync } from 'node:fs'
import { LinkFiles } from '../console/link.ts'
import { isInUse } from '../store/lock.ts'
import { SetupError } from '../text/errors.ts'
import { findDataDir } from './data-dir.ts'

/** `chimein console`. The token is in the link's fragment, which browsers send to no server or proxy. */
export function printLink({ reset }: { reset?: boolean }): void {
  const dataDir = findDataDir()
  const files = new LinkFiles(dataDir)
  if (reset && existsSync(dataDir)) {
    files.renewToken()
    console.error('The token is new, and every browser is signed out.')
  }
  if (!isInUse(dataDir)) throw new SetupError(`No bot is running on ${dataDir}. Start it with: chimein start`)
  if (!files.address)
    throw new SetupError(
      'The bot runs without its console. `chimein start` serves it, unless CONSOLE is false or the port is taken.',
    )
  console.log(`${files.address}#token=${files.token()}`)
}
