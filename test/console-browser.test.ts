import { call } from 'chimein/testing'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { folder, latch, texts } from './support/bot.ts'
import { launchBrowser } from './support/browser.js'
import { startConsole } from './support/console.ts'

const MARKUP = `<img src=x onerror="document.title='run'"><b>${'long'.repeat(40)}</b>`

const FILES = {
  'broken.ts': 'export function build() {\n  return oops(,\n}',
  'sick.ts': `export const healthcheck = () => ({ ok: false, reason: ${JSON.stringify(MARKUP)} })\nexport function build() {}`,
  'echo.ts': folder('echo', 'return input.text'),
  'kick.ts': folder('kick', "return 'kicked'", { fields: "metadata: { risk: 'sensitive' }" }),
  'board.ts': `let presses = 0
    const text = ${JSON.stringify(MARKUP)}
    export const apply = (koishi, ctx) => ctx.addPanel({
      title: { en: 'Board', 'zh-CN': '看板' },
      render: () => [
        { type: 'stats', items: [{ label: 'Presses', value: presses }] },
        { type: 'text', title: text, text },
        { type: 'bars', items: [{ label: text, value: 3 }] },
        { type: 'table', columns: [text], rows: Array.from({ length: 30 }, (_, row) => ['row ' + row]) },
        { type: 'button', label: 'Count', action: 'count', confirm: 'Sure?' },
      ],
      actions: { count: () => 'Counted to ' + ++presses },
    })`,
}

let browser: Browser
beforeAll(async () => {
  browser = await launchBrowser()
})
afterAll(() => browser?.close())

async function open(options = {}) {
  const site = await startConsole({ files: FILES, tools: [new URL('../tools/scheduled_tasks', import.meta.url)] })
  const page = await browser.newPage({ locale: 'en', ...options })
  onTestFinished(() => page.close())
  const faults = []
  page.on('pageerror', (error) => faults.push(error.message))
  page.on('console', (line) => faults.push(line.text()))
  page.on('request', (request) => request.url().startsWith(site.url()) || faults.push(request.url()))
  await page.goto(`${site.url()}#token=${site.token()}`)
  const sees = (text) => page.locator('body').getByText(text).first().waitFor()
  const go = (path) => page.goto(`${site.url()}#/${path}`)
  const press = async (role, name, within = page) => {
    await within.getByRole(role, { name, exact: true }).first().focus()
    await page.keyboard.press('Enter')
  }
  return { ...site, page, faults, sees, go, press }
}

test.each([
  ['en', 'light', 1280],
  ['zh-CN', 'dark', 375],
])('every page shows text as text, fits, and loads nothing else: %s, %s, %d px', async (locale, colorScheme, width) => {
  const { bot, page, faults, sees, go } = await open({ locale, colorScheme, viewport: { width, height: 800 } })
  const member = bot.member(MARKUP, { id: 'ann', group: MARKUP })
  bot.model.script(call('echo', { text: MARKUP }), MARKUP)
  await member.ask(MARKUP)
  await member.ask(`/remember My tag is ${MARKUP}`)
  await member.use('schedule_message', { text: MARKUP, delaySeconds: 3600 })
  await member.use('kick', { text: MARKUP })
  await member.ask(`/goal ${MARKUP}`)
  await page.reload()

  const pages = 'turns turns/1 chats chats/1 chats/1/memory?user=ann chats/1/messages tools work panel?id=board:Board'
  for (const path of [...pages.split(' '), 'work/goals', 'approvals', 'overview']) {
    await go('nowhere')
    await sees(locale === 'en' ? 'no such page' : '没有这个页面')
    await go(path)
    await sees('<img src=x')
    await expect.poll(() => page.locator('.waiting').count()).toBe(0)
    const found = await page.evaluate(() => ({
      markup: document.querySelectorAll('main img, main b, [role=alert]').length,
      overflow: document.documentElement.scrollWidth - innerWidth,
    }))
    expect({ path, ...found }).toEqual({ path, markup: 0, overflow: 0 })
  }
  expect(await page.title()).toBe(locale === 'en' ? 'Overview · Chimein' : '概览 · Chimein')
  expect(faults).toEqual([])
})

test('an operator follows a turn live and changes things, by keyboard', async () => {
  const { bot, page, faults, sees, press, call: api } = await open()
  const confirm = (name) => press('button', name, page.getByRole('dialog'))
  const ann = bot.member('ann')
  await ann.ask('/remember I play the oboe')
  await press('link', 'Turns')
  await sees('No turns here yet')
  const answer = latch<string>()
  bot.model.script(call('schedule_message', { text: 'Tea', delaySeconds: 3600 }), () => answer.opened)
  await ann.mention('remind me of tea')
  await page.getByRole('link', { name: /remind me of tea.*Running/ }).press('Enter')
  await sees('tool schedule_message')
  answer.open('At five.')
  await sees('I answered, because it was addressed to me.')
  await sees('You are Chime')

  await press('link', 'Tools')
  await sees('broken.ts:2:')
  await press('button', 'All chats')
  await press('button', 'group test:group')
  await press('switch', 'Offer echo in this chat')
  await sees('Chats where it is off: 1')

  await press('link', 'Jobs')
  await press('button', 'Cancel')
  await confirm('Cancel it')
  await sees('Nothing is scheduled.')

  await press('link', 'Chats')
  await page.getByRole('link', { name: /test:group/ }).press('Enter')
  await page.getByLabel('Persona').first().fill('A pirate')
  await press('button', 'Save')
  await expect.poll(async () => (await api('chat?chat=1')).settings.persona).toBe('A pirate')
  await press('link', 'Memory')
  await page.getByRole('link', { name: /^ann/ }).press('Enter')
  await press('button', 'Delete')
  await confirm('Delete')
  await sees('Nothing is remembered')
  expect(texts(await ann.ask('/memory'))[0]).toContain('no notes')

  bot.model.script(call('kick'), ({ results }) => results[0])
  await ann.ask('kick someone')
  await page.getByRole('link', { name: /^Approvals/ }).press('Enter')
  await press('button', 'Approve')
  await confirm('Approve')
  await sees('Decided by console')
  await expect.poll(() => texts(bot.sent)).toContain('kicked')

  await press('link', 'Board')
  await press('button', 'Next')
  await sees('row 29')
  await press('button', 'Count')
  await confirm('Count')
  await sees('Counted to 1')
  expect(faults).toEqual([])
})

test('the token leaves the address; language and theme last; a wrong token and a stopped bot are named', async () => {
  const { bot, page, sees, press, url, token } = await open()
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor)
  await sees('Healthy')
  expect(page.url()).not.toContain(token())
  const light = await background()
  await press('button', "Theme: the system's")
  await press('button', 'Theme: light')
  await press('button', '中文')
  await sees('模型用量')
  await page.reload()
  await sees('运行正常')
  await expect.poll(background).not.toBe(light)

  await press('button', '退出登录')
  for (const [typed, shown] of [
    ['错的', '令牌无效'],
    [`${url()}#token=${token()}`, '运行正常'],
  ]) {
    await page.getByLabel('或者把链接粘贴到这里').fill(typed)
    await page.keyboard.press('Enter')
    await sees(shown)
  }
  await bot.stop()
  await press('link', '回合')
  await sees('连不上机器人')
})
