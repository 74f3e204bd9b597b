import { statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { folder, latch } from './support/bot.ts'
import { says } from './support/model-server.ts'
import { onebotSite, Site } from './support/process.ts'

const STACK_TRACE = /^\s+at /m

describe('the terminal', () => {
  test('answers piped lines in order with no settings, calls tools, and exits 0', async () => {
    const site = new Site()
    site.write('data/tools/who.ts', folder('who', 'return [input.text, ctx.userName, ctx.role, ctx.sessionId].join()'))
    const lines = [
      'hello',
      '',
      '!who {"text":"你好\\u001b[2J"}',
      ':as Bob admin',
      ':chat club',
      ':say chatter',
      '!who',
      ':as Eve',
      '!who',
      ':dm',
      '!who {',
      '/ai',
    ]
    const { code, out } = await site.run(['start'], lines.join('\r\n'))
    expect(code).toBe(0)
    expect(out.split('Chime: ').slice(1)).toEqual([
      expect.stringContaining('I am the offline model'),
      'who gave: 你好[2J,you,superuser,terminal:group\n',
      'who gave: ,Bob,admin,terminal:club\n',
      'who gave: ,Eve,member,terminal:club\n',
      expect.stringContaining('not a JSON object'),
      'I am on in this chat. Model: offline.\n',
    ])
  })

  test('speaks Chinese where the system does', async () => {
    const { out } = await new Site({ BOT_LOCALE: '' }).run(['start'], '你好', { LANG: 'zh_CN.UTF-8' })
    expect(out).toContain('我是离线模型')
  })
})

describe('.env', () => {
  test.each([
    [
      { MODEL_CONCURRENCY: 'many' },
      'MODEL_CONCURRENCY must be a whole number from 1 up, but is "many". Example: MODEL_CONCURRENCY=64',
    ],
    [{ BOT_TIMEZONE: 'Beijing' }, 'BOT_TIMEZONE must be an IANA time zone'],
    [{ SUPERUSERS: '12345' }, 'SUPERUSERS must list platform:userId'],
    [{ MODEL_BASE_URL: 'api.example.org/v1' }, 'MODEL_BASE_URL must be an http'],
    [{ MODEL_API_KEY: 'sk-0123456789' }, 'MODEL_NAME must name the model'],
    [{ ADAPTERS: 'onebot' }, 'ONEBOT_SELF_ID must be set'],
  ])('%j stops the start', async (settings, message) => {
    const { code, log } = await new Site(settings).run()
    expect([code, log]).toEqual([1, expect.stringContaining(message)])
    expect(log).not.toMatch(STACK_TRACE)
  })

  test('reads as people save it, under the real environment', async () => {
    const site = new Site()
    site.write(
      '.env',
      '\ufeffbot_name = "小铃" # its name\r\n\r\nexport MODEL_PROVIDER=Offline\r\nBOT_LOCALE=ZH-cn\r\nSERVER_PORT=0\r\nMODEL_CONCURRENCY=\r\nCOMMAND_PREFIX=!\r\n',
    )
    const { out, log } = await site.run(['start'], '?ai', { COMMAND_PREFIX: '?' })
    expect([out, log.replace(/.*console.*\n/, '')]).toEqual(['小铃: 我在这里已开启。模型：offline。\n', ''])
  })

  test('names misspelt settings, lines that set nothing, and another encoding', async () => {
    const site = new Site()
    site.write(
      'data/tools/t.ts',
      folder('t', undefined, { top: 'export const settings = z.object({ baseUrl: z.string().optional() })' }),
    )
    site.write('.env', 'MODLE_NAME=x\nT_BASEURL=x\nBOT_NAME＝x\nSOMETHING_ELSE=x\nSERVER_PORT=0\n')
    const { log } = await site.run()
    expect(log.match(/\[W\] chimein .*/g).map((line) => line.slice(12))).toEqual([
      'MODLE_NAME is not a setting. Did you mean MODEL_NAME?',
      'T_BASEURL is not a setting. Did you mean T_BASE_URL?',
      'Line 3 of .env is ignored: it is not NAME=value.',
    ])
    site.write('.env', Buffer.from('\ufeffBOT_NAME=x', 'utf16le'))
    expect((await site.run()).log).toContain('it is not UTF-8')
  })

  test("an edit reaches folders at once, and asks for a restart for the host's own", async () => {
    const site = new Site()
    site.write(
      'data/tools/t.ts',
      folder('t', 'return ctx.settings.word', { top: 'export const settings = z.object({ word: z.string() })' }),
    )
    const run = site.spawn()
    run.child.stdin.write('/tools\n')
    await expect.poll(() => run.out).toContain('T_WORD')
    site.setEnv({ T_WORD: 'fresh', BOT_NAME: 'Other' })
    await expect.poll(() => run.log).toContain('Restart the bot to use the new BOT_NAME')
    run.child.stdin.write('!t\n')
    await expect.poll(() => run.out).toContain('t gave: fresh')
  })
})

describe('the data folder', () => {
  test('is refused while another bot owns it, and free once that one is killed', async () => {
    const site = new Site()
    const first = site.spawn()
    first.child.stdin.write('hello\n')
    await expect.poll(() => first.out).toContain('offline')
    expect(await site.run()).toMatchObject({ code: 3, log: expect.stringMatching(/^Another Chimein process.*\n$/) })
    expect(statSync(join(site.dir, 'data/chimein.db')).mode & 0o077).toBe(0)
    await first.kill()
    expect((await site.run()).code).toBe(0)
  })

  test.each([
    "UPDATE schema_versions SET version = 99 WHERE part = 'history'",
    "INSERT INTO schema_versions VALUES ('future', 1)",
  ])('is refused after a newer release did: %s', async (change) => {
    const site = new Site()
    await site.run()
    site.sql(change)
    expect(await site.run()).toMatchObject({
      code: 1,
      log: expect.stringMatching(/^\S+ was written by a newer release.*\n$/),
    })
  })

  test('that holds something else as its database is left alone', async () => {
    const site = new Site()
    site.write('data/chimein.db', 'not a database, but worth keeping')
    expect(await site.run()).toMatchObject({
      code: 1,
      log: expect.stringMatching(/^Can't open \S+chimein\.db: file is not a database\n$/),
    })
    expect(site.read('data/chimein.db')).toBe('not a database, but worth keeping')
  })
})

test("a folder's stray errors are logged under its name, and the bot goes on", async () => {
  const site = new Site()
  const top = "import { readFile } from 'node:fs/promises'\nsetTimeout(() => { throw new Error('from a timer') })"
  site.write(
    'data/tools/sloppy.ts',
    folder('sloppy', "Promise.reject('a bare string'); readFile('no-such-file'); return 'ran'", { top }),
  )
  const run = site.spawn()
  run.child.stdin.write('!sloppy\n')
  for (const words of ['from a timer', 'a bare string', 'ENOENT'])
    await expect.poll(() => run.log).toContain(`sloppy Uncaught error: ${words}`)
  run.child.stdin.end('/ai\n')
  expect([await run.ended, run.out]).toEqual([0, expect.stringContaining('I am on')])
})

test('SIGTERM lets a running turn finish, keeps a new one for the next start, and exits 0', async () => {
  const { qq, model, start } = await onebotSite()
  const slow = latch()
  model.answer = ({ asked }) => (asked.endsWith('first') ? slow.opened.then(() => says('one')) : says('two'))
  const run = await start()
  qq.mention('first')
  qq.mention('second')
  await expect.poll(() => model.requests.length).toBe(1)
  const ended = run.kill('SIGTERM')
  await expect.poll(() => run.log).toContain('Stopping')
  slow.open()
  expect([await ended, qq.texts]).toEqual([0, ['one']])
  await start()
  await expect.poll(() => qq.texts).toEqual(['one', 'two'])
})
