import { isLoopback } from '../../config/proxy.ts'
import { complaint } from '../../config/settings.ts'
import { SetupError } from '../../text/errors.ts'
import type { Prepare } from '../setup.ts'
import { pathFor, webServerOf } from '../web-server.ts'
import { OneBotAccount, type OneBotOptions } from './account.ts'
import { dialForever } from './forward.ts'
import { answerCalls } from './reverse.ts'
import { OneBotBot } from './stock.ts'

export const prepareOneBot: Prepare = ({ label, prefix, settings, options }) => {
  const { ONEBOT_SELF_ID: selfId, ONEBOT_ENDPOINT: endpoint, ONEBOT_TOKEN: token } = settings
  const isForward = (settings.ONEBOT_PROTOCOL ?? (endpoint && 'ws')) === 'ws'
  if (!selfId) throw new SetupError(complaint('ONEBOT_SELF_ID', "must be set to the bot's QQ number"))
  if (isForward && !endpoint)
    throw new SetupError(complaint('ONEBOT_ENDPOINT', 'must be set when ONEBOT_PROTOCOL is ws'))
  if (!isForward && !token && !isLoopback(settings.SERVER_HOST)) {
    throw new SetupError(complaint('ONEBOT_TOKEN', 'must be set when SERVER_HOST is open to the network'))
  }
  const { advanced } = options(OneBotBot.Config, { fixed: { selfId, protocol: 'ws-reverse' } })

  return async (koishi) => {
    let connect: OneBotOptions['connect']
    if (isForward && endpoint) {
      connect = (account) => dialForever(account, endpoint, token)
    } else {
      const server = await webServerOf(koishi, settings)
      connect = (account) => answerCalls(account, server, settings.ONEBOT_PATH ?? pathFor('/onebot', label), token)
    }
    const responseTimeout = settings.ONEBOT_RESPONSE_TIMEOUT
    return koishi.plugin(OneBotAccount, { prefix, selfId, responseTimeout, advanced, connect })
  }
}
