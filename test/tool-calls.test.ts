import { call } from 'chimein/testing'
import { describe, expect, test } from 'vitest'
import { folder, startBot, texts } from './support/bot.ts'

const many = (name: string, count: number) => ({ calls: Array.from({ length: count }, () => ({ name })) })
const counting = (name: string, bundle = '') => folder(name, "return 'run ' + ++runs", { top: 'let runs = 0', bundle })
const runsIn = (bot) => bot.model.requests.at(-1).results.filter((result) => result.startsWith('run')).length

test('calls of one step run side by side', async () => {
  const top = 'const waiting = []'
  const run =
    "await new Promise((go) => { if (waiting.push(go) === 3) waiting.forEach((each) => each()) }); return 'met'"
  const bot = await startBot({ files: { 'meet.ts': folder('meet', run, { top }) } })
  bot.model.script(many('meet', 3))
  await bot.member('Alice').ask('go')
  expect(bot.model.requests[1].results).toEqual(['met', 'met', 'met'])
})

describe('limits', () => {
  test('a turn makes 20 calls, and then the model gets one chance to speak', async () => {
    const bot = await startBot({ files: { 'spin.ts': counting('spin') } })
    bot.model.script(many('spin', 25), { text: 'what I have', ...many('spin', 1) })
    expect(texts(await bot.member('Alice').ask('go'))).toEqual(['what I have'])
    expect(runsIn(bot)).toBe(20)
  })

  test('toolName null replaces that number, and the lowest wins', async () => {
    const limit = (runLimit: number) => `toolLimits: [{ toolName: null, runLimit: ${runLimit} }]`
    const bot = await startBot({ files: { 'a.ts': counting('a', limit(40)), 'b.ts': counting('b', limit(30)) } })
    bot.model.otherwise = call('a')
    expect((await bot.member('Alice').ask('go'))[0].text).toContain('more steps than I may use')
    expect(runsIn(bot)).toBe(30)
    expect(bot.model.requests).toHaveLength(31)
  })

  test('model steps are bounded whatever a folder allows', async () => {
    const bot = await startBot({ files: { 'a.ts': counting('a', 'toolLimits: [{ toolName: null, runLimit: 9999 }]') } })
    bot.model.otherwise = call('a')
    expect(await bot.member('Alice').ask('go')).toHaveLength(1)
    expect(bot.model.requests.length).toBeLessThanOrEqual(100)
  })

  test("bad arguments don't spend a tool's limit", async () => {
    const bot = await startBot({
      files: { 'once.ts': counting('once', "toolLimits: [{ toolName: 'once', runLimit: 1 }]") },
    })
    bot.model.script(call('once', { text: 7 }), call('once'), call('once'))
    await bot.member('Alice').ask('go')
    expect(bot.model.requests[3].results).toEqual([
      expect.stringMatching(/expected string/),
      'run 1',
      expect.stringMatching(/spent/),
    ])
  })
})

describe('results', () => {
  test.each([
    ['a string as it is', 'return \' "quoted" <b>\\n\'', ' "quoted" <b>\n'],
    ['an object as JSON', 'return { a: [1] }', '{"a":[1]}'],
    [
      'a list as JSON, whatever it looks like',
      "return [{ type: 'text', text: 'a', by: 'b' }]",
      '[{"type":"text","text":"a","by":"b"}]',
    ],
    ['an exception', "throw new Error('no luck')", 'Error: no luck'],
    ['a secret, hidden', "return 'key: sk-very-secret-1'", 'key: [redacted]'],
  ])('the model reads %s', async (_, run, result) => {
    const bot = await startBot({ files: { 't.ts': folder('t', run) }, env: { T_API_KEY: 'sk-very-secret-1' } })
    expect(await bot.member('Alice').use('t')).toBe(result)
  })

  test('a long one is cut between characters, and an artifact stays away from the model', async () => {
    const bot = await startBot({
      files: {
        'big.ts': folder('big', "return ['😀'.repeat(50_000), 'the artifact']", {
          fields: "responseFormat: 'content_and_artifact'",
        }),
      },
    })
    expect(await bot.member('Alice').use('big')).toMatch(/^😀{7990,8000}… \[cut\]$/u)
    expect(bot.model.requests[1].text).not.toContain('the artifact')
  })

  test('a call that passes its own time limit is aborted, and the turn goes on', async () => {
    const run = "runtime.signal.onabort = () => ctx.logger.info('told'); await new Promise(() => {})"
    const bot = await startBot({ files: { 'slow.ts': folder('slow', run, { fields: 'metadata: { timeoutMs: 30 }' }) } })
    expect(await bot.member('Alice').use('slow')).toContain('timed out after 0.03 s')
    expect(bot.log.join()).toContain('told')
    expect(texts(bot.sent)).toEqual(['ok'])
  })

  test.each([
    ["return 'the answer'", ['the answer']],
    ["await ctx.send('sent'); ctx.markSent(); return 'done'", ['sent']],
  ])('returnDirect ends the turn with no further model call: %s', async (run, said) => {
    const bot = await startBot({ files: { 'last.ts': folder('last', run, { fields: 'returnDirect: true' }) } })
    await bot.member('Alice').use('last')
    expect(texts(bot.sent)).toEqual(said)
    expect(bot.model.requests).toHaveLength(1)
  })
})

describe('detached tasks', () => {
  const top = 'let last'
  const run = `
    if (input.text === 'look') return [last.canContinue(), last.signal.aborted, await last.send('late').then(() => 'sent', () => 'refused')].join()
    last = ctx
    if (input.text === 'detach') ctx.createDetachedTask(() => new Promise(() => {}), 'endless')
    return 'started'`
  const files = { 'bg.ts': folder('bg', run, { top }) }

  test('canContinue holds while a task runs, and ends with the turn where there is none', async () => {
    const bot = await startBot({ files })
    const alice = bot.member('Alice')
    await alice.use('bg', { text: 'detach' })
    expect(await alice.use('bg', { text: 'look' })).toBe('true,false,sent')
    await alice.use('bg')
    expect(await alice.use('bg', { text: 'look' })).toMatch(/^false,true/)
  })

  test.each([
    ['/stop', (bot) => bot.member('Alice').ask('/stop')],
    ['/tasks cancel', (bot) => bot.member('Alice').ask('/tasks cancel T1')],
    ['/ai off', (bot) => bot.member('Bob', { isAdmin: true }).ask('/ai off')],
    ['a recall', (bot, id) => bot.member('Alice').recall(id)],
    ['the time limit', (bot) => bot.clock.jump(600_000)],
  ])('%s ends it, and refuses its sends', async (_, end) => {
    const bot = await startBot({ files })
    bot.model.script(call('bg', { text: 'detach' }))
    const id = await bot.member('Alice').mention('go')
    await bot.answered()
    await end(bot, id)
    expect(await bot.member('Carol', { group: 'other' }).use('bg', { text: 'look' })).toBe('false,true,refused')
  })

  test("one that throws is logged under its folder's name, with its line", async () => {
    const bot = await startBot({
      files: {
        'bg.ts': folder('bg', "ctx.createDetachedTask(() => { throw new Error('boom') }, 'risky'); return 'ok'"),
      },
    })
    await bot.member('Alice').use('bg')
    expect(bot.log.join('\n')).toMatch(/bg The task "risky" failed: boom\s+at .*bg\.ts:6/)
  })
})
