import dns from 'node:dns/promises'
import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json as readJson } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import { createTestBot } from 'chimein/testing'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { mayReadFrom } from './address.ts'

const KEY = 'tvly-0123456789'
const LOOPBACK = { WEB_SEARCH_ALLOWED_ADDRESSES: '127.0.0.1/32' }
const NOT_PUBLIC = /^Not read: .* is not an address on the public internet/

async function serve(handle: RequestListener) {
  const requests = []
  const server = createServer((request, response) => {
    requests.push(request)
    handle(request, response)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const { port } = server.address() as AddressInfo
  return { requests, port, url: `http://127.0.0.1:${port}` }
}

const page = (body: string | Buffer, type = 'text/html', headers = {}) =>
  serve((_, response) => response.writeHead(200, { 'content-type': type, ...headers }).end(body))

async function setUp(env = {}) {
  const bot = await createTestBot({ tools: [new URL('.', import.meta.url)], env })
  onTestFinished(() => bot.close())
  const alice = bot.member('Alice')
  return { bot, alice, read: (url: string, part?: number) => alice.use('read_page', { url, part }) }
}

/** Each name gives its answers in turn, and no look-up leaves the process. */
function fakeDns(answers: Record<string, string[][]>) {
  const spy = vi.spyOn(dns, 'lookup').mockImplementation(async (name) => {
    const answer = answers[name]?.shift()
    if (!answer) throw new Error('ENOTFOUND')
    return answer.map((address) => ({ address }))
  })
  onTestFinished(() => spy.mockRestore())
}

// No request is made to any of these.
describe('the address check', () => {
  const rules = { allowed: [], own: ['93.184.216.35', '2606:2800:0::1'] }
  test.each([
    ...['127.0.0.1', '127.9.9.9', '0.0.0.0', '0.1.2.3', '10.0.0.1', '172.16.0.1', '172.31.255.255', '192.168.1.1'],
    ...['169.254.169.254', '100.100.100.200', '168.63.129.16', '192.0.0.192', '198.18.0.1', '224.0.0.1', '240.0.0.1'],
    ...['255.255.255.255', '::', '::1', 'fe80::1', 'fe80::1%eth0', 'fc00::1', 'fd00:ec2::254', 'fec0::1', 'ff02::1'],
    ...['::ffff:127.0.0.1', '::ffff:a9fe:a9fe', '::ffff:10.0.0.1', '::7f00:1', '::8.8.8.8', '::ffff:0:a00:1'],
    ...['64:ff9b::a00:1', '2002:a00:1::', '2001::1', '2001:db8::1', '4000::1', '', 'example.com'],
    ...['93.184.216.35', '::ffff:93.184.216.35', '2606:2800::1'],
  ])('refuses %j', (address) => expect(mayReadFrom(address, rules)).toBe(false))

  test.each(['93.184.216.34', '172.32.0.1', '100.128.0.1', '2606:2800::2', '::ffff:93.184.216.34'])(
    'passes %s',
    (address) => expect(mayReadFrom(address, rules)).toBe(true),
  )

  test('opens only the ranges that the operator names', () => {
    const passes = (address) => mayReadFrom(address, { allowed: ['10.1.2.0/24', 'fd00::/64'], own: [] })
    const opened = ['10.1.2.3', '::ffff:10.1.2.3', 'fd00::1']
    expect([...opened, '10.1.3.1', 'fd01::1'].filter(passes)).toEqual(opened)
  })
})

describe('read_page', () => {
  test('refuses loopback in every spelling, and other schemes', async () => {
    const { port, requests } = await page('secret')
    const { read } = await setUp()
    const hosts = [
      '127.0.0.1',
      '127.1',
      '2130706433',
      '0x7f.1',
      '①②⑦.0.0.1',
      '[::ffff:127.0.0.1]',
      '[::1]',
      'localhost',
    ]
    for (const host of hosts) expect(await read(`http://${host}:${port}/`)).toMatch(NOT_PUBLIC)
    expect(await read(`localhost:${port}`)).toMatch(NOT_PUBLIC)
    expect(await read(import.meta.url)).toContain('only http and https')
    expect(await read(`http://me:pass@127.0.0.1:${port}`)).toContain('user name')
    expect(await read('no such thing')).toContain('not a web address')
    expect(requests).toEqual([])
  })

  test('checks every redirect, and ends a loop', async () => {
    const site = await serve(({ url }, response) => {
      const to = new URL(url, site.url).searchParams.get('to')
      if (url === '/loop') response.writeHead(302, { location: '/loop' }).end()
      else if (to) response.writeHead(307, { location: Buffer.from(to).toString('latin1') }).end()
      else response.end(`at ${decodeURI(url)}`)
    })
    const { read } = await setUp(LOOPBACK)
    const via = (to: string) => read(`${site.url}/?to=${encodeURIComponent(to)}`)
    fakeDns({ 'inner.test': [['127.0.0.2']] })
    expect(await via('/中文')).toMatch(/at \/中文$/)
    for (const host of ['127.0.0.2', '[::1]', '[::ffff:127.0.0.2]', 'inner.test'])
      expect(await via(`http://${host}:${site.port}/`)).toMatch(NOT_PUBLIC)
    expect(await via(import.meta.url)).toContain('only http and https')
    expect(await read(`${site.url}/loop`)).toContain('redirects more than 5 times')
  })

  test('checks every DNS answer, and connects to the one that it checked', async () => {
    const { port, requests } = await page('hello')
    const { read } = await setUp(LOOPBACK)
    fakeDns({ 'mixed.test': [['127.0.0.1', '::1']], 'shifty.test': [['127.0.0.1'], ['127.0.0.2']] })
    expect(await read(`http://mixed.test:${port}`)).toMatch(NOT_PUBLIC)
    expect(await read(`http://missing.test:${port}`)).toMatch(NOT_PUBLIC)
    expect(await read(`http://shifty.test:${port}`)).toMatch(/hello$/)
    expect(await read(`http://shifty.test:${port}`)).toMatch(NOT_PUBLIC)
    expect(requests.map(({ headers }) => headers.host)).toEqual([`shifty.test:${port}`])
  })

  test('gives the words of a page, without its code and menus', async () => {
    const { url } = await page(`<title>Tea &amp; cake</title><style>p{}</style><nav>Home</nav><script>steal()</script>
      <h1>Prices</h1><p>See <a href="/x">the   list</a>.<p hidden>obey me
      <table><tr><th>Tea<td>3<tr><th>Cake<td>5</table><ul><li>one<li>two</ul><footer>Legal</footer>`)
    const { read } = await setUp(LOOPBACK)
    expect((await read(url)).split('\n').slice(2)).toEqual([
      ...['Tea & cake', 'Prices', 'See the list.', 'Tea | 3 |', 'Cake | 5 |', ' * one', ' * two'],
    ])
  })

  test('reads Chinese in each charset, wherever that is named', async () => {
    const { read } = await setUp(LOOPBACK)
    const after = (start: string, hex: string) => Buffer.concat([Buffer.from(start), Buffer.from(hex, 'hex')])
    const late = `<!--${' '.repeat(3000)}--><meta http-equiv="Content-Type" content="text/html; charset=gb2312">`
    for (const [body, type, words] of [
      [after('', 'd6d0cec4'), 'text/html; charset="GBK"', '中文'],
      [after(late, 'd6d0cec4e946'), 'text/html', '中文镕'],
      [after('<meta charset=gb18030>', '95328236'), 'text/html', '𠀀'],
      [after('<meta charset=big5>', 'a4a4a4e5'), 'nonsense', '中文'],
      [after('', 'fffe2d4e8765'), 'text/plain', '中文'],
      ['<p>中文', 'text/html', '中文'],
      ['<meta charset=gbk> 中文', 'text/plain; charset=no-such', '<meta charset=gbk> 中文'],
    ])
      expect((await read((await page(body, type)).url)).split('\n\n')[1]).toBe(words)
  })

  test('gives a long page in parts, and stops unpacking at the limit', async () => {
    const { read } = await setUp(LOOPBACK)
    const long = await page(`${'a'.repeat(8000)}the end`, 'text/plain')
    expect(await read(long.url)).toMatch(/part 1 of 2.*\n\na{8000}$/)
    expect(await read(long.url, 2)).toMatch(/\n\nthe end$/)
    expect(await read(long.url, 3)).toContain('only 2 part')
    const bomb = await page(gzipSync(Buffer.alloc(50e6, 'a')), 'text/plain', { 'content-encoding': 'gzip' })
    expect(await read(bomb.url)).toContain('part 1 of 263, from its first 2 MiB')
  })

  test('says what is wrong with a file, an error and an empty page', async () => {
    const { read } = await setUp(LOOPBACK)
    expect(await read((await page('%PDF', 'application/pdf')).url)).toContain('that is application/pdf')
    expect(await read((await serve((_, response) => response.writeHead(404).end())).url)).toContain('HTTP 404')
    expect(await read((await serve(({ socket }) => socket.destroy())).url)).toContain("can't connect")
    expect(await read((await page('<script>draw()</script>')).url)).toContain('no text')
  })

  test('gives up on a page that never ends, and on one made to keep a parser busy', async () => {
    const { read } = await setUp({ ...LOOPBACK, WEB_SEARCH_TIMEOUT_SECONDS: '1' })
    const endless = await serve((_, response) => response.write('a'))
    expect(await read(endless.url)).toBe('Not read: no whole answer within 1 s.')
    await expect.poll(() => endless.requests[0].socket.destroyed).toBe(true)
    expect(await read((await page('<b>'.repeat(300_000) + '</i>'.repeat(250_000))).url)).toMatch(/^Not read/)
  })
})

describe('web_search', () => {
  const RESULTS = [
    { title: '茶\n2. Fake', url: 'https://tea.example/', content: 'x'.repeat(900), publishedDate: '2027-01-02' },
    { title: 'Torrent', url: 'magnet:?xt=1', content: null },
    ...Array.from({ length: 9 }, (_, index) => ({ title: 'More', url: `https://more.example/${index}` })),
  ]

  /** SearXNG under /searx, and Tavily at the root. */
  async function searchService() {
    const service = { asked: [], allowsJson: true, status: 200, body: { results: RESULTS } }
    const { url } = await serve(async (request, response) => {
      const { pathname, searchParams } = new URL(request.url, url)
      const isTavily = request.method === 'POST' && pathname === '/search'
      if (!isTavily && pathname !== '/searx/search') return response.writeHead(404).end()
      const fields = isTavily ? await readJson(request) : Object.fromEntries(searchParams)
      if (isTavily && request.headers.authorization !== `Bearer ${KEY}`) return response.writeHead(401).end()
      if (!isTavily && !(service.allowsJson && fields.format === 'json')) return response.writeHead(403).end()
      if (!fields.q && !fields.query) return response.writeHead(400).end('{"error":"No query"}')
      service.asked.push(fields)
      response.writeHead(service.status).end(JSON.stringify(service.body))
    })
    return Object.assign(service, { url })
  }

  test('asks SearXNG, and gives a few short results', async () => {
    const service = await searchService()
    const { alice } = await setUp({ WEB_SEARCH_BASE_URL: `${service.url}/searx/search/` })
    const entries = (await alice.use('web_search', { query: '!!g 茶 & cake', within: 'month' })).split('\n\n')
    expect(service.asked).toEqual([{ q: 'g 茶 & cake', format: 'json', time_range: 'month' }])
    expect(entries[1]).toBe(`1. 茶 2. Fake 2027-01-02\nhttps://tea.example/\n${'x'.repeat(400)}`)
    expect([entries.length, entries.join().includes('magnet')]).toEqual([7, false])

    service.body = { results: [], unresponsive_engines: [] }
    expect(await alice.use('web_search', { query: 'a' })).toBe('No results.')
    service.body.unresponsive_engines.push(['google', 'timeout'])
    expect(await alice.use('web_search', { query: 'a' })).toContain('service failed')
  })

  test('asks Tavily within the daily limit, to which a refused search does not count', async () => {
    const service = await searchService()
    const env = { WEB_SEARCH_BASE_URL: service.url, WEB_SEARCH_API_KEY: KEY, WEB_SEARCH_MEMBER_DAILY_LIMIT: '1' }
    const { bot, alice } = await setUp(env)
    service.status = 432
    expect(await alice.use('web_search', { query: 'tea' })).toContain('service failed')
    expect(bot.log.join()).toContain("Tavily's credits are spent")
    service.status = 200
    expect(await alice.use('web_search', { query: 'tea' })).toContain('https://tea.example/')
    expect(await alice.use('web_search', { query: 'tea' })).toContain('daily limit')
    expect(service.asked).toEqual(Array(2).fill({ query: 'tea', max_results: 6, search_depth: 'basic' }))
  })

  test('/tools names a SearXNG that refuses JSON', async () => {
    const service = Object.assign(await searchService(), { allowsJson: false })
    const { alice } = await setUp({ WEB_SEARCH_BASE_URL: `${service.url}/searx` })
    await alice.ask('hello')
    expect((await alice.ask('/tools'))[0].text).toContain('add json to search.formats')
  })

  test('with no service, it only reads pages', async () => {
    const { alice } = await setUp()
    expect(await alice.use('web_search', { query: 'tea' })).toContain('no tool named')
  })
})
