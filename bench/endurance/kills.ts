import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { json } from '../../test/support/http.ts'
import { callsTool, says } from '../../test/support/model-server.ts'
import { CHARGE, countOf, expectSettled, outcomesOf, questionIn, repeated, rig, SEED, seeded, until } from './rig.ts'

const MODEL_FAULTS = [
  (response) => json(response, { error: { message: 'overloaded' } }, 500),
  (response) => json(response, { error: { message: 'slow down' } }, 429, { 'retry-after': '0' }),
  (response) => json(response, { choices: [] }),
  (response) => response.destroy(),
]

/** Kills the bot at random moments, while the model fails and the platform's connection breaks now and then. */
export async function kills({ count }: { count: number }) {
  const [random, chance] = [seeded(), seeded(SEED + 1)]
  const { site, qq, model, start } = await rig()
  site.write('data/tools/charge.ts', CHARGE)
  const figures = { kills: count, killsWithOpenTurns: 0, modelFaults: 0, drops: 0 }

  model.answer = async (request, response) => {
    const [question, { length }] = [questionIn(request), request.results]
    await sleep(chance(30))
    if (chance(15)) return length < 2 ? callsTool('charge', { text: `${question}.${length}` }) : says(question)
    figures.modelFaults++
    MODEL_FAULTS[chance(MODEL_FAULTS.length)](response)
  }

  /** Answers that the platform had, when the bot couldn't have stored that. Each may come once more. */
  const inWindow: string[] = []
  qq.intercept = (action, params) => {
    if (action !== 'send_group_msg' || chance(40)) return
    const text = params.message.at(-1).data.text
    qq.sent.push({ text })
    // The break also takes the answers to other chats' sends that are still on their way.
    inWindow.push(...heads())
    figures.drops++
    qq.drop()
    return 'silence'
  }
  const heads = (): string[] =>
    site
      .sql('SELECT elements, min(seq) FROM outbox GROUP BY chat')
      .flatMap(({ elements }) => /q\d+/.exec(elements) ?? [])

  const events = []
  const unstored = () => {
    const stored = new Set(site.sql('SELECT platformId FROM messages').map(({ platformId }) => Number(platformId)))
    return events.filter(({ message_id }) => !stored.has(message_id))
  }
  // What was lost on the wire is the platform's to replay. Like a real one, it replays some more.
  const replay = () => new Set([...unstored(), ...events.slice(-5)]).forEach((event) => void qq.emit(event))

  for (let kill = 0; kill < count; kill++) {
    const bot = await start()
    replay()
    // Every other kill hits turns that were just resumed. If all did, most would be set aside as its cause.
    if (kill % 2 === 0) await until(() => !countOf(site, 'turns WHERE outcome IS NULL'))
    for (let left = 10 + random(30); left > 0; left--) {
      events.push(qq.mention(`q${events.length}`, { group: 1 + random(8), user: 1 + events.length }))
      await sleep(random(30))
    }
    await sleep(random(100))
    await bot.kill()
    if (countOf(site, 'turns WHERE outcome IS NULL')) figures.killsWithOpenTurns++
    inWindow.push(...heads())
  }
  await start()
  await until(() => (qq.isOnline && replay()) || !unstored().length)
  await expectSettled(site)

  const outcomes = outcomesOf(site)
  const answers = qq.texts.filter((text) => /^q\d+$/.test(text))
  const duplicates = repeated(answers)
  expect(countOf(site, 'turns')).toBe(events.length)
  expect(new Set(answers).size).toBe(outcomes.answered)
  expect(Object.keys(outcomes).filter((outcome) => !/^(answered|notice)/.test(outcome))).toEqual([])
  expect(qq.texts.length - answers.length).toBeGreaterThanOrEqual(events.length - outcomes.answered)
  const runs = site.read('runs').trim().split('\n')
  expect(repeated(runs)).toEqual([])
  const timesIn = (list: string[], answer: string) => list.filter((item) => item === answer).length
  expect(duplicates.filter((answer) => timesIn(duplicates, answer) > timesIn(inWindow, answer))).toEqual([])
  return { ...figures, questions: events.length, ...outcomes, toolRuns: runs.length, duplicates: duplicates.length }
}
