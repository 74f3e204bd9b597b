import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { h } from 'chimein'
import { call } from 'chimein/testing'
import { expect, test, vi } from 'vitest'
import { folder, never } from './support/bot.ts'
import { bytesOnDisk, chatter, MINUTE, promptOf, query, replyTo, startLearner } from './support/memory.ts'

const DAY = 24 * 60 * MINUTE
const start = (env = {}, files = {}) => startLearner({ files, env: { MEMORY_LEARNING: 'false', ...env } })
const picture = (bytes: string) => h.image(Buffer.from(bytes), 'image/png')
const picturesOf = (bot) => readdirSync(join(bot.dataDir, 'media'))

function write(bot, sql: string) {
  new Database(join(bot.dataDir, 'chimein.db')).exec(sql).close()
}

test('/forget all leaves no byte of what a member said, and all that others did', async () => {
  const look = folder('look', 'return JSON.stringify(await ctx.history.recent(3))')
  const { bot, alice, bob } = await start({}, { 'look.ts': look })
  await bot.member('Alice', { group: 'other' }).ask('/remember I row')
  for (let index = 0; index < 300; index++) {
    await alice.say(`my zqxjkv is number ${index} ${'and so on '.repeat(index % 40)}`)
    await bob.say(`mine is walnut ${index}`)
  }
  await bob.use('look')
  await alice.say([picture('hers'), picture('a sticker')])
  await bob.say(picture('a sticker'))
  await alice.ask('/remember I hide a zqxjkv')
  bot.model.script(call('remember', { fact: 'loves zqxjkv' }), 'A zqxjkv, how nice.')
  await alice.ask('I love zqxjkv')
  await alice.ask('too long')
  await alice.ask('/memory')
  await bob.say('look at this')
  await vi.waitFor(() => expect(query(bot, 'SELECT * FROM search_queue')).toEqual([]), 20_000)
  await bot.stop()
  const quote = JSON.stringify({ id: 'old', userId: 'Alice', userName: 'Alice', text: 'an old zqxjkv' })
  write(bot, `PRAGMA secure_delete = ON; UPDATE messages SET quote = '${quote}' WHERE text = 'look at this'`)
  // The stray pieces that a split page may keep depend on when the indexer happened to run.
  write(bot, 'PRAGMA secure_delete = ON; VACUUM')
  await bot.start()
  bot.model.script(call('remember', { fact: 'dreams of zqxjkv' }), never)
  await alice.mention('I dream of zqxjkv')
  await vi.waitFor(() => expect(bot.model.requests.at(-1).results).toHaveLength(1))

  expect(await replyTo(alice, '/forget ALL')).toContain('I have erased')
  expect(bytesOnDisk(bot).match(/.{0,40}zqxjkv.{0,20}/gs)).toBeNull()
  expect(picturesOf(bot)).toHaveLength(1)
  expect(await replyTo(alice, '/memory')).toContain('no notes')
  expect(query(bot, "SELECT count(*) FROM messages WHERE text LIKE '%walnut%'")).toEqual([300])
  expect((await promptOf(bot, bot.member('Alice', { group: 'other' }))).text).toContain('I row')
})

test('/forget all takes the name, the jobs and the token counts too, but frees no budget', async () => {
  const top = "export const jobs = { ring: (_, ctx) => ctx.send('ring') }"
  const later = folder('later', "await ctx.jobs.start('ring', 0, { cron: '0 0 29 2 *' })", { top })
  const { bot, wait, alice, bob } = await start({}, { 'later.ts': later })
  const total = () => query(bot, 'SELECT sum(input) FROM model_usage')
  const daysOf = (userId) => query(bot, `SELECT DISTINCT day FROM model_usage WHERE userId = '${userId}'`).length
  for (const member of [alice, bob]) await member.use('later')
  await wait(DAY)
  await alice.ask('hello')
  const before = total()
  await alice.ask('/forget all')
  expect(query(bot, 'SELECT id FROM members UNION ALL SELECT userId FROM jobs')).toEqual(['Bob', 'Bob'])
  expect([daysOf('Alice'), daysOf('Bob'), total()]).toEqual([1, 1, before])
  await wait(DAY)
  await bob.ask('/budget')
  expect([daysOf('Alice'), total(), query(bot, 'SELECT * FROM usage_erasures')]).toEqual([0, before, []])
})

test('turns with no message behind them are kept for 30 days', async () => {
  const { bot, wait, alice } = await start({}, { 'task.ts': folder('task', "await ctx.runAgent('greet')") })
  await alice.use('task')
  await vi.waitFor(() => expect(query(bot, 'SELECT origin FROM turns')).toEqual(['message', 'task']), 5000)
  await wait(31 * DAY)
  await vi.waitFor(() => expect(query(bot, 'SELECT origin FROM turns')).toEqual(['message']), 5000)
})

test("erased pictures give their room back, so nobody else's has to go", async () => {
  const { bot, alice, bob } = await start({ MEDIA_QUOTA_MB: '1' })
  await bob.say(picture('a'.repeat(400_000)))
  await alice.say(picture('b'.repeat(400_000)))
  await alice.ask('/forget all')
  await bob.say(picture('c'.repeat(400_000)))
  expect(picturesOf(bot)).toHaveLength(2)
})

test('an erasure that was cut off goes on at the next start, and spares what came after it', async () => {
  const { bot, alice } = await start()
  await alice.say('before')
  await alice.say('after')
  await bot.stop()
  write(bot, "INSERT INTO erasures VALUES (1, 'Alice', 1)")
  await bot.start()
  await vi.waitFor(() => expect(query(bot, 'SELECT * FROM erasures')).toEqual([]), 5000)
  expect(query(bot, 'SELECT text FROM messages ORDER BY seq')).toEqual(['', 'after'])
})

test("by default all is kept, except a recalled message's picture", async () => {
  const { bot, wait, alice } = await start()
  await alice.ask('/remember I row')
  await alice.say(picture('kept'))
  alice.recall(await alice.say(picture('oops')))
  await wait(4000 * DAY)
  await vi.waitFor(() => expect(picturesOf(bot)).toHaveLength(1), 5000)
  expect(query(bot, 'SELECT count(*) FROM messages UNION ALL SELECT count(*) FROM facts')).toEqual([4, 1])
})

test('retention deletes messages and facts, each after its own time', async () => {
  const { bot, wait, alice } = await start({ MEMORY_MESSAGE_DAYS: '7', MEMORY_FACT_DAYS: '30' })
  await alice.say(picture('old'))
  await alice.ask('hello')
  await chatter(alice, 250)
  await alice.ask('/remember I row')
  await wait(8 * DAY)
  await vi.waitFor(() => expect(picturesOf(bot)).toEqual([]), 5000)
  expect(query(bot, 'SELECT seq || text FROM messages')).toEqual(['255'])
  expect(query(bot, 'SELECT id FROM traces UNION ALL SELECT id FROM turns')).toEqual([])
  expect((await promptOf(bot, alice)).text).toContain('I row')
  await wait(30 * DAY)
  await vi.waitFor(() => expect(query(bot, 'SELECT * FROM facts')).toEqual([]), 5000)
})
