import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { expect, test } from 'vitest'
import { startBot } from './support/bot.ts'
import { Site } from './support/process.ts'

const CHAT = { type: 'chat', format: 1, platform: 'test', guildId: 'group', channelId: 'group', account: 'bot' }
const FACT = { type: 'fact', userId: 'Ann', text: 'plays the oboe', source: 'asked', time: '2020-01-02T00:00:00.000Z' }

const message = (text: string, second = 0, more = {}) => ({
  ...{ type: 'message', time: new Date(Date.UTC(2020, 0, 1, 0, 0, second)).toISOString() },
  ...{ from: 'member', userId: 'Ann', userName: 'Ann', text, ...more },
})
const jsonl = (...lines: object[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join('')
const many = (count: number) => Array.from({ length: count }, (_, index) => message(`line ${index}`, index))

/** A site whose commands work on a running bot's data. */
async function besideBot() {
  const bot = await startBot({ env: { MEMORY_LEARNING: 'false' } })
  const site = new Site({ DATA_DIR: bot.dataDir })
  const alice = bot.member('Alice')
  await alice.say('said live')
  await bot.settle()
  return { bot, site, alice }
}

test('what is imported is exported again, and a second import adds nothing', async () => {
  const site = new Site()
  const file = jsonl(CHAT, message('ok'), message('ok'), message('你好\n"x"', 1, { id: '7', replyTo: '6' }), FACT)
  site.write('in.jsonl', `\ufeff${file.replaceAll('\n', '\r\n\r\n')}`)

  expect((await site.run(['import', 'in.jsonl'])).out).toContain('messages: 3, facts: 1, already there: 0')
  expect((await site.run(['import', 'in.jsonl'])).out).toContain('messages: 0, facts: 0, already there: 4')

  const { out } = await site.run(['export', 'group'])
  const parse = (text: string) =>
    text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
  expect(parse(out)).toEqual(parse(file))
  expect((await site.run(['export'])).out).toContain('test:group  (messages: 3)')
})

test('times and names of kinds may be written as other programs do', async () => {
  const site = new Site()
  const line = { type: 'Message', from: 'MEMBER', userId: 42, time: '2020-01-01 08:00:00+0800', text: 'hi' }
  site.write('in.jsonl', jsonl({ ...CHAT, format: '1' }, line))
  await site.run(['import', 'in.jsonl'])

  expect(site.sql('SELECT time, kind, userId FROM messages')).toEqual([
    { time: Date.UTC(2020, 0), kind: 'member', userId: '42' },
  ])
})

test.each([
  ['{"type":"message",', /line 602: it is not JSON/],
  [JSON.stringify(message('x', 0, { time: '2020-01-01 10:00' })), /line 602: "time" must be a time with its zone/],
  [JSON.stringify(message('x', 0, { userId: undefined })), /line 602: "userId" is missing/],
  [JSON.stringify({ ...CHAT, format: 2 }), /line 602: "format" .* newer Chimein/],
  [JSON.stringify({ ...CHAT, channelId: 'other' }), /line 602: it names a second chat/],
  [Buffer.from([0xc4, 0xe3]), /line 602: it is not UTF-8/],
  ['x'.repeat(2 ** 21), /line 602: it is longer than 1 MiB/],
])('a bad line is named, and nothing is imported (%#)', async (line, complaint) => {
  const site = new Site()
  site.write('in.jsonl', Buffer.concat([Buffer.from(jsonl(CHAT, ...many(600))), Buffer.from(line)]))

  const { code, log } = await site.run(['import', 'in.jsonl'])

  expect(code).toBe(1)
  expect(log).toMatch(complaint)
  expect(readdirSync(join(site.dir, 'data'), { recursive: true }).join()).not.toContain('.db')
})

test('older history joins a live chat: it is found, and stays out of the prompt', async () => {
  const { bot, site, alice } = await besideBot()
  site.write('old.jsonl', jsonl(message('the treasure is under the oak [picture pic1]'), FACT))

  expect((await site.run(['import', 'old.jsonl'])).log).toContain('--chat')
  expect((await site.run(['import', 'old.jsonl', '--chat', 'test:group'])).code).toBe(0)

  expect(await alice.use('search_history', { query: 'treasure', user: 'Ann' })).toMatch(/Ann: .* oak \[picture\]$/)
  expect(bot.model.requests[0].text).toContain('said live')
  expect(bot.model.requests[0].text).not.toContain('oak')
})

test('a running bot goes on in a chat that was just imported', async () => {
  const { bot, site } = await besideBot()
  site.write('new.jsonl', jsonl({ ...CHAT, guildId: 'new', channelId: 'new' }, ...many(600)))
  await site.run(['import', 'new.jsonl'])

  expect(await bot.member('Bob', { group: 'new' }).ask('hello')).toHaveLength(1)
  expect(bot.model.requests[0].text).toContain('line 598\nAnn: line 599')
})

test("an export is private, replaces no file, and can't bring back what was recalled since", async () => {
  const { bot, site, alice } = await besideBot()
  const id = await alice.say('my password')
  await bot.member('Bob', { group: 'elsewhere' }).say('not here')
  await bot.settle()

  expect((await site.run(['export', 'test:group', 'out.jsonl'])).out).toContain('messages: 2')
  expect(statSync(join(site.dir, 'out.jsonl')).mode & 0o777).toBe(0o600)
  expect((await site.run(['export', 'test:group', 'out.jsonl'])).log).toContain('already exists')
  alice.recall(id)
  await bot.settle()
  expect((await site.run(['import', 'out.jsonl'])).out).toContain('messages: 0')
  expect((await site.run(['export', 'test:group'])).out).not.toContain('password')
})

test('an import that is killed halfway is finished by the next start', async () => {
  const site = new Site()
  site.write('in.jsonl', jsonl(CHAT, ...many(20_000)))
  const run = site.spawn(['import', 'in.jsonl'])
  await expect.poll(() => site.read('data/import/report.json'), { interval: 5 }).not.toBe('')
  await run.kill()
  expect(site.sql('SELECT count(*) AS n FROM messages')[0].n).toBeLessThan(20_000)

  site.spawn()
  await expect.poll(() => existsSync(join(site.dir, 'data/import/accepted.db'))).toBe(false)

  expect(site.sql('SELECT text FROM messages ORDER BY seq')).toEqual(many(20_000).map(({ text }) => ({ text })))
})

test('a backup is one private file with all that the running bot has stored', async () => {
  const { site } = await besideBot()

  expect((await site.run(['backup', 'copies/'])).code).toBe(0)

  const names = readdirSync(join(site.dir, 'copies'))
  expect(names).toHaveLength(1)
  const path = join(site.dir, 'copies', names[0])
  expect(statSync(path).mode & 0o777).toBe(0o600)
  const db = new Database(path)
  expect(db.pragma('integrity_check', { simple: true })).toBe('ok')
  expect(db.prepare('SELECT text FROM messages').pluck().all()).toEqual(['said live'])
  db.close()
  expect((await new Site().run(['backup'])).log).toContain('There is no')
})
