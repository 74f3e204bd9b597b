import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { expect, test } from 'vitest'
import { countToShed } from '../src/features/upkeep/daily-backups.ts'
import { startBot, texts } from './support/bot.ts'
import { Site } from './support/process.ts'

const [MINUTE, DAY] = [60_000, 86_400_000]
const MORE_THAN_ANY_DISK = String(2 ** 40)

async function start(env) {
  const bot = await startBot({ now: new Date('2027-03-01T20:00Z'), env: { BOT_TIMEZONE: 'Asia/Shanghai', ...env } })
  const dir = join(bot.dataDir, 'backups')
  const logged = (words: string) => bot.log.filter((line) => line.includes(words)).length
  /** Moves on, a round at a time once it is there, until `seen` holds. */
  async function later(ms: number, seen: () => boolean) {
    bot.clock.jump(ms)
    await expect.poll(() => seen() || void bot.clock.jump(MINUTE)).toBe(true)
  }
  return { bot, dir, logged, later, files: () => readdirSync(dir).sort(), root: bot.direct('Root', { id: 'root' }) }
}

test("each day's backup is whole and private, the oldest go, and the operator's own files stay", async () => {
  const { bot, dir, files, logged, later } = await start({ DAILY_BACKUPS: '2' })
  await bot.member('Alice').ask('keep this')
  mkdirSync(dir)
  writeFileSync(join(dir, 'chimein-2020.db'), 'by hand')
  writeFileSync(join(dir, 'daily.partial'), 'left by a crash')
  await later(5 * MINUTE, () => logged('Backed up') === 1)
  expect(files()).toEqual(['chimein-2020.db', 'daily-2027-03-02.db'])

  await bot.restart()
  for (const count of [2, 3]) await later(DAY, () => logged('Backed up') === count)
  expect(files()).toEqual(['chimein-2020.db', 'daily-2027-03-03.db', 'daily-2027-03-04.db'])
  const newest = join(dir, 'daily-2027-03-04.db')
  if (process.platform !== 'win32') expect(statSync(newest).mode & 0o777).toBe(0o600)
  const db = new Database(newest)
  expect(db.pragma('integrity_check', { simple: true })).toBe('ok')
  expect(db.prepare('SELECT text FROM messages').pluck().all()).toContain('@Chime keep this')
  db.close()
})

test('on a low disk nothing is copied or deleted, and superusers hear of both once a day', async () => {
  const { bot, dir, files, logged, later, root } = await start({
    DAILY_BACKUPS: '1',
    DISK_WARNING_MB: MORE_THAN_ANY_DISK,
  })
  mkdirSync(dir)
  for (const day of ['01', '02']) writeFileSync(join(dir, `daily-2027-02-${day}.db`), 'old')
  await later(5 * MINUTE, () => root.heard.length === 2)
  expect(texts(root.heard)).toEqual([
    expect.stringMatching(/couldn't make today's backup: \d+ MB are free, and it needs/),
    expect.stringMatching(/^Only \d+ MB are free/),
  ])
  await bot.clock.advance(120 * MINUTE)
  await later(DAY, () => root.heard.length >= 4)
  expect([root.heard.length, logged('Only'), files().length]).toEqual([4, 2, 2])
})

test('a warning waits for a platform that is away', async () => {
  const { bot, logged, later, root } = await start({ DISK_WARNING_MB: MORE_THAN_ANY_DISK })
  bot.setOnline(false)
  await later(5 * MINUTE, () => logged('Only') === 1)
  bot.setOnline(true)
  await later(5 * MINUTE, () => root.heard.length === 1)
  expect([logged('Only'), existsSync(join(bot.dataDir, 'backups'))]).toEqual([1, false])
})

test('a failed backup is tried again', async () => {
  const { dir, files, logged, later } = await start({ DAILY_BACKUPS: '1' })
  writeFileSync(dir, 'a file in the way')
  await later(5 * MINUTE, () => logged("couldn't make") === 1)
  rmSync(dir)
  await later(60 * MINUTE, () => logged('Backed up') === 1)
  expect(files()).toEqual(['daily-2027-03-02.db'])
})

test.each([
  [[], 0, 0],
  [[], 1, undefined],
  [[10], 1, undefined],
  [[10, 10, 10], -5, 0],
  [[10, 10, 10], 10, 1],
  [[10, 10, 10], 11, 2],
  [[10, 10, 10], 21, undefined],
])('of backups of %j bytes, to free %d, the oldest %s go', (sizes, lacking, count) => {
  expect(countToShed(sizes, lacking)).toBe(count)
})

test('LOG_FORMAT=json writes one object on each line, without secrets or controls', async () => {
  const site = new Site({ LOG_FORMAT: 'JSON', SOME_TOKEN: `'pass"word\\1'` })
  site.write(
    'data/tools/loud.ts',
    String.raw`export const apply = (_, ctx) => ctx.logger.warn('%s', '第一行\n\x9b2J' + process.env.SOME_TOKEN)`,
  )
  const { log } = await site.run(['start'], 'hello')
  const lines = log.trimEnd().split('\n')
  expect(lines.map((line) => JSON.parse(line))).toContainEqual({
    time: expect.stringMatching(/^\d{4}-.*Z$/),
    level: 'warn',
    name: expect.stringContaining('loud'),
    message: '第一行\n2J[redacted]',
  })
})
