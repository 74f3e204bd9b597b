import type { HTTP } from 'koishi'
import { prepareAdapters } from '../../chat/connect.ts'
import { callApi as callDiscord } from '../../chat/discord/api.ts'
import type { HttpError } from '../../chat/faults.ts'
import { botApiRoot, callApi as callBotApi } from '../../chat/telegram/api.ts'
import type { User } from '../../chat/telegram/types.ts'
import { tidyUser } from '../../chat/zapry/tidy.ts'
import type { Bot } from '../../sdk/koishi.ts'
import { messageOf } from '../../text/errors.ts'
import { systemClock } from '../../time/clock.ts'
import { within } from '../../time/waiting.ts'
import { type Account, LIMIT_MS, withBareKoishi } from './account.ts'
import { type Checkup, type Finding, failed, ok, warning } from './finding.ts'
import { tryOneBot } from './onebot.ts'

const MESSAGE_CONTENT_FLAGS = (1 << 18) | (1 << 19)

/** As much of a bot as the platforms' `callApi` use. */
const asBot = (http: HTTP, token = '') => ({ http, config: { token } }) as unknown as Bot

/** Only `getMe`: polling would take updates from the running bot, or cancel its webhook. */
async function tryBotApi({ http, settings, speak }: Account, name: 'TELEGRAM' | 'ZAPRY'): Promise<Finding[]> {
  const token = settings[`${name}_TOKEN`]
  const api = http.extend({ endpoint: `${botApiRoot(settings[`${name}_ENDPOINT`])}/bot${token}` })
  const self = await callBotApi<User & { can_read_all_group_messages?: boolean }>(
    asBot(api, token),
    'getMe',
    {},
    LIMIT_MS,
  )
  const { username, first_name: firstName, id } = tidyUser(self)
  const isPrivate = name === 'TELEGRAM' && self.can_read_all_group_messages === false
  return [
    ok(speak('signedIn', { name: username ? `@${username}` : String(firstName ?? id) })),
    ...(isPrivate ? [warning(speak('privacy'), speak('privacyOff'))] : []),
  ]
}

/** Not the gateway, whose logins Discord rations. */
async function tryDiscord({ http, settings, speak }: Account): Promise<Finding[]> {
  const headers = { Authorization: `Bot ${settings.DISCORD_TOKEN}` }
  const bot = asBot(http.extend({ endpoint: settings.DISCORD_ENDPOINT, headers }))
  const asking = callDiscord<{ name?: string; flags?: number }>(bot, 'GET', '/applications/@me')
  const { name, flags = 0 } = await within(systemClock, LIMIT_MS, asking)
  if (!name) throw new Error("the answer is not from Discord's API")
  const signedIn = ok(speak('signedIn', { name }))
  return flags & MESSAGE_CONTENT_FLAGS ? [signedIn] : [signedIn, failed(speak('noIntent'), speak('intentOn'))]
}

const TRIALS: Record<string, (account: Account) => Promise<Finding[]>> = {
  onebot: tryOneBot,
  telegram: (account) => tryBotApi(account, 'TELEGRAM'),
  zapry: (account) => tryBotApi(account, 'ZAPRY'),
  discord: tryDiscord,
}

function explainFault({ speak }: Account, error: unknown): Finding {
  const cause = messageOf(error)
  const { status, data } = (error as HttpError).response ?? {}
  // The Bot API answers a token of the wrong shape with a 404 of its own.
  const isRefused = status === 401 || (status === 404 && Boolean(data?.description))
  return isRefused
    ? failed(speak('refused', { cause }), speak('checkToken'))
    : failed(speak('unreachable', { cause }), speak('checkEndpoint'))
}

/** Tries one entry of `ADAPTERS`, without taking any of its messages. Throws a `SetupError` on a bad setting. */
export async function checkPlatform(checkup: Checkup, entry: string): Promise<Finding[]> {
  const { connectors, accounts } = await prepareAdapters(
    { ...checkup.settings, ADAPTERS: [entry] },
    checkup.environment,
  )
  const [setup] = accounts
  if (!setup) return []
  const speak: Checkup['speak'] = (key, params) => checkup.speak(key, { account: entry, p: setup.prefix, ...params })
  const trial = TRIALS[setup.adapter]
  if (!trial) return [ok(speak('loaded'))]
  return withBareKoishi(checkup.environment, setup.proxyAgent, (koishi, http) => {
    const account = {
      ...checkup,
      koishi,
      http,
      speak,
      settings: setup.settings,
      label: setup.label,
      connect: connectors.at(-1),
    }
    return trial(account).catch((error) => [explainFault(account, error)])
  })
}
