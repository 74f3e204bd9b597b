import dns from 'node:dns/promises'
import { isIP } from 'node:net'
import { networkInterfaces } from 'node:os'
import type { Dispatcher, Response } from 'undici'
import { mayReadFrom } from './address.ts'

const MOST_REDIRECTS = 5
const MOST_ADDRESSES_TRIED = 3
const REDIRECTS = [301, 302, 303, 307, 308]
const HEADERS = {
  'user-agent': 'Mozilla/5.0 (compatible; Chimein)',
  accept: 'text/html,application/xhtml+xml,text/plain;q=0.9,*/*;q=0.5',
}

/** Throws unless every address of the URL's host passes. IPv4 comes first, since many servers have no other route. */
async function checkedAddresses(url: URL, allowed: string[]): Promise<string[]> {
  if (!/^https?:$/.test(url.protocol)) throw new Error('only http and https pages can be read')
  if (url.username || url.password) throw new Error('the address must not hold a user name or password')
  const host = url.hostname.replace(/^\[|\]$/g, '')
  const found = isIP(host) ? [{ address: host }] : await dns.lookup(host, { all: true }).catch(() => [])
  const addresses = found.map(({ address }) => address).sort((a, b) => isIP(a) - isIP(b))
  const own = Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address))
  // The same words for both, or members could find out which private names exist.
  if (!addresses.length || !addresses.every((address) => mayReadFrom(address, { allowed, own })))
    throw new Error(`${url.hostname} is not an address on the public internet`)
  return addresses
}

/**
 * Connects to the very address that was checked, so that neither a second DNS answer nor a proxy's own
 * can lead elsewhere. It goes through the process's dispatcher, which knows the proxy.
 */
async function fetchAt(address: string, url: URL, signal: AbortSignal): Promise<Response> {
  const { fetch, getGlobalDispatcher } = await import('undici')
  const pinned = new URL(`${url.protocol}//${isIP(address) === 6 ? `[${address}]` : address}`)
  pinned.port = url.port
  // The certificate is checked against the name in `host`.
  const dispatch: Dispatcher['dispatch'] = (options, handler) =>
    getGlobalDispatcher().dispatch(
      { ...options, origin: pinned.origin, headers: { ...(options.headers as object), host: url.host } },
      handler,
    )
  return fetch(url, { dispatcher: { dispatch } as Dispatcher, headers: HEADERS, redirect: 'manual', signal })
}

async function fetchChecked(url: URL, allowed: string[], signal: AbortSignal): Promise<Response> {
  let cause: string | undefined
  for (const address of (await checkedAddresses(url, allowed)).slice(0, MOST_ADDRESSES_TRIED)) {
    try {
      return await fetchAt(address, url, signal)
    } catch (error) {
      signal.throwIfAborted()
      // Only the code: the words may name the proxy.
      cause ??= Object((error as Error).cause).code
    }
  }
  throw new Error(`can't connect to ${url.host}${cause ? ` (${cause})` : ''}`)
}

/** Follows redirects, and checks each step like the first. */
export async function download(start: URL, allowed: string[], signal: AbortSignal) {
  let url = start
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await fetchChecked(url, allowed, signal)
    const location = REDIRECTS.includes(response.status) && response.headers.get('location')
    if (!location) return { url, response }
    await response.body?.cancel()
    // Headers are read as Latin-1, and some sites put raw UTF-8 in this one.
    url = new URL(
      location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`),
      url,
    )
  }
  throw new Error(`the page redirects more than ${MOST_REDIRECTS} times`)
}
