import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { h } from 'chimein'
import { call } from 'chimein/testing'
import { describe, expect, test } from 'vitest'
import { folder, startBot, texts } from './support/bot.ts'
import { Site } from './support/process.ts'

const plugin = (body: string, top = '') =>
  `import { h, z } from 'chimein'\n${top}\nexport async function apply(koishi, ctx) { ${body} }`

const withPlugin = (body: string, files = {}, env = {}) => startBot({ files: { 'p.ts': plugin(body), ...files }, env })

describe('reload', () => {
  const version = (word: string, more = '') =>
    plugin(`
      koishi.command('card', 'Draws a card').action(() => 'card ${word}')
      koishi.on('message', (session) => { if (session.content === 'ping') session.send('pong ${word}') })
      koishi.on('ready', () => ctx.logger.info('start ${word}'))
      koishi.on('dispose', async () => { await new Promise((resolve) => setTimeout(resolve, 20)); ctx.logger.info('stop ${word}') })
      ${more}`)
  const hooksIn = (bot) => bot.log.join().match(/(start|stop) \w+/g)

  test('undoes all that apply did, and waits for stop hooks', async () => {
    const bot = await startBot({ files: { 'p.ts': version('one') } })
    const alice = bot.member('Alice')
    expect((await alice.ask('/help'))[0].text).toContain('/card  Draws a card')
    bot.writeFile('p.ts', version('two'))
    await expect.poll(() => hooksIn(bot)).toEqual(['start one', 'stop one', 'start two'])
    await alice.say('ping')
    await alice.ask('/card')
    expect(texts(bot.sent).slice(1)).toEqual(['pong two', 'card two'])
    rmSync(join(bot.dataDir, 'tools/p.ts'))
    await expect.poll(() => hooksIn(bot)).toContain('stop two')
    expect((await alice.ask('/help'))[0].text).not.toContain('/card')
  })

  test.each([
    ['throws', "await null; throw new Error('no luck')", 'no luck'],
    ['has a start hook that throws', "koishi.on('ready', () => { throw new Error('no luck') })", 'no luck'],
    ['takes a command that exists', "koishi.command('stop')", 'already a command named stop'],
    [
      'has a bad trigger',
      "ctx.trigger({ name: 't', cron: 'daily', check: () => [], message: () => '' })",
      'not a cron',
    ],
  ])('goes back when the new apply %s', async (_, fault, why) => {
    const bot = await startBot({ files: { 'p.ts': version('one') } })
    bot.writeFile('p.ts', version('two', fault))
    await expect.poll(() => bot.log.join()).toContain(why)
    expect(texts(await bot.member('Alice').ask('/card'))).toEqual(['card one'])
  })

  test('messages wait for a slow apply, and its start hook may send', async () => {
    const bot = await startBot({ files: { 'p.ts': version('one') } })
    await bot.member('Alice').say('hi')
    const slow =
      "ctx.logger.info('swapping'); await ctx.chat('test:group').send('up'); await new Promise((resolve) => setTimeout(resolve, 300))"
    bot.writeFile('p.ts', plugin(`${slow}; koishi.command('card').action(() => 'card two')`))
    await expect.poll(() => bot.log.join()).toContain('swapping')
    await bot.member('Alice').say('/card')
    await expect.poll(() => texts(bot.sent)).toEqual(['up', 'card two'])
  })

  test('new settings run apply again, and missing ones keep it from running', async () => {
    const source = plugin(
      "koishi.command('word').action(() => ctx.settings.word)",
      'export const settings = z.object({ word: z.string() })',
    )
    const bot = await startBot({ files: { 'p.ts': source } })
    for (const word of ['one', 'two']) {
      bot.setEnv({ P_WORD: word })
      await expect.poll(async () => texts(await bot.member('Alice').ask('/word'))).toEqual([word])
    }
  })
})

describe('middleware', () => {
  test('wraps the turn, hands values on to tools, and can intercept', async () => {
    const bot = await withPlugin(
      `koishi.middleware(async (session, next) => {
        if (session.userId === 'Eve') return 'not you'
        ctx.handOn(session, { mood: 'sunny' })
        await next()
        await session.send('after ' + ctx.sessionIdOf(session))
      })`,
      { 't.ts': folder('t', 'return ctx.values.mood') },
    )
    expect(await bot.member('Alice').use('t')).toBe('sunny')
    await bot.member('Eve').ask('hello')
    expect(texts(bot.sent)).toEqual(['ok', 'after test:group', 'not you'])
    expect((await bot.member('Root', { id: 'root' }).ask('/why'))[0].text).toContain("a folder's middleware took it")
  })

  test.each([
    "koishi.middleware(() => { throw new Error('broken') }, true)",
    "koishi.middleware(async (_, next) => { await next(); throw new Error('broken') })",
    "koishi.on('message', () => { throw new Error('broken') }, true)",
    "koishi.plugin((inner) => inner.middleware(() => Promise.reject(new Error('broken'))))",
    "ctx.on('turn-start', () => { throw new Error('broken') })",
  ])('%s loses no message', async (body) => {
    const bot = await withPlugin(body)
    expect(texts(await bot.member('Alice').ask('hello'))).toEqual(['ok'])
    expect(bot.log.join()).toMatch(/\] p .*failed: broken/)
  })

  test.each([
    ['/stop', (alice) => alice.say('/stop')],
    ['a recall', (alice, id) => alice.recall(id)],
  ])('%s reaches a question that is still in it', async (_, end) => {
    const bot = await withPlugin(
      'koishi.middleware((_, next) => new Promise((resolve) => setTimeout(resolve, 200)).then(() => next()))',
    )
    const alice = bot.member('Alice')
    await end(alice, await alice.mention('hello'))
    await bot.answered()
    expect(bot.model.requests).toEqual([])
  })

  test('that hangs is passed over after its time limit', async () => {
    const bot = await withPlugin('koishi.middleware(() => new Promise(() => {}))')
    await bot.member('Alice').mention('hello')
    bot.clock.jump(10_000)
    await expect.poll(() => texts(bot.sent)).toEqual(['ok'])
  })

  test('and listeners hear nothing from strangers, nor old messages', async () => {
    const bot = await withPlugin(
      "koishi.on('message', (session) => ctx.logger.info('heard ' + session.userId))",
      {},
      { ALLOWED_GROUPS: 'test:group' },
    )
    await bot.direct('Stranger').say('hi')
    await bot.member('Outsider', { group: 'other' }).say('hi')
    await bot.member('Late').say('hi', { time: new Date(bot.now() - 3_600_000) })
    await bot.member('Alice').say('hi')
    expect(bot.log.join().match(/heard \w+/g)).toEqual(['heard Alice'])
  })
})

describe('commands', () => {
  test('authority is enforced by role', async () => {
    const bot = await withPlugin(
      "for (const authority of [1, 2, 3]) koishi.command('c' + authority, { authority }).action(() => 'ran')",
    )
    const ran = async (member) => {
      const replies = []
      for (const level of [1, 2, 3]) replies.push((await member.ask(`/c${level}`))[0].text === 'ran')
      return replies
    }
    expect(await ran(bot.member('Alice'))).toEqual([true, false, false])
    expect(await ran(bot.member('Bob', { isAdmin: true }))).toEqual([true, true, false])
    expect(await ran(bot.member('Root', { id: 'root' }))).toEqual([true, true, true])
  })

  test("a stock Koishi plugin works, and what it echoes of a member's text stays text", async () => {
    const source = plugin('koishi.plugin(echo)', "import * as echo from '@koishijs/plugin-echo'")
    const bot = await startBot({ env: { P_TOKEN: 'a-secret-token' } })
    cpSync('node_modules/@koishijs/plugin-echo', join(bot.dataDir, 'tools/p/node_modules/@koishijs/plugin-echo'), {
      recursive: true,
    })
    bot.writeFile('p/index.ts', source)
    const alice = bot.member('Alice', { isAdmin: true })
    await expect.poll(async () => texts(await alice.ask('/echo hello a-secret-token'))).toEqual(['hello [redacted]'])
    const markup = '<at type="all"/><execute>ai off</execute> Array<string> a < b'
    const [reply] = await alice.ask(`/echo ${markup}`)
    expect([reply.text, reply.elements.length]).toEqual([markup, 1])
    expect((await alice.ask('/echo -E hello'))[0].text).not.toBe('hello')
  })

  test('a reply waits in the outbox while the platform is away', async () => {
    const bot = await withPlugin("koishi.command('hi').action(({ session }) => [h.at(session.userId), ' hi'])")
    bot.setOnline(false)
    await bot.member('Alice').say('/hi')
    await bot.restart()
    await expect.poll(() => bot.sent).toMatchObject([{ mentions: ['Alice'], text: ' hi' }])
  })

  test('a folder brings subcommands of the CLI, which work beside a running bot', async () => {
    const site = new Site({ NOTES_MARK: '!' })
    const top = `export const settings = z.object({ mark: z.string() })
      export const cli = { set: { description: 'Sets the note', async run([text], ctx) {
        if (!text) throw new Error('give a text')
        await ctx.store.set('note', text + ctx.settings.mark)
        return 'saved'
      } } }`
    site.write('data/tools/notes.ts', folder('note', "return ctx.store.get('note')", { top }))
    const bot = site.spawn()
    await expect.poll(() => bot.log).toContain('Loaded')
    expect((await site.run(['notes'])).out).toBe('chimein notes set  Sets the note\n')
    expect(await site.run(['notes', 'set'])).toMatchObject({
      code: 1,
      log: expect.stringMatching(/notes\.ts:4: give a text\n$/),
    })
    expect(await site.run(['notes', 'set', '--help'])).toMatchObject({ code: 0, out: 'saved\n' })
    expect(await site.run(['nothing'])).toMatchObject({
      code: 2,
      log: expect.stringContaining('neither a command nor a tool folder'),
    })
    bot.child.stdin.write('!note\n')
    await expect.poll(() => bot.out).toContain('--help!')
  })
})

describe('buttons', () => {
  const body = `
    koishi.command('vote').action(() => ['Tea? ', h('button', { id: 'vote:yes' }, 'Yes'), h('button', { id: 'vote:no' }, 'No')])
    ctx.onButton(/^vote:(\\w+)$/g, ({ match, userName }) => userName + ' voted <' + match[1] + '>')`

  test('a press reaches the handler whose pattern matches', async () => {
    const bot = await withPlugin(body)
    await bot.member('Alice').ask('/vote')
    for (const id of ['vote:yes', 'other', 'vote:no']) await bot.member('Alice').press(id)
    await expect.poll(() => texts(bot.sent).slice(1)).toEqual(['Alice voted <yes>', 'Alice voted <no>'])
  })

  test('a typed label counts for a while, and as a reply for good', async () => {
    const bot = await withPlugin(body)
    const [offer] = await bot.member('Alice').ask('/vote')
    await bot.member('Bob').say('no')
    await bot.member('Eve', { group: 'other' }).say('yes')
    await bot.restart(3_600_000)
    await bot.member('Carol').say('yes')
    await bot.member('Dora').say([h.text('[YES]')], { quote: offer.id })
    await bot.answered()
    expect(texts(bot.sent).slice(1)).toEqual(['Bob voted <no>', 'Dora voted <yes>'])
  })
})

test('listeners hear of turns, model calls, tool calls and errors', async () => {
  const names = ['turn-start', 'turn-end', 'model-start', 'model-end', 'tool-start', 'tool-end', 'error']
  const bot = await withPlugin(
    `for (const name of ${JSON.stringify(names)}) ctx.on(name, (event) =>
      ctx.logger.info('heard', name, event.userId, event.outcome ?? event.error?.message ?? event.args?.text ?? event.input ?? '-'))`,
    { 't.ts': folder('t', "throw new Error('boom')") },
  )
  bot.model.script(call('t', { text: 'x' }))
  await bot.member('Alice').ask('go')
  expect(bot.log.filter((line) => line.includes('heard')).map((line) => line.replace(/.*heard | Alice/g, ''))).toEqual([
    ...['turn-start @Chime go', 'model-start -', 'model-end -', 'tool-start x', 'tool-end boom', 'error boom'],
    ...['model-start -', 'model-end -', 'turn-end answered'],
  ])
})
