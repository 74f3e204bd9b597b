import { h } from 'chimein'
import { call } from 'chimein/testing'
import { expect, test } from 'vitest'
import { never, startBot, texts } from './support/bot.ts'
import { agentFile, counted, runsOf } from './support/rights.ts'

const PLAN = 'Here is the plan:\n\n1. find dates\n2. book a room\n3. tell everyone'

/** `step` answers each step, given its text. */
async function withGoal(step = (todo, _request): unknown => `did ${todo}`, { plan = PLAN, ...options } = {}) {
  const bot = await startBot(options)
  bot.model.otherwise = (request) => {
    const { text, messages } = request
    if (text.includes("Don't begin yet")) return plan
    if (text.includes('Give the final report')) return `Report: ${text.match(/did [\w ]+/g)?.join(', ')}`
    return step(messages[1].text.split('Alice: ').at(-1), request)
  }
  const alice = bot.member('Alice')
  const says = async (words, member = alice) => texts(await member.ask(words))[0]
  await alice.ask('/goal plan the trip')
  return { bot, alice, says }
}

test('a goal is planned, worked through and reported, in three messages', async () => {
  const { bot, alice, says } = await withGoal()
  await bot.settle()
  expect(texts(alice.heard).slice(1)).toEqual([
    "Alice's goal: plan the trip\n→ find dates\n· book a room\n· tell everyone\nWorking on it: 0 of 3 done.",
    'Report: did find dates, did book a room, did tell everyone',
  ])
  expect(await says('/goal')).toMatch(/✓ tell everyone\nDone.\nUsed: 3 of 20 steps, [1-9]\d+ of 200000 tokens/)
  expect(await says('/goal another')).toContain('I will plan')
})

test.each([
  ['1、定日期\n2、订房', ['定日期', '订房']],
  ['- [ ] one\n  - detail\n- [ ] two', ['one - detail', 'two']],
  ['```markdown\n- one\n- two\n```', ['one', 'two']],
  ['I will just do it.', ['plan the trip']],
  [call('search_history', { query: 'trip' }), ['plan the trip']],
])('reads the plan %j', async (plan, todos) => {
  const seen = []
  const { bot } = await withGoal((todo) => String(seen.push(todo)), { plan })
  await bot.settle()
  expect(seen).toEqual(todos)
})

test('it holds up no turn, and goes on after a restart without repeating a call', async () => {
  let isStuck = true
  const step = (todo, { results }) => {
    if (todo.endsWith('hello')) return 'hi'
    if (!results.length) return call('touch', { text: todo })
    return isStuck && todo === 'book a room' ? never() : `did ${todo}`
  }
  const { bot, alice, says } = await withGoal(step, { files: { 'touch.ts': counted('touch', 'write') } })
  await expect.poll(() => bot.model.requests.length).toBe(5)
  expect(await says('hello')).toBe('hi')
  expect(await says('/goal other')).toContain('unfinished goal')
  expect(await says('/goal', bot.member('Bob'))).toContain('✓ find dates\n→ book a room')
  expect(await says('/goal', bot.member('Alice', { group: 'other' }))).toContain('no goal here')
  isStuck = false
  await bot.restart(24 * 3_600_000)
  await bot.settle()
  expect(runsOf(bot, 'touch')).toEqual(['find dates', 'book a room', 'tell everyone'])
  expect(alice.heard.at(-1).text).toContain('Report: did find dates, did book a room')
})

test('a plan that keeps growing pauses at the limit on steps, until it is resumed', async () => {
  const step = (_, { results }) => (results.length ? 'did more' : call('revise_plan', { todos: ['more'] }))
  const { bot, alice, says } = await withGoal(step, { env: { GOAL_MAX_STEPS: '4' } })
  await bot.settle()
  expect(alice.heard.at(-1).text).toContain('✓ more\n· more\nPaused: it has used its steps')
  expect(bot.model.requests).toHaveLength(1 + 4 * 2)
  await says('/goal resume')
  await bot.settle()
  expect(bot.model.requests).toHaveLength(1 + 8 * 2)
})

test("its subagents' tokens count towards its limit", async () => {
  const step = (todo) =>
    todo === 'dig' ? 'word '.repeat(9000) : call('spawn_subagent', { name: 'digger', task: 'dig' })
  const { bot, alice } = await withGoal(step, {
    files: { '../agents/digger.md': agentFile('description: Digs') },
    env: { GOAL_MAX_TOKENS: '5000' },
  })
  await bot.settle()
  expect(alice.heard.at(-1).text).toContain('Paused: it has used its tokens')
  expect(bot.model.requests).toHaveLength(3)
})

test.each([
  ['a step fails', () => new Error('down'), 'a step failed'],
  [
    'it needs the asker',
    ({ results }) => (results.length ? 'Which city?' : call('pause_goal')),
    'goal resume.\nWhich city?',
  ],
  ['its asker says /stop', never, 'Stopped.'],
])('it pauses when %s, and resumes at that step', async (_, trouble, told) => {
  let isMended = false
  const step = (todo, request) => (todo === 'book a room' && !isMended ? trouble(request) : `did ${todo}`)
  const { bot, alice, says } = await withGoal(step)
  await expect.poll(() => bot.model.requests.length).toBeGreaterThan(2)
  if (trouble === never) await says('/stop')
  await bot.settle()
  await bot.restart()
  await bot.settle()
  expect(alice.heard.at(-1).text).toContain(told)
  isMended = true
  expect(await says('/goal resume', bot.member('Bob'))).toContain('no paused goal')
  await says('/goal resume')
  await bot.settle()
  expect(bot.model.requests.at(-3).text).toContain('An earlier try was broken off')
  expect(alice.heard.at(-1).text).toBe('Report: did find dates, did book a room, did tell everyone')
})

test('its text reaches the model as it was written', async () => {
  const bot = await startBot()
  bot.model.otherwise = never
  const [alice, bob] = [bot.member('Alice'), bot.member('Bob', { id: '5' })]
  await bob.say('hello')
  await alice.say(['/goal -clear\n- ask ', h.at('5')])
  await expect.poll(() => bot.model.requests[0]?.text).toContain('Alice: -clear\n  - ask @Bob')
})

test("a persona's list of tools leaves the goal its own", async () => {
  const bot = await startBot({ files: { '../agents/mute.md': agentFile('mode: primary\ntools: []') } })
  const root = bot.member('root')
  await root.ask('/agent mute')
  await root.ask('/goal plan the trip')
  await bot.settle()
  expect(bot.model.requests[1].tools).toEqual(['revise_plan', 'pause_goal'])
})

test('a recall of its message ends it and erases it', async () => {
  const bot = await startBot()
  bot.model.otherwise = never
  const alice = bot.member('Alice')
  await alice.recall(await alice.say('/goal something rude'))
  await bot.settle()
  expect(texts(await alice.ask('/goal'))[0]).toContain('no goal here')
})

test('/forget all ends it and erases it', async () => {
  const { bot, alice, says } = await withGoal(never)
  await expect.poll(() => bot.model.requests.length).toBe(2)
  await alice.ask('/forget all')
  await bot.settle()
  expect(await says('/goal')).toContain('no goal here')
})

test('only its asker or an admin clears it, which ends its work', async () => {
  const { bot, says } = await withGoal(never)
  await expect.poll(() => bot.model.requests.length).toBe(2)
  expect(await says('/goal clear', bot.member('Bob'))).toContain('no goal here')
  expect(await says('/goal clear', bot.member('Ada', { isAdmin: true }))).toBe('Cleared.')
  await bot.settle()
  expect(await says('/goal')).toContain('no goal here')
  expect(await says(`/goal ${'x'.repeat(2001)}`)).toContain('2000 characters')
})
