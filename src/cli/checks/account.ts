import type { HTTP } from 'koishi'
import type { Connector } from '../../chat/connect.ts'
import { proxyConnector } from '../../chat/proxies.ts'
import type { Environment } from '../../config/environment.ts'
import { Context, requireKoishi } from '../../sdk/koishi.ts'
import type { Checkup } from './finding.ts'

export const LIMIT_MS = 10_000

/** One account under trial. Its settings stand under the adapter's plain names, and `speak` knows its own. */
export interface Account extends Pick<Checkup, 'settings' | 'speak' | 'isDraft'> {
  koishi: Context
  http: HTTP
  label: string | undefined
  connect: Connector | undefined
}

/** Lends `work` a Koishi with no bot in it, whose requests take the same proxies as the bot's. */
export async function withBareKoishi<Value>(
  { values }: Environment,
  proxyAgent: string | undefined,
  work: (koishi: Context, http: HTTP) => Promise<Value>,
): Promise<Value> {
  const koishi = new Context()
  koishi.plugin(requireKoishi('@koishijs/plugin-http').default)
  proxyConnector(values)(koishi)
  await koishi.start()
  try {
    return await work(koishi, koishi.http.extend({ proxyAgent } as HTTP.Config))
  } finally {
    await koishi.stop()
  }
}
