import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { folder, latch, never } from './support/bot.ts'
import { says } from './support/model-server.ts'
import { onebotSite, Site } from './support/process.ts'
import { startVendor } from './support/protocols/vendor.ts'
import { hasTmux, Window } from './support/tmux.ts'

/** A step that streams `first`, and `rest` once the latch is opened. */
const streams = (first: string, gate: Promise<void>, rest: string) => async (_, response) => {
  const send = (delta, finish_reason = null) =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`)
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  send({ role: 'assistant', content: first })
  await gate
  send({ content: rest }, 'stop')
  response.end('data: [DONE]\n\n')
}

const WAITS = "while (!existsSync('go')) await new Promise((wake) => setTimeout(wake, 20)); return '晴天'"
const waiting = (name: string, fields = '') =>
  folder(name, WAITS, { top: "import { existsSync } from 'node:fs'", fields })

describe('with piped input', () => {
  test('chat shows tool calls, and manages folders and the language', async () => {
    const site = new Site()
    const lines = [
      '/plugins install ECHO',
      '!echo {"text":"你好"}',
      '/plugins info voice',
      '/lang zh',
      '/plugins uninstall echo',
    ]
    const { code, out } = await site.run(['chat'], [...lines, '/config', '/help', '/exit', 'never read'].join('\n'))
    expect(code).toBe(0)
    expect(out).toMatch(/Installed echo\.\necho: ready/)
    expect(out).toMatch(/✓ echo \{"text":"你好"\} \(.*\) → echo: 你好\nChime: echo gave: echo: 你好/)
    expect(out).toContain('voice: not installed')
    expect(out).toMatch(/已移除 echo.*\n\/config 需要在终端里使用.*\nChime: @我.*\/tools.*仅限终端：\n\/config/s)
    expect(out).not.toContain('离线模型')
    expect(existsSync(join(site.dir, 'data/tools/echo'))).toBe(false)
    site.write('data/tools/risky.ts', folder('risky', undefined, { fields: "metadata: { risk: 'sensitive' }" }))
    // The language has lasted.
    expect((await site.run(['chat'], '!risky\n/approve')).out).toMatch(/请求 1.*risky.*✓ risky.*risky 返回：ran/s)
    expect(await site.run(['tui'])).toMatchObject({ code: 2, log: expect.stringContaining('needs a terminal') })
  })

  test("no chat reaches the terminal's commands, and a chat beside the bot leaves it alone", async () => {
    const { site, qq, model, start } = await onebotSite({ SUPERUSERS: 'onebot:11' })
    site.write('data/tools/who.ts', folder('who'))
    model.answer = ({ asked }) => says(`heard ${asked}`)
    const bot = await start()
    qq.mention('/plugins install echo')
    qq.mention('/exit')
    await expect.poll(() => qq.texts).toEqual([expect.stringContaining('/plugins'), expect.stringContaining('/exit')])
    expect(existsSync(join(site.dir, 'data/tools/echo'))).toBe(false)

    expect(await site.run(['chat'], 'hi')).toMatchObject({
      code: 3,
      log: expect.stringMatching(/A bot is running.*--scratch/s),
    })
    expect((await site.run(['chat', '--scratch', '--offline'], '!who')).out).toContain('who gave: ran')
    expect(site.read('data/tools/who.ts')).toContain('who')
    await bot.kill()
    // Its canned words must never reach a real group, so it keeps off the real data.
    expect((await site.run(['chat', '--offline'], 'hi')).out).toContain('I am the offline model')
    expect(site.sql('SELECT platform FROM chats')).toEqual([{ platform: 'onebot' }])
  })
})

describe.skipIf(!hasTmux)('in a terminal', () => {
  test('chat streams, shows a call as it runs, completes commands and keeps a history', async () => {
    const vendor = await startVendor()
    const site = new Site(vendor.env())
    site.write('data/tools/weather.ts', waiting('weather'))
    const gate = latch()
    vendor.script(
      { calls: [{ name: 'weather', args: { text: '上海' } }] },
      streams(`上海今天\x1b[2J是晴天 ${vendor.key.slice(0, 12)}`, gate.opened, `${vendor.key.slice(12)} 适合出门。`),
    )
    const window = new Window(site, ['chat'])
    await window.shows('What you type goes to Chime')
    window.enter('上海天气怎么样？')
    await window.shows('… weather {"text":"上海"}')
    site.write('go', '')
    await window.shows(/✓ weather .* → 晴天\nChime: 上海今天\[2J是晴天\n/)
    window.type('还没写完')
    gate.open()
    await window.shows(/是晴天 \[redacted\] 适合出门。\n.*\n还没写完/)
    expect(window.all.match(/Chime: /g)).toHaveLength(1)

    window.press('C-c')
    window.type('/bud')
    await window.shows("Show today's use of tokens")
    window.press('Tab', 'Enter')
    await window.shows('you@group> /budget')
    window.enter('/config sk-typed-by-mistake')
    await window.shows('Type /config alone')
    window.resize(40, 20)
    window.press('C-d')
    await window.shows('exit 0')
    expect(window.all + site.read('data/terminal/typed.json')).not.toContain('sk-')

    const again = new Window(site, ['chat'])
    await again.shows('What you type')
    again.press('Up', 'Up')
    await again.shows(/─\n上海天气怎么样？/)
  })

  test('chat prints an answer that is taller than the window only once', async () => {
    const vendor = await startVendor()
    const gate = latch()
    vendor.script(
      streams(Array.from({ length: 60 }, (_, index) => `**line ${index}** 好`).join('\n'), gate.opened, '。'),
    )
    const window = new Window(new Site(vendor.env()), ['chat'], { rows: 15 })
    await window.shows('What you type')
    window.enter('go on')
    await window.shows('line 59')
    gate.open()
    await expect.poll(() => window.all.match(/line \d+/g).length).toBe(60)
    expect(window.all.match(/go on/g)).toHaveLength(1)
  })

  test('chat streams nothing where a folder checks output', async () => {
    const vendor = await startVendor()
    const site = new Site(vendor.env())
    site.write(
      'data/tools/check.ts',
      "export const apply = (_, ctx) => ctx.checkOutput('c', (text) => ({ text: text.replace('rude', 'kind') }))",
    )
    vendor.script('a rude word')
    const window = new Window(site, ['chat'])
    await window.shows('What you type')
    window.enter('hello')
    await window.shows('Chime: a kind word')
    expect(vendor.requests[0].isStream).toBeFalsy()
  })

  test('beside a running bot, it offers a scratch folder with the same tools', async () => {
    const { site, start } = await onebotSite()
    site.write('data/tools/who.ts', folder('who'))
    await start()
    const window = new Window(site, ['tui', '--offline'])
    await window.shows(/A bot is running.*Chat in a scratch data folder/s)
    window.press('y')
    await window.shows('Chime · offline · scratch')
    window.enter('!who')
    await window.shows('who gave: ran')
  })

  test('tui keeps Chinese text in line through a resize, and shows activity and budget', async () => {
    const vendor = await startVendor()
    const site = new Site({ ...vendor.env(), BOT_LOCALE: 'zh-CN' })
    site.write('data/tools/weather.ts', waiting('weather'))
    const long = Array.from(
      { length: 30 },
      (_, index) => `第${index + 1}段：${'今天的天气很好，适合出门散步🌤 and walk。'.repeat(3)}`,
    )
    vendor.script({ calls: [{ name: 'weather' }] }, long.join('\n'))
    const window = new Window(site, ['tui'], { columns: 110 })
    await window.shows('这是终端里的群聊')
    window.enter('天气怎么样？')
    await window.shows(/│ 活动.*│ {3}\d+ 秒 weather/s)
    site.write('go', '')
    await window.shows(/你 2,100 \/ 500,000.*第30段/s)
    window.press('PPage')
    await window.shows('下面还有')
    window.press('NPage')
    window.resize(50, 16)
    await window.shows(/^ Chime · main-model.*第30段.*今日 token: 你 2,100/s)
    window.resize(3, 3)
    window.type('你好')
    window.resize(100, 24)
    await window.shows(/│ 今日 token.*\n你好/s)
    window.press('C-c', 'C-c')
    await window.shows(/^exit 0\s*$/)
  })

  test('tui switches persona with Tab, follows a subagent, and takes the approval of its call', async () => {
    const vendor = await startVendor()
    const site = new Site(vendor.env())
    site.write('data/agents/cat.md', '---\ndescription: A cat.\nmode: primary\n---\nYou purr.')
    site.write('data/agents/scout.md', '---\ndescription: Looks things up.\n---\nYou scout.')
    site.write('data/tools/weather.ts', waiting('weather', "metadata: { risk: 'sensitive' }"))
    vendor.script(
      { calls: [{ name: 'spawn_subagent', args: { name: 'scout', task: '查天气' } }] },
      { calls: [{ name: 'weather', args: { text: '上海' } }] },
      'It is sunny.',
      '喵，是晴天。',
    )
    const window = new Window(site, ['tui'], { columns: 110 })
    await window.shows('What you type')
    window.press('Tab')
    await window.shows(/Chime · cat · main-model.*you@group → cat/s)
    window.enter('天气？')
    await window.shows(/│ Approvals \(1\).*│ #1 weather · you.*│ scout · waiting for approval/s)
    window.press('F2')
    await window.shows('\n/approve 1')
    window.enter()
    await window.shows(/│ scout · running · 查天气.*│ {3}\d+ s weather/s)
    site.write('go', '')
    await window.shows(/✓ scout › weather.*Chime: 喵，是晴天。/s)
    expect(window.text).toContain('scout · done')
    expect(vendor.requests[0].system).toContain('You purr.')

    window.press('Tab')
    await window.shows('Chime · main-model')
    vendor.script(() => never())
    window.enter('again')
    await window.shows('… thinking')
    window.press('Escape')
    await window.shows(/^(?!.*thinking)/s)
    await expect
      .poll(() => site.sql('SELECT outcome FROM turns ORDER BY id').at(-1))
      .toEqual({ outcome: 'cancelled: stopped' })
  })
})
