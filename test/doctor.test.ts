import { once } from 'node:events'
import { chmodSync, existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, test } from 'vitest'
import { WebSocketServer } from 'ws'
import { folder } from './support/bot.ts'
import { DiscordPeer } from './support/discord.ts'
import { listen } from './support/http.ts'
import { OneBotPeer } from './support/onebot.ts'
import { Site } from './support/process.ts'
import { PROTOCOLS, startVendor } from './support/protocols/vendor.ts'
import { TelegramPeer } from './support/telegram.ts'

const CALLS = { calls: [{ name: 'get_code_word' }], thought: 'I should ask.' }

/** A port of ours on which nothing listens any more. */
async function releasedPort() {
  const { server, port } = await listen()
  await once(server.close(), 'close')
  return port
}

async function doctor(site: Site, env = {}) {
  const { code, out, log } = await site.run(['doctor'], '', env)
  if (process.env.SHOW_WINDOWS) process.stdout.write(out)
  expect(log).toBe('')
  const findings = out.split(/^ {2}(?=[✓!✗])/m).slice(1)
  for (const finding of findings) if (!finding.startsWith('✓')) expect(finding).toContain('\n    → ')
  return { code, out, failures: findings.filter((finding) => finding.startsWith('✗')) }
}

const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern))

test('passes a sound setup, with a tool call there and back in every protocol, and makes no data folder', async () => {
  const vendors = await Promise.all(Object.keys(PROTOCOLS).map((provider) => startVendor(provider)))
  for (const vendor of vendors) vendor.script(CALLS)
  const peers = [new OneBotPeer(), new TelegramPeer(), new TelegramPeer('zapry'), new DiscordPeer()]
  for (const peer of peers) await peer.serve()
  const models = vendors.map((vendor, index) => vendor.env(index ? `p${index}` : ''))
  const site = new Site(
    Object.assign({}, ...models, ...peers.map(({ env }) => env), {
      ADAPTERS: 'onebot,telegram,zapry,discord',
      DISK_WARNING_MB: 0,
    }),
  )
  chmodSync(join(site.dir, '.env'), 0o600)
  const { code, out } = await doctor(site)
  expect([code, out]).toEqual([0, expect.stringContaining('All checks passed.')])
  expect([out.match(/called a test tool/g).length, out.match(/signed in as/g).length]).toEqual([4, 4])
  for (const vendor of vendors) expect(JSON.stringify(vendor.requests[1].results)).toContain('lantern')
  expect(existsSync(join(site.dir, 'data'))).toBe(false)
})

test('names each fault and what to do, and shows no secret', async () => {
  const [main, mute, closed] = [await startVendor(), await startVendor(), await releasedPort()]
  const [qq, telegram, discord] = [
    await new OneBotPeer().serve(),
    await new TelegramPeer().serve(),
    await new DiscordPeer().serve(),
  ]
  discord.allowsContent = false
  // NapCat takes the socket first, and then refuses the token.
  const napCat = await listen()
  new WebSocketServer({ server: napCat.server }).on('connection', (socket) =>
    socket.send(JSON.stringify({ status: 'failed', retcode: 1403, echo: null }), () => socket.close()),
  )
  const site = new Site({
    ...main.env('', { API_KEY: 'sk-secret-and-wrong' }),
    ...mute.env('mute'),
    ...main.env('page', { BASE_URL: main.url }),
    ...main.env('shut', { BASE_URL: `http://127.0.0.1:${closed}/v1` }),
    ...{ ...qq.env, ONEBOT_SELF_ID: 1, ...telegram.env, TELEGRAM_TOKEN: '1:secret-and-wrong', ...discord.env },
    ...{ ONEBOT_B_SELF_ID: 2, ONEBOT_B_ENDPOINT: `ws://127.0.0.1:${closed}` },
    ...{ ONEBOT_C_SELF_ID: 3, ONEBOT_C_ENDPOINT: `ws://127.0.0.1:${napCat.port}` },
    ADAPTERS: 'onebot,onebot:b,onebot:c,telegram,telegram:d,discord',
    BOT_NAEM: 'x',
    DISK_WARNING_MB: 0,
  })
  site.write('data/chimein.db', 'not a database')
  site.write('data/tools/a.ts', folder('a'))
  site.write('data/tools/b.ts', 'export function build( {')
  site.write('data/tools/c.ts', folder('c', undefined, { top: 'export const settings = z.object({ url: z.url() })' }))
  site.write(
    'data/tools/d.ts',
    folder('d', undefined, { top: "export const healthcheck = () => ({ ok: false, reason: 'it is down' })" }),
  )
  site.write('data/tools/e.ts', folder('e', undefined, { inBuild: "throw new Error('oops')" }))
  const { code, out, failures } = await doctor(site)
  expect(code).toBe(1)
  expect(failures).toEqual(
    matching(
      /not a database.*backups/s,
      /401.*MODEL_API_KEY/s,
      /didn't call the test tool.*MODEL_MUTE_NAME/s,
      /MODEL_PAGE_BASE_URL probably lacks its path/,
      /ECONNREFUSED.*MODEL_SHUT_BASE_URL/s,
      /Set ONEBOT_SELF_ID=5000/,
      /ECONNREFUSED.*ONEBOT_B_ENDPOINT/s,
      /refused.*ONEBOT_C_TOKEN/s,
      /refused.*TELEGRAM_TOKEN/s,
      /TELEGRAM_D_TOKEN must be set/,
      /Message Content Intent/,
      /b\.ts:1.*chimein tool remove b/s,
      /C_URL.*chimein config/s,
      /it is down.*D_\*/s,
      /oops.*e\.ts:4/s,
    ),
  )
  expect(out).toMatch(/Did you mean BOT_NAME.*chmod 600.*✓ a: ready\. Tools: a.*Failed: 15\. Warnings: 2\./s)
  expect(out).not.toContain('secret-and-wrong')
  expect(site.read('data/chimein.db')).toBe('not a database')
})

test('tries no connection while a setting is bad, and speaks Chinese', async () => {
  const vendor = await startVendor()
  const { code, failures } = await doctor(new Site({ ...vendor.env(), BOT_TIMEZONE: 'Beijing', BOT_LOCALE: 'zh' }))
  expect([code, failures, vendor.requests]).toEqual([1, matching(/BOT_TIMEZONE.*请在 \.env 中修正/s), []])
})

test("tries a folder's model provider, and names one that no folder brings", async () => {
  const site = new Site({ MODEL_PROVIDER: 'mine' })
  expect((await doctor(site)).failures).toEqual(matching(/MODEL_PROVIDER must be one of/))
  site.write(
    'data/tools/mine.ts',
    "export const apply = (_, ctx) => ctx.addProvider('mine', () => { throw new Error('made here') })",
  )
  expect((await doctor(site)).failures).toEqual(matching(/made here/))
})

test('waits for a reverse OneBot client, but takes neither the port nor the updates of a running bot', async () => {
  const [telegram, port] = [await new TelegramPeer().serve(), await releasedPort()]
  const site = new Site({ ADAPTERS: 'onebot,telegram', ONEBOT_SELF_ID: 5000, SERVER_PORT: port, ...telegram.env })
  const checking = doctor(site)
  await expect.poll(() => new OneBotPeer().dial(`ws://127.0.0.1:${port}/onebot`)).toBeTruthy()
  expect((await checking).out).toContain('onebot: signed in as Chime (5000)')
  expect(telegram.calls.map(({ method }) => method)).toEqual(['getMe'])

  site.spawn()
  await expect.poll(() => telegram.isOnline).toBe(true)
  expect((await doctor(site)).out).toMatch(/! onebot: the running bot listens at/)
  const qq = await new OneBotPeer().dial(`ws://127.0.0.1:${port}/onebot`)
  await expect.poll(() => qq.isOnline).toBe(true)
  const { code, out } = await doctor(site)
  expect([code, out]).toEqual([
    0,
    expect.stringMatching(/is sound.*A bot is running on it.*says that it is connected.*signed in as @chime42_bot/s),
  ])
  expect(telegram.calls.filter(({ method }) => method === 'deleteWebhook')).toHaveLength(1)
})

test('tries each MCP server, and reads the other files that the operator writes', async () => {
  const site = new Site()
  const server = resolve('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js')
  const mcpServers = {
    files: { command: process.execPath, args: [server, site.dir] },
    gone: { url: `http://127.0.0.1:${await releasedPort()}/mcp` },
    bad: {},
  }
  site.write('data/mcp.json', JSON.stringify({ mcpServers }))
  site.write('data/BOT.md', Buffer.from([0xc4, 0xe3, 0xba, 0xc3]))
  const { out, failures } = await doctor(site)
  expect(out).toMatch(/✓ files: connected\. Tools: \d+/)
  expect(failures).toEqual(
    matching(/site-\w+.data.BOT\.md: it is not UTF-8/, /gone: .*ECONNREFUSED/, /bad: .*mcp\.json/s),
  )
})
