import { join } from 'node:path'
import { expect, test } from 'vitest'
import { folder, startBot } from './support/bot.ts'
import { Site } from './support/process.ts'

test('a Windows path in double quotes keeps its backslashes', async () => {
  const site = new Site({ T_PATH: String.raw`"D:\new\ref.wav"`, T_TEXT: String.raw`"a\nb"` })
  site.write('data/tools/t.ts', folder('t', 'return JSON.stringify([process.env.T_PATH, process.env.T_TEXT])'))
  expect((await site.run(['start'], '!t')).out).toContain(JSON.stringify([String.raw`D:\new\ref.wav`, 'a\nb']))
})

test.skipIf(process.platform === 'win32')('a closed window stops the bot as SIGTERM does', async () => {
  const run = new Site().spawn()
  run.child.stdin.write('hello\n')
  await expect.poll(() => run.out).toContain('offline')
  expect([await run.kill('SIGHUP'), run.log]).toEqual([0, expect.stringContaining('Stopping')])
})

test('the test kit loads a single file from where it lies, without a link', async () => {
  const site = new Site()
  site.write('my tools/word.ts', "export const word = 'beside'")
  site.write('my tools/t.ts', folder('t', 'return word', { top: "import { word } from './word.ts'" }))
  const bot = await startBot({ tools: [join(site.dir, 'my tools/t.ts')] })
  expect(await bot.member('Alice').use('t')).toBe('beside')
})
