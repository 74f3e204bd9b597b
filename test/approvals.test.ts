import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { h } from 'chimein'
import { call } from 'chimein/testing'
import { describe, expect, test } from 'vitest'
import { folder, latch, startBot, texts } from './support/bot.ts'
import { callsTool, says } from './support/model-server.ts'
import { onebotSite } from './support/process.ts'
import { agentFile, counted, runsOf } from './support/rights.ts'

const MINUTE = 60_000

async function waiting({ args = { text: 'all' }, files = {}, env = {}, first = call('wipe', args) } = {}) {
  const bot = await startBot({ files: { 'wipe.ts': counted('wipe', 'sensitive'), ...files }, env })
  bot.model.otherwise = ({ results }) => results.join('|') || 'plain'
  const [alice, root] = [bot.member('Alice'), bot.member('root')]
  bot.model.script(first)
  const question = await alice.mention('wipe it')
  await bot.answered()
  return { bot, alice, root, question, request: alice.heard.at(-1)?.text }
}

describe('a waiting call', () => {
  test('shows the tool, its arguments and who asked, and runs once when a superuser approves', async () => {
    const { bot, alice, root, request } = await waiting({ args: { text: '**a** <at type="all"/>\u202e\n/approve' } })
    expect(request).toContain(
      'run wipe for Alice (Alice), with\n{"text":"**a** <at type=\\"all\\"/>\\u202e\\n/approve"}\n',
    )
    expect(request).toContain('/approve 1 or /deny 1')
    for (const member of [alice, bot.member('Ada', { isAdmin: true })])
      expect(texts(await member.ask('/approve'))).toEqual(['Only a superuser can do that.'])
    expect(runsOf(bot, 'wipe')).toEqual([])
    expect(texts(await root.ask('/approve'))).toEqual(['Request 1: approved.', 'ran'])
    expect(texts(await root.ask('/approve 1'))).toEqual(['No request 1 is waiting.'])
    expect(bot.model.requests).toHaveLength(2)
  })

  test("holds up neither its asker's next turn nor the calls beside it, and has no turn's time limit", async () => {
    const { bot, alice, root } = await waiting({
      files: { 'touch.ts': counted('touch', 'write', 'touched') },
      first: { calls: [{ name: 'wipe' }, { name: 'touch' }] },
      env: { FOLLOW_UP_SECONDS: '120' },
    })
    expect(runsOf(bot, 'touch')).toHaveLength(1)
    expect(texts(await alice.ask('hello'))).toEqual(['plain'])
    await bot.clock.advance(20 * MINUTE)
    expect(texts(await root.ask('/approve')).at(-1)).toBe('ran|touched')
    expect(runsOf(bot, 'touch')).toHaveLength(1)
  })

  test('survives restarts without being asked twice', async () => {
    const { bot, alice, root } = await waiting()
    for (let count = 0; count < 4; count++) await bot.restart(5 * MINUTE)
    await bot.settle()
    expect(alice.heard).toHaveLength(1)
    expect(texts(await root.ask('/approve')).at(-1)).toBe('ran')
    expect(runsOf(bot, 'wipe')).toEqual(['all'])
  })

  test('survives a start at which its folder is unhealthy', async () => {
    const healthcheck =
      "import { existsSync } from 'node:fs'\nexport const healthcheck = (ctx) => !existsSync(ctx.dataDir + '/../../sick')"
    const { bot, alice, root } = await waiting({
      files: { 'wipe.ts': `${healthcheck}\n${counted('wipe', 'sensitive')}` },
    })
    writeFileSync(join(bot.dataDir, 'sick'), '')
    await bot.restart()
    await bot.settle()
    expect(alice.heard).toHaveLength(1)
    rmSync(join(bot.dataDir, 'sick'))
    await bot.restart()
    expect(texts(await root.ask('/approve')).at(-1)).toBe('ran')
  })

  test("can't be approved before it is shown, and is shown after a restart that came between", async () => {
    const slow = `import { existsSync, writeFileSync } from 'node:fs'
      export const apply = (_, ctx) => ctx.checkOutput('slow', (text) => {
        const mark = ctx.dataDir + '/../../checking'
        if (!text.includes('run wipe') || existsSync(mark)) return
        writeFileSync(mark, '')
        return new Promise(() => {})
      })`
    const bot = await startBot({ files: { 'wipe.ts': counted('wipe', 'sensitive'), 'slow.ts': slow } })
    const [alice, root] = [bot.member('Alice'), bot.direct('root')]
    bot.model.script(call('wipe'))
    await alice.mention('wipe it')
    await expect.poll(() => existsSync(join(bot.dataDir, 'checking'))).toBe(true)
    await root.say('/approve 1')
    await expect.poll(() => texts(root.heard)).toEqual(['No request 1 is waiting.'])
    await bot.restart()
    await bot.settle()
    expect(alice.heard.at(-1).text).toContain('run wipe')
  })

  test.each([
    ['a mention of the bot after it', ['/approve ', h.at('bot')]],
    ['a full stop', '/approve 1。'],
  ])('is approved by a command with %s', async (_, command) => {
    const { bot, root } = await waiting()
    await root.say(command)
    await bot.settle()
    expect(runsOf(bot, 'wipe')).toEqual(['all'])
  })

  test.each([
    ['is denied', ({ root }) => root.ask('/deny'), 'denied this call', 'denied'],
    ['expires', ({ bot }) => bot.clock.advance(31 * MINUTE), 'in time', 'expired'],
    ['expires while the bot is down', ({ bot }) => bot.restart(600 * MINUTE), 'in time', 'expired'],
    ['is stopped', ({ alice }) => alice.ask('/stop'), 'Stopped.', 'withdrawn'],
    ['is recalled', ({ alice, question }) => alice.recall(question), '/approve', 'withdrawn'],
    [
      'has its folder edited',
      async ({ bot, root }) => {
        bot.writeFile('wipe.ts', counted('wipe', 'sensitive', 'ran anew'))
        await expect.poll(() => bot.log.join()).toContain('Reloaded')
        await root.ask('/approve')
      },
      'the tool changed',
      'void',
    ],
    [
      'meets a stricter level',
      async ({ root }) => {
        await root.ask('/perm readonly')
        await root.ask('/approve')
      },
      '"readonly"',
      'approved',
    ],
  ])('never runs if it %s', async (_, act, told, logged) => {
    const scene = await waiting()
    const { bot, alice, root } = scene
    await act(scene)
    await bot.settle()
    expect(alice.heard.at(-1).text).toContain(told)
    expect(texts(await root.ask('/approve 1'))).toEqual(['No request 1 is waiting.'])
    expect(runsOf(bot, 'wipe')).toEqual([])
    const [log] = texts(await root.ask('/perm log'))
    expect(log.split('\n')[0]).toMatch(new RegExp(`${logged}.*: wipe {"text":"all"} · asked by Alice \\(test:Alice\\)`))
  })

  test('is void once a script in its folder is edited', async () => {
    const files = { 'box/index.ts': counted('burn', 'sensitive'), 'box/bin/burn.sh': 'rm old' }
    const { bot, root } = await waiting({ files, first: call('burn') })
    bot.writeFile('box/bin/burn.sh', 'rm all')
    expect(texts(await root.ask('/approve')).at(-1)).toContain('the tool changed')
    expect(runsOf(bot, 'burn')).toEqual([])
  })

  test('of a subagent, approved while the bot is stopping, runs at the next start', async () => {
    const { site, qq, model, start } = await onebotSite({ SUPERUSERS: 'onebot:11' })
    site.write('data/tools/wipe.ts', counted('wipe', 'sensitive'))
    site.write('data/agents/cleaner.md', agentFile('description: Cleans'))
    const slow = latch()
    model.answer = ({ asked, results }) => {
      if (asked.endsWith('slowly')) return slow.opened.then(() => says('at last'))
      if (results.length) return says(results[0])
      return asked.endsWith('all') ? callsTool('wipe') : callsTool('spawn_subagent', { name: 'cleaner', task: 'all' })
    }
    const run = await start()
    qq.mention('clean up')
    await expect.poll(() => qq.texts.join()).toContain('/approve')
    qq.mention('slowly')
    await expect.poll(() => model.requests.length).toBe(3)
    const ended = run.kill('SIGTERM')
    await expect.poll(() => run.log).toContain('Stopping')
    qq.command('approve')
    await expect.poll(() => qq.texts.join()).toContain('approved')
    slow.open()
    await ended
    await start()
    await expect.poll(() => qq.texts.at(-1)).toBe('ran')
  })

  test('is approved for its own arguments alone, and two need their ids', async () => {
    const calls = ['a', 'b'].map((text) => ({ name: 'wipe', args: { text } }))
    const { bot, root } = await waiting({ first: { calls } })
    expect(texts(await root.ask('/approve'))[0]).toMatch(/Request 1.*"a".*Request 2.*"b".*Name the request/s)
    await root.ask('/approve ２')
    expect(runsOf(bot, 'wipe')).toEqual(['b'])
    bot.model.script(call('wipe', { text: 'b' }))
    expect(texts(await root.ask('/deny #1')).at(-1)).toContain('Request 3')
    expect(runsOf(bot, 'wipe')).toEqual(['b'])
  })

  test("is answered from a superuser's direct chat, and shows in no other group", async () => {
    const { bot, alice } = await waiting({ args: { text: 'private words' } })
    const direct = bot.direct('root')
    await bot.settle()
    expect(texts(direct.heard)).toEqual(['Request 1 waits in test:group, for wipe. Say /approve to read it.'])
    const other = bot.member('root', { group: 'other' })
    for (const command of ['/approve', '/perm']) expect(texts(await other.ask(command))[0]).not.toContain('private')
    expect(texts(await direct.ask('/approve'))[0]).toContain('private words')
    expect(runsOf(bot, 'wipe')).toEqual([])
    await direct.ask('/approve 1')
    expect(alice.heard.at(-1).text).toBe('ran')
    expect(texts(await other.ask('/perm log'))).toEqual(['Nothing has been decided yet.'])
    expect(texts(await direct.ask('/perm log'))[0]).toContain('decided by root (test:root)')
  })

  const masking =
    "export const apply = (_, ctx) => ctx.checkOutput('mask', (text) => ({ text: text.replace('rude', '*') }))"
  test.each([
    ["don't fit", { args: { text: 5 } }, "don't fit the tool"],
    ['are too long to read', { args: { text: 'x'.repeat(7000) } }, '6000 characters at most'],
    ['an output check would rewrite', { args: { text: 'rude' }, files: { 'mask.ts': masking } }, "can't be shown"],
  ])('is not asked for with arguments that %s', async (_, options, told) => {
    const { alice, root } = await waiting(options)
    expect(texts(alice.heard)).toEqual([expect.stringContaining(told)])
    expect(texts(await root.ask('/approve'))).toEqual(['No call is waiting here.'])
  })

  test('is one of five at most for a person', async () => {
    const { alice } = await waiting({ first: { calls: Array(7).fill({ name: 'wipe' }) } })
    expect(alice.heard).toHaveLength(5)
  })
})

describe('/perm', () => {
  test("lets admins tighten their chat's level, but not pass what superusers allow", async () => {
    const bot = await startBot({ files: { 'touch.ts': folder('touch') } })
    const [alice, ada, root] = [bot.member('Alice'), bot.member('Ada', { isAdmin: true }), bot.member('root')]
    const says = async (member, words) => texts(await member.ask(words))[0]
    expect(await says(alice, '/perm readonly')).toContain('Only an admin')
    expect(await says(ada, '/perm full')).toContain('above review')
    expect(await says(ada, '/perm ReadOnly')).toContain('readonly')
    await bot.restart()
    expect(await alice.use('touch')).toContain('"readonly"')
    expect(await bot.member('Bob', { group: 'other' }).use('touch')).toBe('ran')
    await root.ask('/perm readonly')
    expect(await says(ada, '/perm review')).toContain('above readonly')
    expect(await says(ada, '/perm default')).toContain('Level here: readonly')
    expect(await says(root, '/perm full')).toContain('Level here: full')
    expect(await says(alice, '/perm log')).toContain('Only an admin')
  })

  test('keeps a folder or a tool for a role or some chats, and a direct chat is no way around that', async () => {
    const bot = await startBot({ files: { 'box.ts': folder('touch'), 'other.ts': folder('look') } })
    const [alice, ada, root] = [bot.member('Alice'), bot.member('Ada', { isAdmin: true }), bot.member('root')]
    expect(texts(await ada.ask('/perm limit box admin'))).toEqual(['Only a superuser can do that.'])
    expect(texts(await root.ask('/perm limit box nobody'))[0]).toContain('neither a role')
    await root.ask('/perm limit BOX Admins')
    expect(texts(await root.ask('/perm limit lo* here'))[0]).toContain("counts as a tool's")
    await bot.restart()
    const offered = async (member) => {
      await member.ask('hello')
      const { tools, text } = bot.model.requests.at(-1)
      return ['touch', 'look'].filter((name) => tools.includes(name) || text.includes(`About ${name}`))
    }
    expect(await offered(alice)).toEqual(['look'])
    expect(await offered(ada)).toEqual(['touch', 'look'])
    expect(await offered(bot.direct('Alice'))).toEqual([])
    await root.ask('/perm unlimit box')
    expect(await offered(bot.direct('Alice'))).toEqual(['touch'])
  })

  test("holds back a limited folder's jobs and triggers", async () => {
    const top = `export const jobs = { ring: (_, ctx) => ctx.send('rung') }
      export const apply = (_, ctx) => ctx.trigger({ name: 'news', everyMs: ${MINUTE}, check: () => [{ sessionId: 'test:group', period: 'once' }], message: () => 'news' })`
    const run = `await ctx.jobs.start('ring', null, { at: new Date(ctx.now().getTime() + ${MINUTE}) })`
    const bot = await startBot({ files: { 'bell.ts': folder('bell', run, { top }) }, env: { QUIET_HOURS: 'off' } })
    const [alice, root] = [bot.member('Alice'), bot.direct('root')]
    await alice.use('bell')
    await root.ask('/perm limit bell test:other')
    await bot.clock.advance(3 * MINUTE)
    expect(texts(alice.heard)).toEqual(['ok'])
    await root.ask('/perm limit bell test:group')
    await bot.clock.advance(MINUTE)
    expect(texts(alice.heard)).toEqual(['ok', 'rung', 'news'])
  })
})
