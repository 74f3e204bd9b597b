// Times annual_report, where half of a group's messages are the asker's. The model answers at once.
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as sleep } from 'node:timers/promises'
import { call } from 'chimein/testing'
import { expect, test } from 'vitest'
import { startBot } from '../../test/support/bot.ts'
import { seeded, show, timed } from '../support/figures.js'
import { importHistory } from '../support/history.js'

const YEAR = 2026
const PEOPLE = 500
const CHINESE = '今天 火锅 我们 加班 游戏 觉得 周末 电影 奶茶 老板 真的 猫咪 睡觉 这个 考试 好吃 的 了 旅行 显卡'.split(
  ' ',
)
const ENGLISH = 'the coffee is deploy weekend and pizza really game you release cat to meeting music'.split(' ')

// Another chat's tool, which reads its own short history when asked to.
const PROBE = `export function build(ctx) {
  globalThis.readQuietChat = () => ctx.chat('test:quiet').history.recent(20)
}`

const random = seeded()

function sentence() {
  const [words, space] = random() < 0.7 ? [CHINESE, ''] : [ENGLISH, ' ']
  return Array.from({ length: 2 + random() * 14 }, () => words[Math.floor(random() ** 2 * words.length)]).join(space)
}

function* chatter(count) {
  for (let index = 0; index < count; index++) {
    const time = new Date(Date.UTC(YEAR, 0, 1) + Math.floor((index / count) * 364 * 86_400) * 1000)
    const userId = random() < 0.5 ? 'Asker' : `member${Math.floor(random() ** 3 * PEOPLE)}`
    yield { id: `m${index}`, time, userId, text: sentence() }
  }
}

/** Gives the longest that `act` took, called again and again until `work` ends. */
async function worstDuring(work, act) {
  let isOver = false
  void work.finally(() => (isOver = true))
  let worst = 0
  for (await sleep(20); !isOver; await sleep(20)) worst = Math.max(worst, await timed(act))
  return worst
}

async function measure(bot) {
  bot.model.script(call('annual_report'), 'What a year.')
  const loop = monitorEventLoopDelay({ resolution: 1 })
  loop.enable()
  const report = timed(async () => {
    const [reply] = await bot.member('Asker').ask('my year, please')
    expect(reply.pictures).toHaveLength(1)
  })
  const otherChat = await worstDuring(report, globalThis.readQuietChat)
  loop.disable()
  return {
    'from the question to the picture, ms': await report,
    'longest hold on the event loop, ms': loop.max / 1e6,
    "another chat's slowest read, ms": otherChat,
  }
}

test('annual report', async () => {
  const columns = {}
  for (const count of [100_000, 1_000_000]) {
    const bot = await startBot({
      tools: [new URL('../../tools/annual_report', import.meta.url)],
      files: { 'probe.js': PROBE },
      env: { BOT_TIMEZONE: 'Asia/Shanghai' },
      now: new Date(Date.UTC(YEAR, 11, 31, 12)),
    })
    await bot.stop()
    await importHistory(bot.dataDir, 'group', chatter(count))
    await bot.start()
    await bot.member('Other', { group: 'quiet' }).ask('hello')
    columns[`${count} messages, first`] = await measure(bot)
    columns[`${count} messages, second`] = await measure(bot)
    await bot.close()
  }
  show('The annual report', columns)
})
