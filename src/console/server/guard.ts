import type { IncomingHttpHeaders } from 'node:http'
import { isLoopback } from '../../config/proxy.ts'
import type { Settings } from '../../config/schema.ts'
import { isSecret } from '../../config/secrets.ts'
import { Rejected } from './desk.ts'

const PROXY_HEADERS = ['forwarded', 'x-forwarded-for', 'x-forwarded-host', 'x-real-ip']

export const SAFE_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
}

/**
 * Turns away a name that may have been pointed at us by someone else, and another site's page.
 * Any port passes in `Host`, since tunnels and containers change it.
 */
export function checkAddress(headers: IncomingHttpHeaders, { CONSOLE_URL, SERVER_HOST }: Settings): void {
  const named = CONSOLE_URL ? new URL(CONSOLE_URL) : undefined
  const asked = URL.parse(`http://${headers.host ?? ''}`)
  const ours = [named?.hostname, SERVER_HOST.toLowerCase(), `[${SERVER_HOST.toLowerCase()}]`]
  const isOurs = asked && (isLoopback(asked.hostname) || ours.includes(asked.hostname))
  // A proxy that was set up for webhooks mustn't publish the console along with them.
  const isPublishedUnasked = !named && PROXY_HEADERS.some((name) => name in headers)
  if (!isOurs || isPublishedUnasked)
    throw new Rejected(403, 'The console is not served at this address. To allow it, set CONSOLE_URL.')
  if (headers.origin !== undefined && headers.origin !== asked.origin && headers.origin !== named?.origin)
    throw new Rejected(403, 'The console takes no requests from other sites.')
}

/** A header and not a cookie, which a browser would also send to every other port of this host. */
export function checkToken({ authorization = '' }: IncomingHttpHeaders, token: string): void {
  if (!isSecret(authorization, `Bearer ${token}`))
    throw new Rejected(401, 'The token is missing or wrong. For the link, run: chimein console')
}
