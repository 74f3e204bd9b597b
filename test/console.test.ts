import { existsSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { call as callTool } from 'chimein/testing'
import { describe, expect, test } from 'vitest'
import { folder, latch, never, startBot, texts } from './support/bot.ts'
import { consoleIn, send, startConsole } from './support/console.ts'
import { json, listen } from './support/http.ts'
import { startModelServer } from './support/model-server.ts'
import { OneBotPeer } from './support/onebot.ts'
import { startSite } from './support/platforms.ts'
import { onebotSite, Site } from './support/process.ts'
import { TelegramPeer } from './support/telegram.ts'

const KEY = 'sk-very-secret-0123456789'

describe('the door', () => {
  test('chimein console prints a link whose token is private, lasts, and can be renewed', async () => {
    const { site, qq, start } = await onebotSite()
    expect(await site.run(['console'])).toMatchObject({ out: '', log: expect.stringContaining('No bot is running') })
    qq.intercept = (action) =>
      action === 'get_group_info'
        ? { status: 'ok', retcode: 0, data: { group_id: 70, group_name: '读书会' } }
        : undefined
    const run = await start()
    await expect.poll(() => run.log).toContain('chimein console')
    const { url, token, call } = consoleIn(join(site.dir, 'data'))
    const first = token()
    expect((await site.run(['console'])).out).toBe(`${url()}#token=${first}\n`)
    expect(statSync(join(site.dir, 'data/console.token')).mode & 0o077).toBe(0)

    qq.mention(`is this it? ${first}`)
    await expect.poll(() => call('turns')).toMatchObject({ rows: [{ ending: 'answered', chat: { name: '读书会' } }] })
    expect((await call('chats?search=读书')).rows).toHaveLength(1)
    expect(JSON.stringify(await call('turn?id=1')) + run.log).not.toContain(first)

    await run.kill()
    expect((await site.run(['console'])).out).toBe('')
    const again = await start()
    await expect.poll(() => again.log).toContain('chimein console')
    expect(token()).toBe(first)
    expect((await site.run(['console', '--reset'])).out).not.toContain(first)
    expect((await send(`${url()}api/shell`, { authorization: `Bearer ${first}` })).status).toBe(401)
    expect((await call('shell')).name).toBe('Chime')
  })

  test('a port that is taken stops no bot, and no link leads there', async () => {
    const { port } = await listen()
    const { site, qq, start } = await onebotSite({ SERVER_PORT: port })
    site.write('data/console.url', `http://127.0.0.1:${port}/console/`)
    const run = await start()
    qq.mention('hi')
    await expect.poll(() => qq.texts).toEqual(['ok'])
    expect(run.log).toMatch(new RegExp(`Can't listen on 127.0.0.1:${port}.*without its console`))
    expect(await site.run(['console'])).toMatchObject({ out: '', log: expect.stringContaining('port is taken') })
  })

  test('/healthz shares its port with a reverse WebSocket, follows the platform, and stays without the console', async () => {
    const run = new Site({ ADAPTERS: 'onebot', ONEBOT_SELF_ID: 5000, CONSOLE: false }).spawn()
    await expect.poll(() => run.log).toMatch(/ws:\/\/\S+/)
    const [, address] = /ws:\/\/([\d.:]+)/.exec(run.log)
    const health = () => send(`http://${address}/healthz`, { host: 'chimein:5140' })
    await expect.poll(health).toMatchObject({ status: 503, text: expect.stringContaining('"platforms":"down"') })
    await new OneBotPeer().dial(`ws://${address}/onebot`)
    await expect
      .poll(health)
      .toMatchObject({ status: 200, text: '{"status":"ok","database":"ok","platforms":"ok","models":"ok"}\n' })
    expect((await send(`http://${address}/console/`)).status).toBe(404)
  })

  test('the test kit listens only when asked', async () => {
    expect(existsSync(join((await startBot()).dataDir, 'console.token'))).toBe(false)
  })

  test('it wants the token, one of its own names, and no other site', async () => {
    const { url, token } = await startConsole()
    const status = async (headers, path = 'api/overview', body?) =>
      (await send(url() + path, { authorization: `Bearer ${token()}`, ...headers }, body)).status
    for (const authorization of ['', 'Bearer ', 'Bearer wrong']) expect(await status({ authorization })).toBe(401)
    expect(await status({ authorization: '' }, 'api/configure', '{}')).toBe(401)
    for (const host of ['localhost:9000', '127.0.0.1:1', '[::1]:9000'])
      expect(await status({ host, origin: `http://${host}` })).toBe(200)
    for (const headers of [
      { host: 'other.example' },
      { host: '127.0.0.1.other.example' },
      { origin: 'http://other.example' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
      { 'x-forwarded-for': '192.0.2.1' },
    ])
      expect([await status(headers), await status(headers, '')]).toEqual([403, 403])
    for (const path of ['../cli.js', '..%2Fcli.js', 'api/constructor', 'api/configure'])
      expect(await status({}, path)).toBe(404)
    expect(await status({}, 'api/turns?before=soon')).toBe(400)
    expect(await status({}, 'api/configure', '{')).toBe(400)
    expect(await status({}, 'api/configure', ' '.repeat(70_000))).toBe(413)
    expect((await send(url())).headers['content-security-policy']).toContain("default-src 'none'")
  })

  test('CONSOLE_URL lets a reverse proxy in, whichever Host it passes on', async () => {
    const free = await listen()
    await new Promise((closed) => free.server.close(closed))
    const { url, token } = await startConsole({
      env: { CONSOLE_URL: 'https://bot.example.org/one/', SERVER_PORT: String(free.port) },
    })
    expect(url()).toBe('https://bot.example.org/one/console/')
    const proxied = { authorization: `Bearer ${token()}`, origin: 'https://bot.example.org', 'x-real-ip': '192.0.2.1' }
    const status = async (host) => (await send(`${free.url}/console/api/shell`, { ...proxied, host })).status
    expect(await Promise.all(['bot.example.org', 'localhost', 'example.org'].map(status))).toEqual([200, 200, 403])
  })
})

describe('turns', () => {
  test('each has its spans, the prompt that the model got, and its reason, with no secret', async () => {
    const files = { 'echo.ts': folder('echo', `return 'the key is ${KEY}'`) }
    const { bot, call } = await startConsole({ files, env: { OTHER_API_KEY: KEY } })
    const ann = bot.member('ann')
    await ann.say(`${'x'.repeat(185)}${KEY}`)
    bot.model.script(callTool('echo', { text: 'hello' }), 'done')
    await ann.ask(`try ${KEY}`)
    bot.model.script(new Error(`bad key ${KEY}`))
    await ann.ask('again')

    const [turns, turn, messages] = await Promise.all(
      ['turns', 'turn?id=1', 'messages?chat=1'].map((path) => call(path)),
    )
    expect(turns.rows.map(({ why }) => why)).toEqual([
      'I gave only a notice, because the model failed.',
      'I answered, because it was addressed to me.',
    ])
    expect((await call('turns?ending=notice')).rows).toMatchObject([{ id: 2 }])
    expect(turn).toMatchObject({ replies: ['done'], tools: ['echo'], usage: { calls: 2 }, prompt: { isExact: true } })
    expect(turn.trace.children.map(({ kind }) => kind).slice(-4)).toEqual(['model', 'tool', 'model', 'send'])
    const { messages: sent, tools } = bot.model.requests[1]
    expect(turn.prompt.tools).toEqual(tools)
    expect(texts(turn.prompt.messages)).toEqual([
      sent[0].text,
      sent[1].text.replaceAll(KEY, '[redacted]'),
      'echo({"text":"hello"})',
      'the key is [redacted]',
    ])
    expect(messages.rows.at(-1).why).toMatch(/^I kept silent: it didn't mention me/)
    expect(JSON.stringify([turns, turn, messages, await call('turn?id=2')])).not.toContain('sk-very')
  })

  test('a prompt shows nothing that was recalled or forgotten, and is written again after a restart', async () => {
    const { bot, call } = await startConsole()
    const [ann, bob] = [bot.member('ann'), bot.member('bob')]
    const promptOf = async (id) => JSON.stringify((await call(`turn?id=${id}`)).prompt)
    await ann.say('the weather is fine')
    const slip = await ann.say('my door code is 4711')
    await bob.ask('hello')
    expect(await promptOf(1)).toContain('4711')
    ann.recall(slip)
    await expect.poll(() => promptOf(1)).not.toContain('4711')

    await ann.ask('/remember I play the oboe')
    await ann.ask('what do I play?')
    expect(await promptOf(2)).toContain('oboe')
    await ann.ask('/forget 1')
    expect(await promptOf(2)).not.toContain('oboe')

    await bot.restart()
    expect(await promptOf(1)).toMatch(/"isExact":false.*You are Chime.*weather is fine.*answer this.*hello/)
    expect(await promptOf(1)).not.toContain('[you]:')
  })

  test('the list is paged, and usage adds up by day and chat', async () => {
    const { bot, call } = await startConsole({ now: new Date('2027-03-01T12:00Z') })
    await bot.member('ann', { group: 'early' }).ask('hi')
    bot.clock.jump(2 * 86_400_000)
    for (let index = 0; index < 26; index++) await bot.member('ann', { group: 'busy' }).ask(`question ${index}`)
    const { rows, hasMore } = await call('turns')
    expect([rows.length, hasMore]).toEqual([25, true])
    expect(await call(`turns?before=${rows.at(-1).id}`)).toMatchObject({ rows: [{ id: 2 }, { id: 1 }], hasMore: false })
    expect((await call('turns?chat=1')).rows).toHaveLength(1)

    const { days, chats } = await call('usage?days=3')
    expect(days.map(({ day, calls }) => `${day} ${calls}`)).toEqual(['2027-03-01 1', '2027-03-02 0', '2027-03-03 26'])
    expect(chats.map(({ chat, calls }) => `${chat.name} ${calls}`)).toEqual(['busy 26', 'early 1'])
    expect((await call('usage?days=3&chat=1')).days.map(({ calls }) => calls)).toEqual([1, 0, 0])
    const overview = await call('overview')
    expect([overview.messages, overview.hours.at(-1).answered]).toEqual([52, 26])
  })
})

describe('changes', () => {
  test("settings follow the commands' rules, and the chat hears nothing", async () => {
    const { bot, call } = await startConsole({ files: { 'echo.ts': folder('echo') } })
    const ann = bot.member('ann')
    await ann.say('hi')
    expect(await call('configure', { chat: 1, persona: 'A pirate.\nArr.', language: 'zh-CN', talk: 0.5 })).toEqual({})
    await call('switchTool', { chat: 1, name: 'echo', isOn: false })
    expect(await call('configure', { chat: 1, talk: 2 })).toMatchObject({
      status: 400,
      error: expect.stringContaining('from 0 to 1'),
    })
    expect(await call('configure', { chat: 1, persona: 'x'.repeat(2001) })).toMatchObject({ status: 400 })
    expect(await call('switchTool', { chat: 1, name: 'none', isOn: false })).toMatchObject({ status: 400 })
    expect(await call('configure', { chat: 9, enabled: false })).toMatchObject({ status: 404 })
    expect(bot.sent).toEqual([])
    expect(texts(await ann.ask('/chat'))[0]).toMatch(/A pirate. Arr.*zh-CN.*0\.5.*echo/s)

    const asked = latch()
    bot.model.script(() => new Promise(() => asked.open()))
    await ann.mention('a slow one')
    await asked.opened
    expect(bot.model.requests[0].tools).not.toContain('echo')
    await call('configure', { chat: 1, enabled: false })
    expect((await call('turns')).rows[0].why).toBe('I dropped it, because I was switched off here.')
  })

  test("a member's memory can be read, and deleted piece by piece or whole", async () => {
    const { bot, call } = await startConsole()
    const [ann, bob] = [bot.member('ann'), bot.member('bob')]
    await ann.ask('/remember I play the oboe')
    await ann.ask('/remember I keep bees')
    await ann.ask('please keep your answers short')
    await bob.ask('/remember I row')
    expect((await call('members?chat=1')).rows).toMatchObject([
      { id: 'ann', facts: 2 },
      { id: 'bob', facts: 1 },
    ])
    const { facts, profile } = await call('memory?chat=1&user=ann')
    expect([texts(facts), profile.join()]).toEqual([['I keep bees', 'I play the oboe'], expect.stringMatching(/short/)])

    const forget = (what, user = 'ann') => call('forget', { chat: 1, user, what })
    expect(await forget(facts[0].id, 'bob')).toMatchObject({ status: 404 })
    await forget(facts[0].id)
    await forget('profile')
    expect(await call('memory?chat=1&user=ann')).toMatchObject({ facts: [{ text: 'I play the oboe' }], profile: [] })
    await forget('all')
    const left = JSON.stringify(
      await Promise.all(['memory?chat=1&user=ann', 'messages?chat=1', 'turns', 'turn?id=1'].map((path) => call(path))),
    )
    expect(left).not.toMatch(/oboe|bees|short/)
    expect(left).toContain('I row')
  })
})

test('a sensitive call is approved or denied once, and the audit log says by whom', async () => {
  const files = {
    'kick.ts': folder('kick', "return 'kicked ' + input.text", { fields: "metadata: { risk: 'sensitive' }" }),
  }
  const { bot, call } = await startConsole({ files })
  bot.model.otherwise = ({ results }) => results[0]
  for (const text of ['bob', 'carol']) {
    bot.model.script(callTool('kick', { text }))
    await bot.member('ann').ask(`kick ${text}`)
  }
  const { rows } = await call('approvals')
  expect(rows).toMatchObject([{ tool: 'kick', args: '{"text":"bob"}', askedBy: 'ann (test:ann)' }, { tool: 'kick' }])
  expect((await call('turns')).rows[0]).toMatchObject({ isWaiting: true, why: expect.stringContaining('approval') })

  await call('decide', { id: rows[0].id, ending: 'approved' })
  await call('decide', { id: rows[1].id, ending: 'denied' })
  expect(await call('decide', { id: rows[1].id, ending: 'approved' })).toMatchObject({ status: 409 })
  await bot.settle()
  expect(texts(bot.sent).filter((text) => text.startsWith('kicked'))).toEqual(['kicked bob'])
  await call('configure', { chat: 1, level: 'readonly' })
  expect((await call('decisions')).rows).toMatchObject([
    { action: 'level', subject: 'readonly' },
    { action: 'denied', decidedBy: 'console' },
    { action: 'approved', decidedBy: 'console' },
  ])
})

test("a subagent is a part of its parent's waterfall, and a goal is cleared for its owner alone", async () => {
  const agent = "{ name: 'scout', description: 'Looks around.', prompt: 'Look.', mode: 'subagent' }"
  const files = { 'scout.ts': `export const apply = (koishi, ctx) => ctx.addAgent(${agent})` }
  const { bot, call } = await startConsole({ files })
  await bot.member('ann').use('spawn_subagent', { name: 'scout', task: 'count the chairs' }, 'nine', 'Nine chairs.')
  expect((await call('subagents')).rows).toMatchObject([{ id: 't2', name: 'scout', state: 'done' }])
  expect((await call('turns')).rows).toMatchObject([{ id: 1, usage: { calls: 3 } }])
  const { id, trace, prompt } = await call('turn?id=2')
  expect([id, prompt.messages.at(-1).text]).toEqual([1, 'nine'])
  expect(trace.children).toContainEqual(expect.objectContaining({ kind: 'subagent', name: 'scout' }))

  bot.model.otherwise = never
  for (const name of ['ann', 'bob']) await bot.member(name).ask(`/goal tidy up for ${name}`)
  await call('clearGoal', { chat: 1, user: 'ann' })
  expect(await call('clearGoal', { chat: 1, user: 'ann' })).toMatchObject({ status: 404 })
  expect((await call('goals')).rows).toMatchObject([{ text: 'tidy up for bob', state: 'working' }])
})

test('an MCP server shows why it is down, and has its switch', async () => {
  const { bot, call } = await startConsole()
  await bot.member('ann').say('hi')
  writeFileSync(join(bot.dataDir, 'mcp.json'), '{"mcpServers":{"gone":{"command":"no-such-program"}}}')
  const servers = async () => (await call('tools?chat=1')).servers
  await expect.poll(servers).toMatchObject([{ state: 'down', detail: expect.stringContaining('no-such-program') }])
  await call('switchTool', { chat: 1, name: (await servers())[0].bundle, isOn: false })
  expect(await servers()).toMatchObject([{ isOn: false, offIn: 1 }])
})

test('a database that takes no writes is down, and the pages still open', async () => {
  const { bot, call, url } = await startConsole()
  const health = async () => (await send(url().replace('console/', 'healthz'))).status
  await bot.member('ann').ask('hi')
  const other = new Database(join(bot.dataDir, 'chimein.db'), { timeout: 0 })
  await expect.poll(() => other.exec('BEGIN IMMEDIATE').inTransaction).toBe(true)
  void bot.member('ann').say('anyone there?')
  await expect.poll(health).toBe(503)
  expect((await call('overview')).fault).toContain('locked')
  other.close()
  await expect.poll(health).toBe(200)
})

test('a Telegram group goes by its title', async () => {
  const telegram = await new TelegramPeer().serve()
  const { site, run } = await startSite('telegram', [telegram])
  await expect.poll(() => run.log).toContain('chimein console')
  telegram.mention('hi')
  const { call } = consoleIn(join(site.dir, 'data'))
  await expect.poll(() => call('chats')).toMatchObject({ rows: [{ chat: { name: 'Book club' } }] })
})

test('a model that is down degrades the health, and only the console says why', async () => {
  const model = await startModelServer((_, response) => void json(response, { error: { message: 'no such key' } }, 401))
  const { bot, call, url } = await startConsole({ env: model.env })
  await bot.member('ann').ask('hi')
  expect(await send(url().replace('console/', 'healthz'))).toMatchObject({
    status: 200,
    text: '{"status":"degraded","database":"ok","platforms":"ok","models":"down"}\n',
  })
  expect((await call('overview')).models[0].outage).toContain('no such key')
})

test("a folder's panel comes and goes with it, and its faults stay on its page", async () => {
  const source = (render) => `export function apply(koishi, ctx) {
    ctx.addPanel({ title: 'Dice', render: ${render} })
  }`
  const { bot, call } = await startConsole({ files: { 'dice.ts': source("() => [{ type: 'text', text: 'one' }]") } })
  const panel = () => call('panel?id=dice:Dice')
  expect((await panel()).blocks).toEqual([{ type: 'text', text: 'one' }])
  expect(await call('press', { id: 'dice:Dice', action: 'toString' })).toMatchObject({ status: 404 })
  bot.writeFile('dice.ts', source("() => [{ type: 'html', html: '<b>' }]"))
  await expect.poll(async () => (await panel()).error).toContain('render must give a list of blocks')
  bot.writeFile('dice.ts', source("() => { throw new Error('no dice') }"))
  await expect.poll(async () => (await panel()).error).toMatch(/dice\.ts:2: no dice/)
  expect((await call('shell')).panels).toHaveLength(1)
  bot.writeFile('dice.ts', 'export function apply() {}')
  await expect.poll(async () => (await call('shell')).panels).toEqual([])
})
