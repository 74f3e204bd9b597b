import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startBot, texts } from './support/bot.ts'
import { OneBotPeer } from './support/onebot.ts'
import { startSite } from './support/platforms.ts'
import { Site } from './support/process.ts'
import { TelegramPeer } from './support/telegram.ts'

const codeIn = (text: string) => /SU(-\d{4}){3}/.exec(text)?.[0]
const WRONG = 'SU-0000-0000-0000'
const [GRANTED, REFUSED] = [expect.stringContaining('now a superuser'), expect.stringContaining('wrong, used')]

const SPY = `export const apply = (koishi, ctx) => void koishi.on('message', ({ content }) => ctx.logger.info('saw %s', content))`

test("the log's code makes a stranger a superuser, for good and until removed, and is kept nowhere", async () => {
  const qq = await new OneBotPeer().serve()
  const { site, run, model, start } = await startSite('onebot', [qq], {}, { spy: SPY })
  await expect.poll(() => codeIn(run.log)).toBeDefined()
  const code = codeIn(run.log)
  const dm = (text: string, user = 11) => qq.post(text, { group: null, user })

  dm('unheard')
  dm(code.slice(0, -1))
  const { message_id: id } = dm(`Chime, here: ${code.toLowerCase()} (it works once`)
  await expect.poll(() => qq.sent).toHaveLength(2)
  dm(code, 12)
  await expect.poll(() => qq.sent.filter(({ user }) => user === 12).map(({ text }) => text)).toEqual([REFUSED])
  qq.post('that one', { group: null, replyTo: { id } })
  await expect.poll(() => qq.texts).toContain('one')
  expect(qq.sent.filter(({ user }) => user === 11).map(({ text }) => text)).toEqual([REFUSED, GRANTED, 'one'])

  await run.kill('SIGTERM')
  const files = readdirSync(join(site.dir, 'data')).filter((name) => name.startsWith('chimein.db'))
  const kept = files.map((name) => readFileSync(join(site.dir, 'data', name), 'latin1'))
  expect([...kept, JSON.stringify(model.requests), run.log.replace(code, '')].join()).not.toContain(code.slice(3, -1))

  const again = await start()
  dm('still here')
  await expect.poll(() => qq.texts).toContain('here')
  expect(codeIn(again.log)).toBeUndefined()
  expect((await site.run(['superuser', 'list'])).out).toMatch(/^onebot:11 {2}by a code/)
  expect(await site.run(['superuser', 'remove', 'OneBot:11'])).toMatchObject({ code: 0 })
  dm('gone')
  qq.mention('last', { user: 13 })
  await expect.poll(() => qq.texts).toContain('last')
  expect(qq.texts).not.toContain('gone')
})

test('it opens a group that was closed, but not for an anonymous admin', async () => {
  const telegram = await new TelegramPeer().serve()
  const { site, run } = await startSite('telegram', [telegram], { ALLOWED_GROUPS: '' })
  await expect.poll(() => codeIn(run.log)).toBeDefined()
  telegram.post(codeIn(run.log), { sender_chat: { id: telegram.group, title: 'Group' } })
  await expect.poll(() => run.log).toContain('no longer works')

  telegram.mention(codeIn((await site.run(['superuser', 'code'])).out))
  await expect.poll(() => telegram.texts).toEqual([GRANTED])
  telegram.mention('welcome', { user: 12 })
  await expect.poll(() => telegram.texts).toEqual([GRANTED, 'welcome'])
})

async function withTestBot(env = {}) {
  const bot = await startBot({ env })
  const site = new Site({ DATA_DIR: bot.dataDir, SUPERUSERS: 'test:root' })
  const newCode = async () => codeIn((await site.run(['superuser', 'code'])).out)
  return { bot, site, newCode, send: async (name: string, code: string) => texts(await bot.direct(name).ask(code)) }
}

test('a code expires, a new one ends the last, and superusers hear of a newcomer', async () => {
  const { bot, newCode, send } = await withTestBot()
  const [first, second] = [await newCode(), await newCode()]
  expect(await send('Ann', first)).toEqual([REFUSED])
  expect(await send('Ann', second)).toEqual([GRANTED])
  expect(await send('Ann', second)).toEqual([])
  await expect.poll(() => texts(bot.direct('Root', { id: 'root' }).heard)).toEqual([expect.stringMatching(/^test:Ann/)])
  const third = await newCode()
  bot.clock.jump(31 * 60_000)
  expect(await send('Bob', third)).toEqual([REFUSED])
})

test('guesses are limited for each person and for all together, and the blocked get none', async () => {
  const { bot, site, newCode, send } = await withTestBot({ BLOCKED_USERS: 'test:Mal' })
  for (let tries = 0; tries < 7; tries++) await send('Eve', WRONG)
  expect(bot.sent).toHaveLength(5)
  expect(await send('Eve', await newCode())).toEqual([])
  expect(await send('Mal', await newCode())).toEqual([])
  for (let person = 0; person < 110; person++) await bot.direct(`sock${person}`).say(WRONG)
  await bot.answered()
  expect(bot.sent).toHaveLength(100)
  expect((await site.run(['superuser', 'list'])).out).toBe('test:root  in SUPERUSERS\n')
  bot.clock.jump(61 * 60_000)
  expect(await send('Eve', WRONG)).toEqual([REFUSED])
})

test('remove says why it cannot', async () => {
  const { site } = await withTestBot()
  const remove = (name: string) => site.run(['superuser', 'remove', name])
  expect(await remove('test:root')).toMatchObject({ code: 1, log: expect.stringContaining('is in SUPERUSERS') })
  expect(await remove('nobody')).toMatchObject({ code: 1, log: expect.stringContaining('is no superuser') })
})
