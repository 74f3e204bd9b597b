import { once } from 'node:events'
import { resolve } from 'node:path'
import type { HTTP } from 'koishi'
import type { WebSocket } from 'ws'
import { Link } from '../../chat/onebot/link.ts'
import { pathFor } from '../../chat/web-server.ts'
import type { Health } from '../../console/api.ts'
import { addressOf } from '../../console/link.ts'
import { Logger, Universal } from '../../sdk/koishi.ts'
import { isInUse } from '../../store/lock.ts'
import { messageOf, SetupError } from '../../text/errors.ts'
import { systemClock } from '../../time/clock.ts'
import { within } from '../../time/waiting.ts'
import { type Account, LIMIT_MS } from './account.ts'
import { type Finding, failed, ok, warning } from './finding.ts'

const TOKEN_REFUSED = 1403

/** Asks the OneBot side who is signed in. It sends its events to every client, so a running bot misses none. */
export async function askLogin(http: HTTP, endpoint: string, token: string | undefined) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {}
  const socket = http.ws(endpoint, { headers, timeout: LIMIT_MS }) as unknown as WebSocket
  socket.on('error', () => {})
  let isRefused = false
  // Before it opens, since NapCat may refuse the token in the same packet as the handshake.
  const link = new Link(socket, LIMIT_MS, (frame) => {
    isRefused ||= frame?.retcode === TOKEN_REFUSED
  })
  try {
    await once(socket, 'open')
    const answer = await link.call('get_login_info', {})
    const { user_id: id, nickname = '' } = (answer.data ?? {}) as { user_id?: number; nickname?: string }
    if (!id) throw new Error(`get_login_info gave ${JSON.stringify(answer)}`)
    return { id: String(id), nickname }
  } catch (error) {
    throw isRefused ? new Error('403 Forbidden') : error
  } finally {
    link.close()
  }
}

export function explainLoginFault({ speak }: Pick<Account, 'speak'>, error: unknown): Finding {
  const cause = messageOf(error)
  return /(^|response: )40[13]\b/.test(cause)
    ? failed(speak('refused', { cause }), speak('checkToken'))
    : failed(speak('unreachable', { cause }), speak('checkOneBot'))
}

async function dial(account: Account, endpoint: string): Promise<Finding> {
  const { http, settings, speak } = account
  const { ONEBOT_SELF_ID: selfId = '', ONEBOT_TOKEN: token } = settings
  try {
    const { id, nickname } = await askLogin(http, endpoint, token)
    if (id !== selfId) return failed(speak('otherAccount', { id, selfId }), speak('setSelfId', { id }))
    return ok(speak('signedIn', { name: `${nickname} (${id})` }))
  } catch (error) {
    return explainLoginFault(account, error)
  }
}

/** Listens as the bot would, until the OneBot side has come or has been turned away. */
async function awaitCall({ koishi, connect, speak }: Account, url: string): Promise<Finding> {
  const { targets } = Logger
  const verdict = new Promise<Finding>((settle) => {
    koishi.on('bot-status-updated', ({ status, user }) => {
      if (status === Universal.Status.ONLINE) settle(ok(speak('signedIn', { name: `${user?.name} (${user?.id})` })))
    })
    const record = ({ type, name, content: cause }: { type: string; name: string; content: string }) => {
      if (name === 'onebot' && type !== 'info') settle(failed(speak('turnedAway', { cause }), speak('matchCaller')))
    }
    Logger.targets = [{ record }]
  })
  try {
    const fork = await connect?.(koishi)
    return await within(systemClock, LIMIT_MS, verdict).finally(() => fork?.dispose())
  } catch (error) {
    if (error instanceof SetupError) return failed(speak('turnedAway', { cause: error.message }), speak('freePort'))
    // It may only be waiting to try again.
    return warning(speak('noCaller', { url, seconds: LIMIT_MS / 1000 }), speak('callUs'))
  } finally {
    Logger.targets = targets
  }
}

/** The running bot holds the port, so it is asked instead. */
async function askBot({ http, settings, speak }: Account, url: string): Promise<Finding> {
  const health = new URL('/healthz', addressOf({ ...settings, CONSOLE_URL: undefined }, settings.SERVER_PORT))
  try {
    const { platforms } = await http.get<Health>(health.href, { timeout: LIMIT_MS, validateStatus: () => true })
    if (!platforms) throw new Error('another program answers there')
    if (platforms === 'ok') return ok(speak('botConnected'))
    // It doesn't say which account is away, so where some are connected, this one may be.
    return (platforms === 'down' ? failed : warning)(speak('botUnconnected', { url }), speak('callUs'))
  } catch (error) {
    return warning(speak('botSilent', { cause: messageOf(error) }), speak('restartBot'))
  }
}

export async function tryOneBot(account: Account): Promise<Finding[]> {
  const { settings, label } = account
  const { ONEBOT_ENDPOINT: endpoint, SERVER_HOST: host, SERVER_PORT: port } = settings
  if (endpoint && settings.ONEBOT_PROTOCOL !== 'ws-reverse') return [await dial(account, endpoint)]
  const url = `ws://${host}:${port}${settings.ONEBOT_PATH ?? pathFor('/onebot', label)}`
  if (!isInUse(resolve(settings.DATA_DIR))) return [await awaitCall(account, url)]
  return [account.isDraft ? ok(account.speak('afterRestart', { url })) : await askBot(account, url)]
}
