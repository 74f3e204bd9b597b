import { join } from 'node:path'
import Database from 'better-sqlite3'
import { expect, onTestFinished, test, vi } from 'vitest'
import { startBot, texts } from './support/bot.ts'

const [HOUR, DAY] = [3_600_000, 86_400_000]
const TIME = "message: () => 'at ' + ctx.now().toISOString().slice(8, 16)"

async function started(trigger: string, { env = {}, more = '' } = {}) {
  const source = `export function apply(koishi, ctx) { ctx.trigger({ name: 'news', ${trigger} }); ${more} }`
  const bot = await startBot({ files: { 'p.ts': source }, env, now: new Date('2027-03-01T10:00:10Z') })
  const [alice, bob] = [bot.member('Alice'), bot.member('Bob', { isAdmin: true })]
  for (const member of [alice, bob]) await member.say('hello')
  const fired = () => bot.sent.filter(({ text }) => /^ ?at /.test(text))
  return { bot, alice, bob, fired, source }
}

test('an interval keeps its beat through restarts and reloads, and missed checks make one', async () => {
  const { bot, fired, source } = await started(`everyMs: ${HOUR}, check: () => [{ sessionId: 'test:group' }], ${TIME}`)
  await bot.restart(HOUR / 2)
  await bot.clock.advance(HOUR)
  bot.writeFile('p.ts', `${source}\n`)
  await expect.poll(() => bot.log.join()).toContain('Reloaded')
  await bot.restart(5 * HOUR)
  await bot.clock.advance(HOUR / 2)
  expect(texts(fired())).toEqual(['at 01T11:00', 'at 01T16:30'])
})

test('a named period fires once however often it is checked, and whatever restarts', async () => {
  const check =
    "check: () => [1, 2].map(() => ({ sessionId: 'test:group', period: ctx.now().toISOString().slice(0, 10) }))"
  const { bot, fired } = await started(`cron: '0 * * * *', ${check}, ${TIME}`)
  await bot.clock.advance(3 * HOUR)
  await bot.restart()
  await bot.clock.advance(DAY)
  expect(texts(fired())).toEqual(['at 01T11:00', 'at 02T07:00'])
})

test('a run that a restart cut short goes on with the targets that are left', async () => {
  const check = "check: () => ['Alice', 'Bob'].map((userId) => ({ sessionId: 'test:group', userId }))"
  const message =
    "async message({ userId }) { if (userId === 'Bob' && ctx.now().getUTCHours() === 12) await new Promise(() => {}); return 'at last' }"
  const { bot, fired } = await started(`cron: '0 12 * * *', ${check}, ${message}`)
  bot.clock.jump(2 * HOUR)
  await expect.poll(() => fired().length).toBe(1)
  await bot.restart(HOUR)
  await bot.clock.advance(HOUR)
  expect(fired().map(({ mentions }) => mentions)).toEqual([['Alice'], ['Bob']])
})

test.each([
  ['23:00-08:00', 'at 02T00:00'],
  ['5-6：30', 'at 01T22:30'],
  ['OFF', 'at 01T22:00'],
])('QUIET_HOURS=%s holds in the zone', async (hours, time) => {
  const env = { QUIET_HOURS: hours, BOT_TIMEZONE: 'Asia/Shanghai' }
  const { bot, fired } = await started(`cron: '0 6 * * *', check: () => [{ sessionId: 'test:group' }], ${TIME}`, {
    env,
  })
  await bot.clock.advance(DAY)
  expect(texts(fired())).toEqual([time])
})

test('people choose for themselves, admins for the group, and direct messages need a yes', async () => {
  const targets =
    "['Alice', 'Bob'].flatMap((userId) => [{ sessionId: 'test:group', userId }, { platform: 'test', userId }])"
  const more =
    "koishi.command('join').action(({ session }) => ctx.proactive.set('news', session, true).then(() => 'joined'))"
  const { bot, alice, bob, fired } = await started(`cron: '0 12 * * *', check: () => ${targets}, ${TIME}`, { more })
  async function nextDay() {
    const before = fired().length
    await bot.clock.advance(DAY)
    return fired()
      .slice(before)
      .map(({ mentions, channelId }) => mentions[0] ?? channelId)
      .sort()
  }

  expect(await nextDay()).toEqual(['Alice', 'Bob'])
  expect((await alice.ask('/proactive OFF'))[0].text).toContain('news · off')
  await bob.ask('/join')
  expect(await nextDay()).toEqual(['Bob', 'private:Bob'])
  expect((await alice.ask('/proactive group off'))[0].text).toContain('admin')
  expect((await alice.ask('/proactive on nothing'))[0].text).toContain('no trigger named')
  await alice.ask('/proactive on news')
  await bob.ask('/proactive group off news')
  expect(await nextDay()).toEqual(['private:Alice', 'private:Bob'])
})

test('a task goes to the agent, a bad target costs only itself, and /ai off silences it', async () => {
  const check = "check: () => [{ sessionId: 'test:nowhere' }, { sessionId: 'test:group' }]"
  const { bot, bob } = await started(`cron: '0 12 * * *', ${check}, task: () => 'greet everyone'`)
  await bot.clock.advance(DAY)
  await bob.ask('/ai off')
  await bot.clock.advance(DAY)
  expect(bot.model.requests.map(({ text }) => text.split('\n').at(-1))).toEqual(['news: greet everyone'])
  expect(bot.sent[0].text).toBe('ok')
  expect(bot.log.join()).toContain('never seen the chat test:nowhere')
})

test('a message that meets a locked database is sent once that is over', async () => {
  const message = "async message() { await globalThis.whileWriting(); return 'at last' }"
  const { bot, fired } = await started(`cron: '0 12 * * *', check: () => [{ sessionId: 'test:group' }], ${message}`)
  const other = new Database(join(bot.dataDir, 'chimein.db'), { timeout: 0 })
  onTestFinished(() => void other.close())
  vi.stubGlobal('whileWriting', async () => {
    vi.stubGlobal('whileWriting', () => {})
    await vi.waitFor(() => other.exec('BEGIN IMMEDIATE'), { timeout: 20_000, interval: 5 })
  })
  bot.clock.jump(2 * HOUR)
  await expect.poll(() => bot.log.join(), { timeout: 10_000 }).toContain('locked the database')
  other.exec('ROLLBACK')
  await expect.poll(() => bot.log.join(), { timeout: 10_000 }).toContain('can be written again')
  await bot.clock.advance(HOUR)
  expect(texts(fired())).toEqual(['at last'])
})
