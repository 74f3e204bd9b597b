import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { nextCronTime } from '../src/time/due-times.ts'
import { folder, startBot, texts } from './support/bot.ts'

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000]

/** A folder whose tool starts the job `work`, with the options in its text. */
const source = (job: string) =>
  folder('start', "return (await ctx.jobs.start('work', { word: 'hello' }, JSON.parse(input.text))).id", {
    top: `export const jobs = { async work(payload, ctx) { ${job} } }`,
  })

async function started(job: string, options = {}, env = {}) {
  const bot = await startBot({ files: { 'start.ts': source(job) }, env, now: new Date('2027-03-01T00:00:10Z') })
  const alice = bot.member('Alice')
  const result = await alice.use('start', { text: JSON.stringify(options) })
  return { bot, alice, result, said: () => texts(bot.sent).filter((text) => text !== 'ok') }
}

const STAMP = 'await ctx.send(ctx.now().toISOString().slice(0, 16))'

test("runs now, in the asker's name, with its payload", async () => {
  const { bot, said } = await started(
    'await ctx.send([payload.word, ctx.userName, ctx.job.id, ctx.job.attempt, ctx.message].join())',
  )
  await bot.settle()
  expect(said()).toEqual(['hello,Alice,j1,1,'])
})

test.each([
  [{ at: '2027-03-01 09:30' }, '2027-03-01T01:30'],
  [{ at: '2027-03-01 09:30:15', timezone: 'Europe/Berlin' }, '2027-03-01T08:30'],
  [{ at: '2027-03-01T09:30:00Z' }, '2027-03-01T09:30'],
  [{ at: '2027-06-01T09:30+02:00' }, '2027-06-01T07:30'],
])('%j runs once, at %s', async (options, time) => {
  const { bot, said } = await started(STAMP, options, { BOT_TIMEZONE: 'Asia/Shanghai' })
  await bot.restart()
  await bot.clock.advance(200 * DAY)
  expect(said()).toEqual([time])
})

test.each([
  [{ at: 'tomorrow' }, 'is not a time'],
  [{ at: '2027-02-30 10:00' }, 'is not a time'],
  [{ at: '2027-03-02' }, 'is not a time'],
  [{ cron: '61 * * * *' }, 'is not a cron expression'],
  [{ cron: '* * * * *', at: '2027-03-01 10:00' }, 'not both'],
  [{ cron: '* * * * *', timezone: 'Mars/Base' }, 'not an IANA time zone'],
  [{ attempts: 0 }, 'attempts must be'],
])('%j is refused', async (options, why) => {
  expect((await started(STAMP, options)).result).toContain(why)
})

describe('cron', () => {
  test('fires each time, and once for all the times missed', async () => {
    const { bot, said } = await started(STAMP, { cron: '0 * * * *' })
    await bot.clock.advance(2 * HOUR)
    await bot.restart(5.5 * HOUR)
    await bot.clock.advance(HOUR)
    expect(said().map((time) => time.slice(11))).toEqual(['01:00', '02:00', '07:30', '08:00'])
  })

  test.each([
    ['a skipped time comes late', '30 2 * * *', '2027-03-13T12:00Z', ['03-14T07:30', '03-15T06:30']],
    ['a repeated time comes once', '30 1 * * *', '2027-11-06T12:00Z', ['11-07T05:30', '11-08T06:30']],
    ['not again in the repeated hour', '30 1 * * *', '2027-11-07T06:10Z', ['11-08T06:30']],
  ])('across DST, %s', (_, cron, from, expected) => {
    let time = Date.parse(from)
    const times = expected.map(() => {
      time = nextCronTime(cron, 'America/New_York', time)
      return new Date(time).toISOString().slice(5, 16)
    })
    expect(times).toEqual(expected)
  })
})

describe('failure', () => {
  test('a later try repeats no send, turn or job of an earlier one', async () => {
    const job = `if (!payload) return ctx.send('child')
      await ctx.send('begun'); await ctx.send('begun'); await ctx.runAgent('a task'); await ctx.jobs.start('work')
      if (ctx.job.attempt < 3) throw new Error('flaky')
      await ctx.send('finished')`
    const { bot, said } = await started(job)
    await bot.clock.advance(MINUTE)
    expect(said()).toEqual(['begun', 'begun', 'child', 'finished'])
    expect(bot.model.requests.filter(({ text }) => text.includes('a task'))).toHaveLength(1)
  })

  test('a later try does send what the platform refused', async () => {
    const { bot, said } = await started("await ctx.send('due')", { at: '2027-03-01 01:00' })
    bot.refusesSends = true
    bot.clock.jump(HOUR)
    await expect.poll(() => bot.log.join()).toContain('failed on try 1')
    bot.refusesSends = false
    await bot.clock.advance(MINUTE)
    expect(said()).toEqual(['due'])
  })

  test('tries are bounded, and then the chat is told without the cause', async () => {
    const { bot, said } = await started("throw new Error('inner detail')", { label: 'the drawing' })
    await bot.clock.advance(DAY)
    expect(said()).toEqual([' Sorry, "the drawing" failed, and I have given up on it.'])
    expect(bot.sent.at(-1).mentions).toEqual(['Alice'])
    expect(bot.log.filter((line) => line.includes('inner detail'))).toHaveLength(3)
  })

  test('a try has a time limit, and a recurring job outlives a failed run', async () => {
    const job = `if (ctx.now().getUTCHours() === 1) await new Promise(() => {}); ${STAMP}`
    const { bot, said } = await started(job, { cron: '0 * * * *', attempts: 1, timeoutMs: 50 })
    await bot.clock.advance(2 * HOUR)
    expect(said()).toEqual([expect.stringContaining('failed this time'), '2027-03-01T02:00'])
  })

  test('a restart during a job is no failure', async () => {
    const { bot, said } = await started(
      "ctx.logger.info('try ' + ctx.job.attempt); if (ctx.job.attempt < 6) await new Promise(() => {}); await ctx.send('done')",
    )
    for (let attempt = 1; attempt < 6; attempt++) {
      await expect.poll(() => bot.log.join()).toContain(`try ${attempt}`)
      await bot.restart()
    }
    await bot.settle()
    expect(said()).toEqual(['done'])
  })
})

describe('waiting', () => {
  const IN_AN_HOUR = { at: '2027-03-01 01:00' }

  test('for its folder, whose new code then runs it', async () => {
    const { bot, alice, said } = await started("await ctx.send('old')", IN_AN_HOUR)
    rmSync(join(bot.dataDir, 'tools/start.ts'))
    await expect.poll(() => bot.log.join()).toContain('Removed')
    await bot.clock.advance(DAY)
    expect((await alice.ask('/tasks'))[0].text).toContain('j1 · waiting for the folder start')
    bot.writeFile('start.ts', source("await ctx.send('new')"))
    await expect.poll(said).toContain('new')
  })

  test('while its asker is blocked', async () => {
    const { bot, said } = await started("await ctx.send('due')", IN_AN_HOUR)
    for (const [blocked, expected] of [
      ['test:Alice', []],
      ['', ['due']],
    ]) {
      bot.setEnv({ BLOCKED_USERS: blocked })
      await bot.restart(DAY)
      await bot.settle()
      expect(said()).toEqual(expected)
    }
  })

  test('for /ai on', async () => {
    const { bot, said } = await started("await ctx.send('due')", IN_AN_HOUR)
    const admin = bot.member('Bob', { isAdmin: true })
    await admin.ask('/ai off')
    await bot.clock.advance(DAY)
    expect(said()).not.toContain('due')
    await admin.ask('/ai on')
    await expect.poll(said).toContain('due')
  })

  test('for the platform, past its time limit and a restart, to deliver once', async () => {
    const { bot, said } = await started("await ctx.send('due')", { cron: '0 * * * *' })
    bot.setOnline(false)
    await bot.clock.advance(5.5 * HOUR)
    await bot.restart()
    await bot.settle()
    expect(said()).toEqual(['due'])
  })

  test('/stop leaves it scheduled, and /tasks cancels it for its owner or an admin', async () => {
    const { bot, alice, said } = await started("await ctx.send('due')", IN_AN_HOUR)
    await alice.ask('/stop')
    expect((await alice.ask('/tasks'))[0].text).toContain('j1 · due 2027-03-01 01:00 Mon UTC · Alice · work')
    expect((await bot.member('Bob').ask('/tasks cancel j1'))[0].text).toContain('Only the person')
    expect((await bot.member('Eve', { group: 'other', isAdmin: true }).ask('/tasks cancel j1'))[0].text).toContain(
      'no j1 here',
    )
    expect(texts(await bot.member('Carol', { isAdmin: true }).ask('/tasks cancel j1'))).toEqual(['Cancelled j1.'])
    await bot.clock.advance(DAY)
    expect(said()).not.toContain('due')
  })
})
