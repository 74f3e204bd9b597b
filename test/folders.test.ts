import { describe, expect, test } from 'vitest'
import { folder, startBot, texts } from './support/bot.ts'

const rootOf = (bot) => bot.member('Root', { id: 'root' })

describe('discovery', () => {
  test('finds folders and single files of each kind, and skips the rest', async () => {
    const bot = await startBot({
      files: {
        'a/index.ts': folder('a'),
        'b.js': folder('b'),
        'c/INDEX.MJS': folder('c'),
        '小工具/index.ts': `\ufeff${folder('d').replaceAll('\n', '\r\n')}`,
        '_draft/index.ts': folder('draft'),
        '.hidden.ts': folder('hidden'),
        'README.md': 'notes',
      },
    })
    await bot.member('Alice').ask('hi')
    expect(bot.model.requests[0].tools.slice(0, 4)).toEqual(['a', 'b', 'c', 'd'])
    expect(texts(await rootOf(bot).ask('/tools'))).toEqual(['✓ a: ready\n✓ b: ready\n✓ c: ready\n✓ 小工具: ready'])
  })

  test('a folder has helpers, assets, top-level await and packages of its own', async () => {
    const top = `
      import { readFile } from 'node:fs/promises'
      import shout, { mark } from 'own-esm'
      import legacy from 'own-cjs'
      import { constantCase } from 'change-case'
      import { here } from './lib/where.js'
      import data from './data.json'
      const asset = await readFile(new URL('word.txt', here), 'utf8')`
    const bot = await startBot({
      files: {
        'rich/index.ts': folder(
          'rich',
          "return [shout(asset), mark, legacy.n, data.n, constantCase('a b'), (await import('./lazy.ts')).n].join()",
          { top },
        ),
        'rich/lib/where.ts': 'export const here: string = import.meta.url',
        'rich/lib/word.txt': 'word',
        'rich/lazy.ts': 'export const n = 3',
        'rich/data.json': '{ "n": 2 }',
        'rich/node_modules/own-esm/package.json': '{ "type": "module", "exports": { "import": "./main.js" } }',
        'rich/node_modules/own-esm/main.js': "export default (text) => text.toUpperCase(); export const mark = '!'",
        'rich/node_modules/own-cjs/index.js': 'module.exports = { n: 1 }',
      },
    })
    expect(await bot.member('Alice').use('rich')).toBe('WORD,!,1,2,A_B,3')
  })

  test("zod, koishi and @langchain/core are the host's, even where the folder has its own", async () => {
    const top = `
      import * as zod from 'zod'
      import { h as koishiH } from 'koishi'
      import { tool as theirs } from '@langchain/core/tools'
      import { AIMessage } from '@langchain/core/messages'`
    const run =
      "return [zod.ZodString === z.ZodString, koishiH === h, theirs === tool, await ctx.model.invoke('hi') instanceof AIMessage].join()"
    const bot = await startBot({
      files: { 'same/index.ts': folder('same', run, { top }), 'same/node_modules/zod/index.js': 'throw 1' },
    })
    expect(await bot.member('Alice').use('same')).toBe('true,true,true,true')
  })

  test.each([
    ['a syntax error', 'const a = 1\nexport function build( {', /index\.ts:2: /],
    ['a throwing top level', '\n\nthrow new Error("no luck")', /index\.ts:3: no luck/],
    ['no exports', 'const a = 1', /exports neither/],
    ['a build that is no function', 'export const build = 1', /build must be a function/],
    ['a missing package', "import 'left-out-pad'", /left-out-pad is not installed\. Run: npm install --prefix/],
    ['a bundle of the wrong shape', 'export const build = () => ({ tools: [1] })', /tools\.0 must be a LangChain tool/],
  ])('%s harms only its folder, and a superuser is told where', async (_, source, why) => {
    const bot = await startBot({ files: { 'bad/index.ts': source, 'good.ts': folder('good') } })
    expect(await bot.member('Alice').use('good')).toBe('ran')
    expect((await rootOf(bot).ask('/tools'))[0].text).toMatch(why)
    expect((await bot.member('Alice').ask('/tools'))[0].text).not.toMatch(why)
  })

  test('of two tools with one name the first folder wins, and the clash is logged once', async () => {
    const bot = await startBot({
      files: { 'b.ts': folder('twin', "return 'b'"), 'a.ts': folder('twin', "return 'a'") },
    })
    expect(await bot.member('Alice').use('twin')).toBe('a')
    await bot.member('Alice').ask('again')
    expect(bot.log.filter((line) => line.includes('a has a tool of that name'))).toHaveLength(1)
  })

  test('any name works, and a schema with no JSON form costs only its tool', async () => {
    const source = `import { tool, z } from 'chimein'
      const make = (name, schema) => tool(() => 'ran ' + name, { name, description: 'x', schema })
      export const build = () => ({ name: 'odd', tools: [make('a.b', z.object({})), make('天气', z.object({})), make('when', z.object({ at: z.date() }))] })`
    const bot = await startBot({ files: { 'odd.ts': source } })
    expect(await bot.member('Alice').use('a.b')).toBe('ran a.b')
    expect(bot.model.requests[0].tools).not.toContain('when')
    expect(await bot.member('Alice').use(bot.model.requests[0].tools[1])).toBe('ran 天气')
  })
})

describe('settings', () => {
  const top = `export const settings = z.object({
    baseUrl: z.url(), retries: z.number().default(2), loud: z.coerce.boolean().default(true),
    mode: z.enum(['fast', 'slow']).optional(), tags: z.array(z.string()).optional() })`
  const files = { 'my-tool.ts': folder('show', 'return ctx.settings', { top }) }

  test('take the type that their field asks for', async () => {
    const env = {
      MY_TOOL_BASE_URL: 'http://a.test',
      MY_TOOL_RETRIES: '5',
      MY_TOOL_LOUD: 'False',
      MY_TOOL_MODE: 'FAST',
      MY_TOOL_TAGS: 'a， b',
    }
    const bot = await startBot({ files, env })
    expect(JSON.parse(await bot.member('Alice').use('show'))).toEqual({
      baseUrl: 'http://a.test',
      retries: 5,
      loud: false,
      mode: 'fast',
      tags: ['a', 'b'],
    })
  })

  test('a missing one leaves the folder out until it is set', async () => {
    const bot = await startBot({ files })
    const alice = bot.member('Alice')
    expect((await alice.ask('/tools'))[0].text).toContain('MY_TOOL_BASE_URL')
    expect(await alice.use('show')).toContain('no tool named show')
    bot.setEnv({ MY_TOOL_BASE_URL: 'http://b.test' })
    await expect.poll(() => alice.use('show')).toContain('b.test')
  })
})

describe('health', () => {
  test('an unhealthy folder is left out with its prompt, and comes back by itself', async () => {
    const top = "let checks = 0\nexport const healthcheck = () => ++checks > 1 || { ok: false, reason: 'service down' }"
    const bot = await startBot({ files: { 'shaky.ts': folder('shaky', undefined, { top }) } })
    const alice = bot.member('Alice')
    await alice.ask('hi')
    expect(bot.model.requests[0].text).not.toContain('About shaky')
    expect((await alice.ask('/tools'))[0].text).toContain('service down')
    bot.clock.jump(5000)
    await expect.poll(() => alice.use('shaky')).toBe('ran')
  })

  test('a turn never waits for a healthcheck that has begun to hang', async () => {
    const top = 'let checks = 0\nexport const healthcheck = () => ++checks === 1 || new Promise(() => {})'
    const bot = await startBot({ files: { 'slow.ts': folder('slow', undefined, { top }) } })
    bot.clock.jump(11_000)
    expect(await bot.member('Alice').use('slow')).toBe('ran')
    bot.clock.jump(3000)
    expect((await bot.member('Alice').ask('/tools'))[0].text).toContain('healthcheck timed out')
  })

  test('a build that hangs is tried again beside later turns, not in their way', async () => {
    const inBuild = "ctx.logger.info('build ' + ++builds); if (builds < 3) await new Promise(() => {})"
    const bot = await startBot({
      files: { 'stuck.ts': folder('stuck', undefined, { top: 'let builds = 0', inBuild }) },
    })
    const alice = bot.member('Alice')
    const first = alice.ask('one')
    await expect.poll(() => bot.log.join()).toContain('build 1')
    bot.clock.jump(3000)
    expect(texts(await first)).toEqual(['ok'])
    bot.clock.jump(3000)
    await alice.ask('two')
    expect(bot.log.join()).toContain('build 2')
    expect((await alice.ask('/tools'))[0].text).toContain('build timed out')
    bot.clock.jump(7000)
    await expect.poll(() => alice.use('stuck')).toBe('ran')
  })

  test('build may sit a turn out, by what it knows of the asker', async () => {
    const bot = await startBot({
      files: { 'mod.ts': folder('mod', undefined, { inBuild: "if (ctx.role === 'member') return" }) },
    })
    expect(await bot.member('Alice').use('mod')).toContain('no tool named')
    expect(await bot.member('Bob', { isAdmin: true }).use('mod')).toBe('ran')
  })
})

test("a folder can have zod's errors in another language", async () => {
  const run = 'return z.string().safeParse(1, { error: z.locales.zhCN().localeError }).error.issues[0].message'
  const bot = await startBot({ files: { 'check.ts': folder('check', run) } })
  expect(await bot.member('Alice').use('check')).toContain('无效输入')
})
