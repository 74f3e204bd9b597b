import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, readFileSync } from 'node:fs'
import { createServer } from 'node:https'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { listen } from './support/http.ts'
import { Site } from './support/process.ts'
import { startHttpProxy, startSocksProxy } from './support/proxy.ts'

// The mapped form is loopback too, but unlike 127.0.0.1 it is sent to the proxy.
const FAKE_DNS = `import dns from 'node:dns/promises'
const answers = { 'page.test': '::ffff:127.0.0.1', 'other.test': '::ffff:127.0.0.1', 'inner.test': '::ffff:127.0.0.2' }
dns.lookup = async (name) => (answers[name] ? [{ address: answers[name] }] : [])
export const build = () => {}`

async function serveTls({ dir }: Site) {
  const command = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=page.test'
  execFileSync('openssl', command.split(' '), { cwd: dir, stdio: 'ignore' })
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(dir, name)))
  const server = createServer({ key, cert }, ({ socket }, response) => response.end(`<p>TLS for ${socket.servername}`))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return server.address().port
}

test.each([
  ['no', async () => ({ url: '', asked: [] })],
  ['an HTTP', startHttpProxy],
  ['a SOCKS', startSocksProxy],
])('with %s proxy, a copied web_search reaches only addresses that it has checked', async (_, startProxy) => {
  const proxy = await startProxy()
  const site = new Site({ HTTPS_PROXY: proxy.url, WEB_SEARCH_ALLOWED_ADDRESSES: '127.0.0.1/32' })
  cpSync('tools/web_search', join(site.dir, 'data/tools/web_search'), { recursive: true })
  site.write('data/tools/fake_dns.ts', FAKE_DNS)
  const tlsPort = await serveTls(site)
  const { port } = await listen(({ url, headers }, response) => {
    if (url === '/away') response.writeHead(302, { location: `http://inner.test:${port}/` })
    response.end(`<p>plain for ${headers.host}`)
  })
  const urls = [
    ...[`http://page.test:${port}/`, `page.test:${tlsPort}`, `https://other.test:${tlsPort}/`],
    ...[`http://page.test:${port}/away`, `http://only-the-proxy-knows.test:${port}/`],
  ]
  const input = urls.map((url) => `!read_page ${JSON.stringify({ url })}`).join('\n')
  const { out } = await site.run(['start'], input, { NODE_EXTRA_CA_CERTS: join(site.dir, 'cert.pem') })
  expect(out.match(/(plain|TLS) for [\w.]+|Not read.*/g)).toEqual([
    'plain for page.test',
    'TLS for page.test',
    expect.stringContaining('ERR_TLS_CERT_ALTNAME_INVALID'),
    'Not read: inner.test is not an address on the public internet.',
    'Not read: only-the-proxy-knows.test is not an address on the public internet.',
  ])
  expect(proxy.asked.length > 0).toBe(Boolean(proxy.url))
  expect(proxy.asked.join()).not.toContain('.test')
})
