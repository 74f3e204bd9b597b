import type { IncomingMessage } from 'node:http'
import { isSecret } from '../../config/secrets.ts'
import type { WebServer } from '../web-server.ts'
import type { OneBotAccount, OneBotOptions } from './account.ts'

/** The HTTP status and reason with which to turn a client away, if any. */
function refusal(
  request: IncomingMessage,
  { selfId, prefix }: OneBotOptions,
  token: string | undefined,
): [number, string] | undefined {
  const { authorization, origin, 'x-self-id': claimedId, 'x-client-role': role = 'Universal' } = request.headers
  if (token) {
    const query = new URL(request.url ?? '', 'ws://localhost').searchParams
    const given = authorization?.replace(/^(Bearer|Token)\s+/i, '') ?? query.get('access_token')
    if (!given) return [401, 'it sent no token']
    if (!isSecret(given, token)) return [403, `its token is not ${prefix}_TOKEN`]
  } else if (origin) {
    // Any web page can open a socket to loopback.
    return [403, 'it is a web page']
  }
  if (claimedId !== selfId) return [403, `its X-Self-ID is not ${prefix}_SELF_ID`]
  if (String(role).toLowerCase() !== 'universal') return [400, 'its X-Client-Role is not Universal']
}

/** Takes the OneBot side's connections, and refuses all others before the handshake. */
export function answerCalls(
  account: OneBotAccount,
  server: WebServer,
  path: string,
  token: string | undefined,
): () => void {
  let lastReason: string | undefined
  account.logger.info('Waiting for the OneBot side at ws://%s%s', server.address, path)
  return server.socket(path, {
    refuse(request) {
      const [status, reason] = refusal(request, account.options, token) ?? []
      if (reason && reason !== lastReason) account.logger.warn('Refused a connection: %s.', reason)
      lastReason = reason
      return status
    },
    accept: (socket) => account.accept(socket),
  })
}
