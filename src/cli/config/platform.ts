import { splitList } from '../../config/fields.ts'
import { withBareKoishi } from '../checks/account.ts'
import type { Finding } from '../checks/finding.ts'
import { askLogin, explainLoginFault } from '../checks/onebot.ts'
import { checkPlatform } from '../checks/platforms.ts'
import type { Draft } from './draft.ts'

export const adaptersIn = (draft: Draft): string[] =>
  splitList(draft.get('ADAPTERS') ?? '').map((entry) => entry.toLowerCase())

/** Tries an account. Where Chimein dials a OneBot side, it can learn the QQ number from it. */
export async function tryPlatform(draft: Draft, entry: string, learnsNumber: boolean): Promise<Finding[]> {
  const checkup = () => draft.checkup(new RegExp(`^(${entry.replace(/\W.*/, '')}|SERVER)_`, 'i'))
  const { settings, environment, speak } = checkup()
  const { ONEBOT_ENDPOINT: endpoint, ONEBOT_PROTOCOL: protocol, ONEBOT_TOKEN: token } = settings
  if (entry === 'onebot' && learnsNumber && endpoint && protocol !== 'ws-reverse') {
    try {
      const { id } = await withBareKoishi(environment, draft.get('ONEBOT_PROXY'), (_, http) =>
        askLogin(http, endpoint, token),
      )
      draft.set('ONEBOT_SELF_ID', id)
    } catch (error) {
      return [
        explainLoginFault({ speak: (key, params) => speak(key, { account: entry, p: 'ONEBOT', ...params }) }, error),
      ]
    }
  }
  return checkPlatform(checkup(), entry)
}
