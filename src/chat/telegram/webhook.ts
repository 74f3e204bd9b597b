import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { setImmediate } from 'node:timers/promises'
import { isSecret } from '../../config/secrets.ts'
import type { WebServer } from '../web-server.ts'
import type { TelegramAccount, TelegramOptions } from './account.ts'
import { callApi } from './api.ts'

interface Webhook {
  publicUrl: string
  path: string
  secret: string | undefined
}

/** Takes updates that carry the secret. The adapter's own puts the token in the address, and drops what is pending. */
export function webhook(server: WebServer, { publicUrl, path, ...given }: Webhook): TelegramOptions['listen'] {
  const secret = given.secret ?? randomBytes(32).toString('hex')
  let listener: TelegramAccount | undefined
  server.post(path, async (headers, update) => {
    if (!isSecret(String(headers['x-telegram-bot-api-secret-token']), secret)) return 403
    if (!listener?.isActive) return 503
    await listener.receive(Object(update))
    // The answer confirms it, so the store commits first.
    return setImmediate(200)
  })
  return async (account, signal, onUp) => {
    listener = account
    const url = publicUrl.replace(/\/+$/, '') + path
    // One connection, so that updates keep their order.
    await callApi(account, 'setWebhook', { url, secret_token: secret, max_connections: 1, allowed_updates: [] })
    account.logger.info('Taking updates for %s at http://%s%s', url, server.address, path)
    onUp()
    if (!signal.aborted) await once(signal, 'abort')
  }
}
