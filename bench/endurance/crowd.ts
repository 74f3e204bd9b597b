import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { latch } from '../../test/support/bot.ts'
import { says } from '../../test/support/model-server.ts'
import { countOf, expectSettled, outcomesOf, questionIn, rig, until } from './rig.ts'

const FLOODED = 999_999
const CHAT_LIMIT = 100
const BOT_LIMIT = 2000

const isBusyNotice = ({ text }) => text.includes('too many questions waiting')

/** One group floods the bot, and then every other group asks one question, all at once. */
export async function crowd({ groups, modelMs, slots }: { groups: number; modelMs: number; slots: number }) {
  const { site, qq, model, start } = await rig({ MODEL_CONCURRENCY: slots })
  const allAreIn = latch()
  const calls = { now: 0, most: 0 }
  model.answer = async (request) => {
    calls.most = Math.max(calls.most, ++calls.now)
    await Promise.all([sleep(modelMs), allAreIn.opened])
    calls.now--
    return says(questionIn(request))
  }
  const sentAt: number[] = []
  qq.intercept = (action) => void (action === 'send_group_msg' && sentAt.push(performance.now()))
  await start()

  const flood = 3 * CHAT_LIMIT
  const began = performance.now()
  for (let user = 1; user <= flood; user++) qq.mention(`flood${user}`, { group: FLOODED, user })
  await until(() => calls.now === Math.min(slots, CHAT_LIMIT))
  for (let group = 1; group <= groups; group++) qq.mention(`q${group}`, { group, user: flood + group })
  // No model call has ended yet, so the notices didn't wait for one.
  await until(() => qq.sent.filter(isBusyNotice).length === flood - CHAT_LIMIT)
  await until(() => countOf(site, 'turns WHERE cuts') === CHAT_LIMIT + groups)
  allAreIn.open()
  await expectSettled(site, 40_000 + (2 * groups * modelMs) / slots)

  const others = qq.sent.filter(({ group }) => group !== FLOODED)
  expect(others.map(({ text }) => text)).toEqual(others.map(({ group }) => `q${group}`))
  expect(others.length).toBe(groups)
  expect(outcomesOf(site)).toEqual({ answered: groups + CHAT_LIMIT, 'notice: busy': flood - CHAT_LIMIT })
  expect(calls.most).toBe(slots)
  const order = model.requests.map(questionIn)
  const floodCallsAhead = order.findLastIndex((question) => question.startsWith('q')) + 1 - groups
  // The flood keeps the slots that it had. Calls that start together may reach the model in any order.
  expect(floodCallsAhead).toBeLessThan(2 * slots)

  const secondsTo = (index: number) => (sentAt[index] - began) / 1000
  return {
    ...{ groups, slots, floodCallsAhead },
    lastNoticeSeconds: secondsTo(qq.sent.findLastIndex(isBusyNotice)),
    lastGroupSeconds: secondsTo(qq.sent.indexOf(others.at(-1))),
    lastFloodSeconds: secondsTo(qq.sent.length - 1),
  }
}

/** Fills the whole bot's queue while the model says nothing, and asks some more. */
export async function overflow() {
  const { site, qq, model, start } = await rig()
  const queueIsFull = latch()
  model.answer = async (request) => {
    await queueIsFull.opened
    model.requests.length = 0
    return says(questionIn(request))
  }
  await start()
  const ask = (user: number) => qq.mention(`q${user}`, { group: 1 + (user % 1000), user: 10_000 + user })
  for (let user = 1; user <= BOT_LIMIT; user++) ask(user)
  await until(() => countOf(site, 'turns') === BOT_LIMIT, 120_000)
  const waits: number[] = []
  for (let extra = 1; extra <= 20; extra++) {
    const began = performance.now()
    const noticed = latch()
    qq.intercept = (action) => void (action === 'send_group_msg' && noticed.open())
    ask(BOT_LIMIT + extra)
    await noticed.opened
    waits.push(performance.now() - began)
  }
  queueIsFull.open()
  await expectSettled(site, 300_000)
  expect(outcomesOf(site)).toEqual({ answered: BOT_LIMIT, 'notice: busy': 20 })
  return { medianNoticeMs: waits.sort((a, b) => a - b)[10], slowestNoticeMs: waits.at(-1) }
}
