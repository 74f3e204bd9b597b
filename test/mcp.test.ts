import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { createBot } from 'chimein/host'
import { call } from 'chimein/testing'
import { describe, expect, onTestFinished, test } from 'vitest'
import { folder } from './support/bot.ts'
import { everything, filesystem, isAlive, mcpBot, odd, serveEverything } from './support/mcp.ts'
import { Site } from './support/process.ts'

const SECRET = 'sk-live-0123456789'

function notesIn(dataDir: string) {
  const dir = join(dataDir, 'notes')
  mkdirSync(dir, { recursive: true })
  writeFileSync(join(dir, 'menu.txt'), 'soup')
  return dir
}

describe('the reference servers', () => {
  test('tools pass the globs and maxTools, and only those that say they read run under readonly', async () => {
    const rules = { allowedTools: ['READ_*', 'files__write_file', 'raed_*'], blockedTools: ['*media*'] }
    const { bot, root, write, offered, until } = await mcpBot((dir) => ({ files: filesystem(notesIn(dir), rules) }), {
      env: { PERMISSION_LEVEL: 'readonly' },
    })
    await until(/✓ files: connected, 4 of \d+ tools.*\n.*"raed_\*" matches none/)
    const dir = notesIn(bot.dataDir)
    expect(await root.use('files__read_text_file', { path: join(dir, 'menu.txt') })).toBe('soup')
    expect(await root.use('files__read_text_file', {})).toMatch(/^Error: .*path/s)
    expect(await root.use('files__write_file', { path: join(dir, 'new'), content: 'x' })).toMatch(/readonly/)
    expect(await root.use('files__list_directory', { path: dir })).toMatch(/no tool named/)
    expect(existsSync(join(dir, 'new'))).toBe(false)
    expect((await root.ask('/mcp FILES'))[0].text).toMatch(/read_text_file \(read\)\nfiles__write_file \(sensitive\)/)

    write({ files: filesystem(dir, { maxTools: 2 }) })
    await until(/2 of \d+ tools.*\n.*only the first 2/)
    expect(await offered()).toEqual(['files__read_file', 'files__read_text_file'])
  })

  test('a child gets only what its entry names, and secrets show nowhere', async () => {
    const env = { SERVICE_KEY: `\${WIKI}`, LITERAL_TOKEN: 'written-in-the-file', MODE: `\${UNSET:-production}` }
    const { bot, root, until } = await mcpBot({ all: everything({ env }) }, { env: { WIKI: SECRET, OTHER: 'x' } })
    await until(/✓ all/)
    const { HOME, LOGNAME, PATH, SHELL, TERM, USER, ...rest } = JSON.parse(await root.use('all__get-env'))
    expect(rest).toEqual({ SERVICE_KEY: '[redacted]', LITERAL_TOKEN: '[redacted]', MODE: 'production' })

    const reply = await root.use('all__get-tiny-image')
    expect(reply).toMatch(/\[a picture, which was sent to the chat\]/)
    expect(reply.length).toBeLessThan(300)
    expect(root.heard.flatMap(({ pictures }) => pictures).map((bytes) => bytes.toString('latin1', 1, 4))).toEqual([
      'PNG',
    ])

    await bot.stop()
    expect(readFileSync(join(bot.dataDir, 'chimein.db'), 'latin1')).not.toMatch(/sk-live|written-in-the-file/)
  })

  test.each([
    ['streamableHttp', { type: 'streamable-http' }],
    ['sse', { transport: 'SSE' }],
  ] as const)('%s works, named or not, and comes back by itself', async (transport, named) => {
    const { url, port, stop } = await serveEverything(transport)
    const { root, offered, until } = await mcpBot({ named: { url, ...named }, found: { url } })
    await until(/✓ named.*\n✓ found/)
    expect(await root.use('found__get-sum', { a: 2, b: 3 })).toMatch(/is 5/)
    await stop()
    await until(/✗ named: down.*✗ found: down/s)
    expect(await offered()).toEqual([])
    await serveEverything(transport, port)
    await until(/✓ named.*\n✓ found/)
    expect(await root.use('named__echo', { message: 'again' })).toMatch(/again/)
  })

  test('a big server folds by itself, and a chat can switch it off', async () => {
    const { bot, root, offered, until } = await mcpBot((dir) => ({ files: filesystem(notesIn(dir)) }), {
      env: { TOOL_SCHEMA_BYTES: '4000' },
      files: { 'small.ts': folder('small') },
    })
    await until(/✓ files/)
    bot.model.script(call('open_tools', { names: ['mcp:files'] }))
    await root.ask('look')
    const [before, after] = bot.model.requests
    expect(before.text).toMatch(/mcp:files: .*list_directory/)
    expect(before.tools.filter((name) => /small|files/.test(name))).toEqual(['small'])
    expect(after.tools).toContain('files__read_text_file')
    await root.ask('/chat tools off Files')
    expect(await root.use('files__list_allowed_directories')).toMatch(/no tool named/)
    expect(await offered()).toEqual([])
  })
})

test('a call that the server has not marked waits for approval, across a restart, and for that entry alone', async () => {
  const { bot, root, write, until } = await mcpBot((dir) => ({ files: filesystem(notesIn(dir)) }))
  const dir = notesIn(bot.dataDir)
  async function askToWrite(name: string) {
    await until(/✓ files/)
    bot.model.script(call('files__write_file', { path: join(dir, name), content: 'x' }))
    const before = root.heard.length
    await root.mention('write it')
    await expect.poll(() => root.heard[before]?.text).toContain('/approve')
  }
  await askToWrite('first')
  await bot.restart()
  expect(existsSync(join(dir, 'first'))).toBe(false)
  await root.mention('/approve')
  await expect.poll(() => bot.model.requests.at(-1).results[0]).toMatch(/Successfully wrote/)
  await bot.answered()

  await askToWrite('second')
  write({ files: filesystem(dir, { access: 'everyone' }) })
  await until(/✓ files.*for everyone/)
  await root.ask('/approve')
  await bot.answered()
  expect(['first', 'second'].map((name) => existsSync(join(dir, name)))).toEqual([true, false])
})

test('access decides who is offered a server, and where', async () => {
  const only = (access?: string) => odd({ access, allowedTools: ['pid'] })
  const { bot, root, offered, status, until } = await mcpBot({ a: only(), b: only('Superusers'), c: only('everyone') })
  await until(/✓ a.*✓ b.*✓ c/s)
  const admin = bot.member('Ann', { isAdmin: true })
  const askers = [root, bot.member('Root', { id: 'root' }), admin, bot.direct('Ann')]
  const offers = []
  for (const asker of askers) offers.push((await offered(asker)).join(' '))
  expect(offers).toEqual(['a__pid b__pid c__pid', 'b__pid c__pid', 'c__pid', 'c__pid'])
  expect(await admin.use('b__pid')).toMatch(/no tool named/)
  expect((await admin.ask('/mcp a'))[0].text).not.toContain('a__pid')
  expect((await admin.ask('/mcp restart c'))[0].text).toMatch(/Only a superuser/)
  expect([await status(), await status(admin)].map((text) => text.includes('left out'))).toEqual([true, false])
})

test('odd tools and results cost only themselves', async () => {
  const entry = (cwd: string) => ({ odd: odd({ cwd, env: { API_KEY: SECRET }, timeoutSeconds: 500 }) })
  const { bot, root, until } = await mcpBot(entry)
  await until(/✓ odd.*\n.*1 of its tools are left out/)
  expect(await root.use('odd__fail', { word: 'x' })).toBe('Error: the key [redacted] was refused')

  const give = (result: object) => root.use('odd__give.back', { result })
  const data = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
  const picture = { type: 'image', mimeType: 'image/jpeg', data }
  const loose = [{ type: 'text', text: 'kept', annotations: null }, { type: 'video' }]
  expect(await give({ content: loose, structuredContent: null, isError: null })).toBe(
    'kept\n[unknown content, not shown]',
  )
  expect(await give({ content: [] })).toBe('Done, with no output.')
  expect(await give({ content: [], structuredContent: { a: 1 } })).toBe('{"a":1}')
  expect(await give({ content: [{ type: 'resource', resource: { uri: 'a://b', text: 'inner' } }] })).toBe('inner')
  expect(await give({ content: [{ ...picture, data: btoa('<svg/>') }] })).toMatch(/not sent: it is no PNG/)
  expect(await give({ content: [{ ...picture, annotations: { audience: ['assistant'] } }] })).toMatch(/not sent/)
  expect((await give({ content: Array(5).fill(picture) })).match(/was sent/g)).toHaveLength(4)
  expect(root.heard.flatMap(({ pictures }) => pictures)).toHaveLength(4)

  await root.use('odd__grow')
  await until(/7 of 8 tools/)
  expect(await root.use('odd__grown')).toBe('new')

  // Once the server has answered the second call, it has the first.
  bot.model.script({
    calls: [{ name: 'odd__hang' }, { name: 'odd__give.back', args: { result: { content: [picture] } } }],
  })
  await root.mention('wait')
  await expect.poll(() => root.heard.flatMap(({ pictures }) => pictures)).toHaveLength(5)
  bot.clock.jump(500_000)
  await bot.answered()
  expect(bot.model.requests.at(-1).results[0]).toMatch(/timed out after 500 s/)
  await expect.poll(() => existsSync(join(bot.dataDir, 'cancelled'))).toBe(true)
})

test('a server that dies comes back, and so does one that is restarted', async () => {
  const { root, until } = await mcpBot({ odd: odd({ sendPictures: false }) })
  await until(/✓ odd/)
  const pids = [await root.use('odd__pid')]
  expect(await root.use('odd__crash')).toMatch(/went away during the call.*exited with code 3/)
  await until(/✓ odd/)
  pids.push(await root.use('odd__pid'))
  await root.ask('/mcp restart odd')
  await until(/✓ odd/)
  pids.push(await root.use('odd__pid'))
  expect(pids.map(Number).map(isAlive)).toEqual([false, false, true])
})

test('a slow server delays nothing. After a restart its tools are offered at once, and a call waits for it', async () => {
  const { bot, root, offered, status, until } = await mcpBot((dir) => {
    writeFileSync(join(dir, 'hold'), '')
    return { odd: odd({ env: { HOLD_FILE: join(dir, 'hold'), API_KEY: SECRET } }) }
  })
  const hold = join(bot.dataDir, 'hold')
  expect([await offered(), await status()]).toEqual([[], '… odd: connecting'])
  rmSync(hold)
  await until(/✓ odd/)
  await bot.stop()
  expect(readFileSync(join(bot.dataDir, 'chimein.db'), 'latin1')).toContain('Uses [redacted]')

  writeFileSync(hold, '')
  await bot.start()
  expect(await offered()).toContain('odd__pid')
  bot.model.script(() => {
    rmSync(hold)
    return call('odd__pid')
  })
  await root.ask('now')
  expect(bot.model.requests.at(-1).results[0]).toMatch(/^\d+$/)
})

test('edits of mcp.json and .env are live, and touch only the servers that they change', async () => {
  const keyed = odd({ env: { API_KEY: `\${ODD_KEY}` } })
  const { bot, root, write, status, until } = await mcpBot({ kept: odd(), keyed, off: odd({ disabled: true }) })
  await until(/✓ kept.*✗ keyed.*it needs ODD_KEY in \.env\n– off: switched off/s)
  const kept = await root.use('kept__pid')
  bot.setEnv({ ODD_KEY: SECRET })
  await until(/✓ keyed/)
  const keyedPid = Number(await root.use('keyed__pid'))

  write(`{ "mcpServers": {\n "a": { "env": { "KEY": ${SECRET} } } } }`)
  await until(/can't be read.*\n.*line 2, column 25.*✓ kept.*✓ keyed/s)
  write({ kept: odd() })
  await expect.poll(() => isAlive(keyedPid)).toBe(false)
  expect(await root.use('kept__pid')).toBe(kept)
  rmSync(join(bot.dataDir, 'mcp.json'))
  await until(/No MCP servers yet/)
  await expect.poll(() => isAlive(Number(kept))).toBe(false)
  expect([await status(), ...bot.log, ...root.heard.map(({ text }) => text)].join()).not.toContain(SECRET)
})

test("a server that can't start says why, without its secrets", async () => {
  const script = "console.error('Bad key', process.argv[2]); process.exit(2)"
  const { bot, status, until } = await mcpBot({
    dies: { command: process.execPath, args: ['-e', script, '--', '--api-key', SECRET] },
    absent: { command: 'no-such-program -y x' },
  })
  await until(
    /exited with code 2. It said: Bad key \[redacted\].*no program "no-such-program -y x". Its arguments go in/s,
  )
  expect(await status(bot.member('Ann'))).toBe('✗ dies: down, and I keep trying\n✗ absent: down, and I keep trying')
  await expect.poll(() => bot.log.join()).toContain('Bad key [redacted]')
  expect(bot.log.join()).not.toContain(SECRET)
})

test('headers are sent, a call that meets a forgotten session runs in a new one, and a cut one is not repeated', async () => {
  const sessions = new Map<string, StreamableHTTPServerTransport>()
  let runs = 0
  const http = createServer(async (request, response) => {
    if (request.headers.authorization !== `Bearer ${SECRET}`) return response.writeHead(401).end()
    if (request.method === 'GET') return response.writeHead(405).end()
    const id = request.headers['mcp-session-id'] as string
    if (id) return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end()
    const server = new McpServer({ name: 'counter', version: '1' })
    server.registerTool('count', {}, () => ({ content: [{ type: 'text', text: `${++runs} for ${SECRET}` }] }))
    server.registerTool('cut', {}, () => new Promise(() => http.closeAllConnections()))
    const transport = new StreamableHTTPServerTransport({
      enableJsonResponse: true,
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    })
    await server.connect(transport)
    await transport.handleRequest(request, response)
  }).listen(0, '127.0.0.1')
  onTestFinished(() => http.close().closeAllConnections())
  await once(http, 'listening')
  const url = `http://127.0.0.1:${http.address().port}/mcp`
  const { root, until } = await mcpBot(
    { web: { url, headers: { Authorization: `Bearer ${SECRET}` } }, keyless: { url } },
    { env: { PERMISSION_LEVEL: 'full' } },
  )
  await until(/✓ web.*✗ keyless.*status 401. Check the key/s)
  sessions.clear()
  expect(await root.use('web__count')).toBe('1 for [redacted]')
  expect(await root.use('web__cut')).toContain('may have taken effect')
})

describe.skipIf(process.platform === 'win32')('no process outlives', () => {
  test.each(['SIGTERM', 'SIGKILL', 'its entry'] as const)('%s', async (end) => {
    const site = new Site()
    const { command, args } = odd()
    // Behind a wrapper that passes no signal on, as with npx.
    const entry = { command: 'sh', args: ['-c', '"$@"; true', 'sh', command, ...args], env: { PIDS_FILE: 'pids' } }
    site.write('data/mcp.json', JSON.stringify({ mcpServers: { odd: entry } }))
    const run = site.spawn()
    await expect.poll(() => run.log).toContain('Connected')
    run.child.stdin.write('!odd__pid {}\n')
    const pids: number[] = JSON.parse(site.read('pids'))
    await expect.poll(() => run.out).toContain(String(pids[0]))
    expect(pids.map(isAlive)).toEqual([true, true, true])
    if (end === 'its entry') site.write('data/mcp.json', '{}')
    else await run.kill(end)
    if (end !== 'SIGTERM') await expect.poll(() => pids.filter(isAlive), { interval: 200 }).toEqual([])
    expect(pids.filter(isAlive)).toEqual([])
  })
})

describe('a server in code', () => {
  const source = (word: string) => `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { z } from 'chimein'
export async function apply(koishi, ctx) {
  const server = new McpServer({ name: 'greeter', version: '1' })
  const about = { inputSchema: { who: z.string() }, annotations: { readOnlyHint: true } }
  server.registerTool('greet', about, ({ who }) => ({ content: [{ type: 'text', text: '${word} ' + who }] }))
  await ctx.addMcpServer('greeter', server, { access: 'everyone' })
}`

  test('comes and goes with its folder', async () => {
    const { bot, until } = await mcpBot({}, { files: { 'hello.ts': source('Hello') } })
    const greet = () => bot.member('Ann').use('greeter__greet', { who: 'Ann' })
    await until(/✓ greeter/)
    expect(await greet()).toBe('Hello Ann')
    bot.writeFile('hello.ts', source('Hi'))
    await expect.poll(() => bot.log.join()).toContain('Reloaded')
    expect(await greet()).toBe('Hi Ann')
    bot.writeFile('hello.ts', source('Hey').replace('access', 'acess'))
    await expect.poll(() => bot.log.join()).toMatch(/greeter can't be added: .*acess/)
    await until(/✓ greeter/)
    expect(await greet()).toBe('Hi Ann')
    rmSync(join(bot.dataDir, 'tools/hello.ts'))
    await until(/No MCP servers/)
  })

  test('can be given to the library', async () => {
    const server = new McpServer({ name: 'clock', version: '1' })
    server.registerTool('now', { annotations: { readOnlyHint: true } }, () => ({
      content: [{ type: 'text', text: 'noon' }],
    }))
    const bot = createBot({ env: { DATA_DIR: join(new Site().dir, 'data') } })
    await bot.addMcpServer('clock', server, { access: 'everyone' })
    await bot.start()
    onTestFinished(() => bot.stop())
    await expect.poll(() => bot.callTool('clock__now')).toMatchObject({ status: 'ok', result: 'noon' })
    await bot.stop()
    expect(server.isConnected()).toBe(false)
  })
})
