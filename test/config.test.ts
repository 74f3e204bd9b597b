import { chmodSync, existsSync, lstatSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'dotenv'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { editEnvText } from '../src/cli/config/env-text.ts'
import { envExample } from '../src/config/reference.ts'
import { OneBotPeer } from './support/onebot.ts'
import { Site } from './support/process.ts'
import { startVendor } from './support/protocols/vendor.ts'
import { TelegramPeer } from './support/telegram.ts'
import { hasTmux, Window } from './support/tmux.ts'

const CALLS = { calls: [{ name: 'get_code_word' }] }

function emptySite() {
  const site = new Site()
  rmSync(join(site.dir, '.env'))
  return site
}

describe('editing .env', () => {
  test('keeps comments, order, line ends and unknown lines', () => {
    const lines = [
      '# mine',
      'export model_name = "old" # why',
      'CERT="one',
      'MODEL_NAME=inside',
      'two"',
      'a stray line',
      'GONE=1',
      'LAST=x',
    ]
    expect(editEnvText(lines.join('\r\n'), { MODEL_NAME: 'new', GONE: '', NEVER: '', KEY: 'a#b $c' })).toBe(
      `${lines.with(1, 'export MODEL_NAME=new # why').with(6, 'GONE=').join('\r\n')}\r\nKEY='a#b $c'\r\n`,
    )
  })

  test('puts a setting under its description in a copy of .env.example', () => {
    expect(editEnvText(envExample(), { BOT_NAME: '小铃' })).toMatch(/# ?BOT_NAME=.*\nBOT_NAME=小铃\n/)
  })

  test('any value reads back the same, or is refused by name', () => {
    const text = fc.string({ unit: fc.constantFrom(...'an #=$\\\'"`\n：&'), minLength: 1 }).map((text) => text.trim())
    fc.assert(
      fc.property(text, (value) => {
        let edited: string
        try {
          edited = editEnvText("A='old' # note\nB='b'\n", { A: value, C: value })
        } catch (error) {
          expect(value).toMatch(/['\\]/)
          return void expect(error.message).toMatch(/\b[ABC]\b/)
        }
        expect(parse(edited)).toEqual({ A: value, B: 'b', ...(value && { C: value }) })
      }),
      { numRuns: 2000 },
    )
  })
})

describe('flags', () => {
  test('try the connections, learn the QQ number, and write a private file through its link', async () => {
    const [qq, vendor, site] = [await new OneBotPeer().serve('qq#token'), await startVendor(), emptySite()]
    site.write('kept/env', '\ufeff# mine\nBOT_NAME=小铃\n')
    chmodSync(join(site.dir, 'kept/env'), 0o644)
    symlinkSync('kept/env', join(site.dir, '.env'))
    vendor.script(CALLS)
    const platform = ['--platform', 'OneBot', '--endpoint', qq.env.ONEBOT_ENDPOINT, '--token', 'qq#token']
    const model = ['--base-url', vendor.env().MODEL_BASE_URL, '--model', 'big-model', '--set', 'MODEL_API_KEY']
    const { code, out } = await site.run(['config', ...platform, ...model, '--tools', 'echo'], '', {
      MODEL_API_KEY: vendor.key,
    })
    expect([code, out]).toEqual([0, expect.stringMatching(/signed in as Chime \(5000\).*called a test tool/s)])
    expect(site.read('.env')).toMatch(/^# mine\nBOT_NAME=小铃\n/)
    expect(parse(site.read('.env'))).toMatchObject({
      ONEBOT_SELF_ID: '5000',
      ONEBOT_TOKEN: 'qq#token',
      MODEL_API_KEY: vendor.key,
    })
    expect([lstatSync(join(site.dir, '.env')).isSymbolicLink(), statSync(join(site.dir, '.env')).mode & 0o777]).toEqual(
      [true, 0o600],
    )
    expect(readdirSync(join(site.dir, 'data/tools'))).toEqual(['echo'])
  })

  test('change nothing on a bad value or a failed try, and never send a key to a new address', async () => {
    const [vendor, other] = [await startVendor(), await startVendor()]
    const site = new Site(vendor.env())
    const before = site.read('.env')
    const cases = [
      [['--timezone', 'Beijing', '--no-check'], 1, 'BOT_TIMEZONE must be an IANA time zone'],
      [['--api-key', 'sk-wrong-0123456789'], 1, 'Check MODEL_API_KEY'],
      [['--base-url', other.env().MODEL_BASE_URL], 2, 'the old key must not go there'],
      [['--token', 'x'], 2, '--platform'],
      [['--tools', 'nothing'], 2, 'no shipped folder'],
      [['--colour'], 2, 'unknown option'],
      [[], 2, 'needs a terminal'],
    ]
    for (const [flags, code, words] of cases) {
      const run = await site.run(['config', ...flags])
      expect([run.code, run.out + run.log]).toEqual([code, expect.stringContaining(words)])
      expect(run.out + run.log).not.toContain('sk-wrong')
    }
    expect(site.read('.env')).toBe(before)
  })
})

describe.skipIf(!hasTmux)('the wizard', () => {
  test('takes a first run to a bot that answers, past a wrong token and a wrong key', async () => {
    const [qq, vendor, site] = [await new OneBotPeer().serve('the-right-token'), await startVendor(), emptySite()]
    vendor.script(CALLS)
    const window = new Window(site, ['start'], { rows: 40, env: { SERVER_PORT: '0' } })
    await window.shows('Set up a chat platform and a model now?')
    window.press('y')
    await window.answer('Language', '', 'Down')
    await window.answer('机器人在哪里聊天')
    for (const token of ['a-wrong-token', 'the-right-token']) {
      await window.answer('两者如何连接')
      await window.answer('NapCat 的 WebSocket 服务器地址', qq.env.ONEBOT_ENDPOINT)
      await window.answer('你在 NapCat 里设置的令牌', token)
      if (token.includes('wrong')) await window.answer('接下来怎么做')
    }
    for (const key of ['sk-a-wrong-key', vendor.key]) {
      await window.answer('模型由谁提供')
      await window.answer('API 地址', vendor.env().MODEL_BASE_URL)
      await window.answer('API 密钥', key)
      if (key.includes('wrong')) await window.answer('接下来怎么做')
    }
    await window.shows(/big-model.*small-model/s)
    await window.answer('用哪个模型', 'smal')
    await window.answer('时区', 'Beijing')
    await window.shows('必须是 IANA')
    window.press('C-u')
    window.enter()
    await window.answer('要添加哪些工具', '', 'Down', 'Space')
    await window.shows('Connected as Chime')

    qq.mention('你好')
    await expect.poll(() => qq.texts).toEqual(['ok'])
    expect(vendor.requests.at(-1).body.model).toBe('small-model')
    expect(parse(site.read('.env'))).toMatchObject({
      BOT_LOCALE: 'zh-CN',
      BOT_TIMEZONE: 'Asia/Shanghai',
      ONEBOT_SELF_ID: '5000',
    })
    expect(readdirSync(join(site.dir, 'data/tools'))).toEqual(['echo'])
    expect(window.all).toMatch(/令牌被拒绝.*已登录为 Chime.*MODEL_API_KEY.*调用了测试工具.*一次性验证码/s)
    expect(window.all).not.toMatch(/-token|sk-/)
  })

  test('is skipped with one key, and then not offered again', async () => {
    const site = emptySite()
    const options = { env: { SERVER_PORT: '0' } }
    const window = new Window(site, ['start'], options)
    await window.shows('Press n to skip')
    window.press('n')
    await window.shows('What you type goes to Chime')
    window.enter('/exit')
    await window.shows('exit 0')
    await new Window(site, ['start'], options).shows(/^(?!.*Press n).*What you type/s)
    expect(existsSync(join(site.dir, '.env'))).toBe(false)
  })

  test('changes nothing when it is left', async () => {
    const [telegram, site] = [await new TelegramPeer().serve(), new Site()]
    const before = site.read('.env')
    const window = new Window(site, ['config'])
    await window.answer('Language')
    await window.answer('Where should the bot chat?', '', 'Down')
    await window.answer('The token from @BotFather', telegram.token)
    await window.answer("The API's address", telegram.env.TELEGRAM_ENDPOINT)
    await window.shows(/signed in as @chime42_bot.*◆ {2}Who provides the model/s)
    window.press('Escape')
    await window.shows(/Nothing was changed.*exit 130/s)
    expect(site.read('.env')).toBe(before)
  })

  test('runs inside the full screen as /config, which goes on with the new model and tool', async () => {
    const [vendor, site] = [await startVendor(), new Site({ MODEL_PROVIDER: 'offline' })]
    const top = "export const settings = z.object({ apiKey: z.string().describe('Its key') })"
    site.write('data/tools/keyed.ts', `import { z } from 'chimein'\n${top}\nexport function build() {}`)
    vendor.script(CALLS, 'lantern', 'I am real now.')
    const window = new Window(site, ['tui'])
    await window.shows('Chime · offline')
    window.enter('/config')
    await window.answer('Language')
    await window.answer('Where should the bot chat?', '', 'Up')
    await window.answer('Who provides the model?')
    await window.answer("The API's address", vendor.env().MODEL_BASE_URL)
    await window.answer('The API key', vendor.key)
    await window.answer('Which model?', 'my-own')
    await window.answer('The time zone')
    await window.answer('Which tools')
    await window.answer('KEYED_API_KEY: Its key', 'sk-of-the-folder')
    await window.shows('Chime · my-own')
    window.enter('hello')
    await window.shows('Chime: I am real now.')
    expect(site.read('.env')).toContain('KEYED_API_KEY=sk-of-the-folder')
    expect(window.all + site.read('data/terminal/typed.json')).not.toContain('sk-')
  })
})

test("help speaks the operator's language, whatever else is in .env", async () => {
  const site = new Site({ BOT_LOCALE: 'zh_CN', BOT_TIMEZONE: 'nowhere' })
  expect(await site.run(['--help'])).toMatchObject({
    code: 0,
    out: expect.stringMatching(/^用法：.*doctor +检查配置/s),
  })
  expect((await site.run(['tool', 'add', '-h'])).out).toMatch(/--name <name> +用另一个名字安装/)
  site.write('.env', Buffer.from([0xff]))
  expect(await site.run(['help', 'chat'])).toMatchObject({
    code: 0,
    out: expect.stringContaining('use the offline model'),
  })
})
