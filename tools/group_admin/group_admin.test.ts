import { createTestBot } from 'chimein/testing'
import { expect, onTestFinished, test } from 'vitest'

// Chimein's own suite tries the tools through each platform's adapter.
test('loads with no settings, and offers nothing on a platform that it does not know', async () => {
  const bot = await createTestBot({ tools: [new URL('.', import.meta.url)] })
  onTestFinished(() => bot.close())
  const alice = bot.member('Alice', { isAdmin: true })
  expect(await alice.use('mute_member', { user: 'me', minutes: 1 })).toContain('no tool named')
  expect((await alice.ask('/tools'))[0].text).toContain('group_admin: ready')
})
