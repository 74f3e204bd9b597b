import { h } from 'chimein'
import { expect, test } from 'vitest'
import { never, startBot, texts } from './support/bot.ts'

test.each([
  ['en', /!stop {2}Stop what/],
  ['zh-CN', /!stop {2}停止/],
])('/help lists the commands in %s, with the prefix in use', async (locale, line) => {
  const bot = await startBot({ env: { BOT_LOCALE: locale, COMMAND_PREFIX: '!' } })
  await bot.member('Alice').say('!HELP')
  await bot.answered()
  expect(bot.sent[0].text).toMatch(line)
  for (const name of ['help', 'tools', 'tasks', 'stop', 'ai']) expect(bot.sent[0].text).toContain(`\n!${name} `)
})

test('words that only look like commands go to the model', async () => {
  const bot = await startBot()
  const admin = bot.member('Bob', { isAdmin: true })
  for (const text of ['help', 'stop being silly', '/etc/hosts is what?', '$('.repeat(3900)]) {
    expect(texts(await admin.ask(text))).toEqual(['ok'])
  }
  await admin.ask('/help $(ai off)')
  expect(texts(await admin.ask('/ai'))).toEqual([expect.stringContaining('I am on')])
})

test("/stop ends the caller's turns, and an admin's ends everyone's in that chat", async () => {
  const bot = await startBot()
  bot.model.otherwise = never
  const [alice, bob] = [bot.member('Alice'), bot.member('Bob')]
  const elsewhere = bot.member('Dora', { group: 'other' })
  for (const member of [alice, alice, bob, elsewhere]) await member.mention('think')
  const reply = async (member, command) => {
    const before = bot.sent.length
    await member.say(command)
    await expect.poll(() => bot.sent.length).toBe(before + 1)
    return bot.sent.at(-1).text
  }

  expect(await reply(bot.member('Carol'), '/stop')).toContain('not working on anything')
  expect(await reply(alice, '/stop')).toBe('Stopped.')
  expect(await reply(alice, '/tasks')).toMatch(/^t3 · answering · Bob · @Chime think\nTo cancel/)
  expect(await reply(alice, '/tasks cancel t3')).toContain('Only the person who asked')
  expect(await reply(alice, '/tasks cancel t4')).toContain('There is no t4 here')
  await reply(bot.member('Carol', { isAdmin: true }), '/stop')
  expect(await reply(alice, '/tasks')).toContain('Nothing is running')
  expect(await reply(elsewhere, '/tasks')).toContain('answering')
})

test('/ai off is for admins, holds in one chat across a restart, and history goes on', async () => {
  const bot = await startBot()
  const [alice, admin] = [bot.member('Alice'), bot.member('Bob', { isAdmin: true })]
  expect(texts(await alice.ask('/ai off'))).toEqual(['Only an admin can switch me on or off.'])
  expect((await admin.ask('/ai sideways'))[0].text).toContain('/ai on, /ai off')
  await admin.ask('/ai OFF')
  await bot.restart()
  expect(await alice.ask('anyone there?')).toEqual([])
  expect((await alice.ask('/ai status'))[0].text).toContain('I am off')
  expect(await bot.member('Alice', { group: 'other' }).ask('hello')).toHaveLength(1)
  await admin.ask('/ai on')
  await alice.ask('now?')
  expect(bot.model.requests.at(-1).text).toContain('anyone there?')
})

test.each([['chime /ai'], ['Chime：/ai'], ['Chime/ai'], [h.at('bot'), ' Chime /AI'], ['/ai', h.at('bot')]])(
  '%s%s runs the command',
  async (...content) => {
    const bot = await startBot()
    await bot.member('Alice').say(content)
    await bot.answered()
    expect(texts(bot.sent)).toEqual([expect.stringMatching(/^I am on|^Say \/ai on/)])
  },
)
