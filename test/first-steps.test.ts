import { spawnSync } from 'node:child_process'
import { copyFileSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, test } from 'vitest'
import { startBot } from './support/bot.ts'
import { onebotSite, Site } from './support/process.ts'

test('in a clone, npx runs the command that is built, and builds nothing', () => {
  const site = new Site()
  const { name, version, type, bin, scripts } = JSON.parse(readFileSync('package.json', 'utf8'))
  site.write('package.json', JSON.stringify({ name, version, type, bin, scripts }))
  site.write(bin.chimein, "#!/usr/bin/env node\nconsole.log('as built')")
  mkdirSync(join(site.dir, 'scripts'))
  copyFileSync('scripts/build.js', join(site.dir, 'scripts/build.js'))
  symlinkSync(resolve('node_modules'), join(site.dir, 'node_modules'), 'junction')
  const env = { PATH: process.env.PATH, HOME: site.dir, npm_config_update_notifier: 'false' }
  const { stdout } = spawnSync('npx', ['--offline', 'chimein'], { cwd: site.dir, env, timeout: 50_000 })
  expect(String(stdout)).toBe('as built\n')
})

test("the README's commands answer in Chinese", async () => {
  const { site, start } = await onebotSite({ BOT_LOCALE: 'zh-CN' })
  expect((await site.run(['console'])).log).toContain('没有正在运行的机器人')
  const run = await start()
  await expect.poll(() => run.log).toMatch(/验证码.*SU-/)
  await expect.poll(() => run.log).toMatch(/控制台地址：http:\/\/127.*chimein console/)
  expect((await site.run(['superuser', 'code'])).out).toMatch(/30 分钟内有效.*\nSU-/)
  expect((await site.run(['tool', 'add', 'voice'])).out).toMatch(/已把 voice 安装到.*VOICE_BASE_URL +必填.*才会启用/s)
})

test("the log says of a folder that doesn't serve that it is left out, and nothing else", async () => {
  const { log } = await startBot({ tools: ['tools/voice'], files: { 'broken.ts': 'export {{' } })
  expect(log.map((line) => line.replace(/^.*?\] /, '')).sort()).toEqual([
    expect.stringMatching(/^broken Left out, because it can't be loaded: broken.ts:1/),
    expect.stringMatching(/^voice Left out, because settings/),
  ])
})
