import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { call } from 'chimein/testing'
import { describe, expect, test, vi } from 'vitest'
import { folder, latch, never, startBot, texts } from './support/bot.ts'
import { callsTool, promptOf, says, startModelServer } from './support/model-server.ts'
import { agentFile, counted, runsOf } from './support/rights.ts'

const CRITIC = { '../agents/critic.md': agentFile('description: Reviews plans', 'You find the weakest point.') }
const spawn = (more = {}) => call('spawn_subagent', { name: 'critic', task: 'review it', ...more })
const isCritic = ({ text }) => text.includes('weakest point')

/** The main agent spawns the critic, and then repeats what it was told. */
async function withCritic(critic, { first = spawn(), files = {}, env = {} } = {}) {
  const bot = await startBot({ files: { ...CRITIC, ...files }, env })
  bot.model.otherwise = (request) => {
    if (isCritic(request)) return critic(request)
    if (request.text.includes('has ended its task')) return `later: ${request.text.split('\n').at(-1).trim()}`
    return request.results.join('|') || first
  }
  return { bot, alice: bot.member('Alice'), root: bot.member('root') }
}

describe('agent files', () => {
  test('are followed live, read as people save them, and keep their last good version', async () => {
    const bot = await startBot()
    const [alice, root] = [bot.member('Alice'), bot.member('root')]
    const listed = async (member = root) => texts(await member.ask('/agents'))[0]
    await alice.ask('hello')
    expect(bot.model.requests[0].tools).not.toContain('spawn_subagent')
    bot.writeFile(
      '../agents/team/评审.MD',
      '\ufeff---\r\nDescription: Use when: in doubt\r\nMode: SubAgent\r\ntools:\r\n---\r\nHi\r\n',
    )
    bot.writeFile('../agents/README.md', 'Notes.')
    await expect.poll(listed).toMatch(/:\n· 评审: Use when: in doubt$/)
    bot.writeFile('../agents/team/评审.MD', agentFile('description: x\ntemperature: hot\nmode: main'))
    await expect.poll(listed).toMatch(/in doubt\n✗ .*its mode must be one of.*its temperature must be a number/)
    expect(await listed(alice)).not.toContain('✗')
    rmSync(join(bot.dataDir, 'agents'), { recursive: true })
    await expect.poll(listed).toContain('No agents yet')
  })

  test("may have a name of two words and a long description, and a persona's may have none", async () => {
    const files = {
      '../agents/a.md': agentFile('name: Old Pirate\nmode: primary'),
      '../agents/b.md': agentFile(`description: ${'Long. '.repeat(400)}`),
      '../agents/c.md': agentFile('mode: all'),
    }
    const root = (await startBot({ files })).member('root')
    expect(texts(await root.ask('/agents'))[0]).toMatch(
      /· Old-Pirate\n.*\n· b: Long.*\n✗ c.md: its description is missing/,
    )
    expect(texts(await root.ask('/agent old pirate'))[0]).toContain('is Old-Pirate')
  })

  test.each([
    ['tools: look', ['look']],
    ['tools: [BOX, lo*]', ['touch', 'look']],
    ['tools: { touch: false }', ['look', 'spawn_subagent']],
    ['tools: []', []],
    ['tools: ["!touch", "!look"]', ['spawn_subagent']],
  ])('%s', async (field, offered) => {
    const files = { 'box.ts': folder('touch'), 'look.ts': folder('look') }
    const critic = agentFile(`description: x\n${field}`, 'You find the weakest point.')
    const { bot, alice } = await withCritic(({ results }) => results[0] ?? call('touch'), {
      files: { ...files, '../agents/critic.md': critic },
    })
    expect(texts(await alice.ask('go'))[0] === 'ran').toBe(offered.includes('touch'))
    const { tools } = bot.model.requests.find(isCritic)
    expect(tools.filter((name) => /touch|look|spawn/.test(name))).toEqual(offered)
  })
})

test('personas and subagents have their own prompt, model and temperature', async () => {
  const model = await startModelServer((request) =>
    request.asked.includes('delegate') && !request.results.length
      ? callsTool('spawn_subagent', { name: 'critic', task: 'review it' })
      : says('ok'),
  )
  const bot = await startBot({
    env: { ...model.env, MODEL_FAST_NAME: 'small-model' },
    files: {
      '../agents/critic.md': agentFile('description: Reviews\ntemperature: 0'),
      '../agents/pirate.md': agentFile(
        'description: Arr\nmode: primary\nmodel: FAST\ntemperature: 1.5',
        'Talk like a pirate.',
      ),
    },
  })
  const [alice, ada, root] = [bot.member('Alice'), bot.member('Ada', { isAdmin: true }), bot.member('root')]
  const used = async (member = alice) => {
    model.requests.length = 0
    await member.ask('delegate')
    return model.requests.slice(0, 2).map((it) => [it.model, it.temperature, promptOf(it).includes('like a pirate')])
  }
  expect(texts(await alice.ask('/agent pirate'))[0]).toContain('Only an admin')
  expect(texts(await ada.ask('/agent critic'))[0]).toContain('no persona named')
  await ada.ask('/agent Pirate')
  await bot.restart()
  expect(await used()).toEqual([
    ['small-model', 1.5, true],
    ['test-model', 0, false],
  ])
  expect((await used(bot.member('Bob', { group: 'other' })))[0]).toEqual(['test-model', undefined, false])

  await ada.ask('/agent default')
  expect(texts(await ada.ask('/subagent critic fast'))[0]).toContain('Only a superuser')
  await root.ask('/subagent default fast')
  expect(await used()).toEqual([
    ['test-model', undefined, false],
    ['small-model', 0, false],
  ])
  await root.ask('/subagent critic Other-Model')
  expect((await used())[1][0]).toBe('Other-Model')
})

describe('a subagent', () => {
  test('sees nothing of the chat, and speaks only to its parent', async () => {
    const { bot, alice } = await withCritic(() => 'too vague')
    await alice.say('my own words')
    expect(texts(await alice.ask('go'))).toEqual(['too vague'])
    expect(bot.model.requests[0].text).toContain('critic: Reviews plans')
    expect(bot.model.requests[1].text).not.toMatch(/my own words|Chime/)
    expect(texts(await alice.ask('/subagents'))).toEqual(['t2 · critic · done'])
  })

  test('runs beside others, five to a turn', async () => {
    const all = latch()
    let begun = 0
    const critic = () => {
      if (++begun === 5) all.open()
      return all.opened.then(() => 'fine')
    }
    const { alice } = await withCritic(critic, { first: { calls: Array(6).fill(spawn().calls[0]) } })
    expect(texts(await alice.ask('go'))[0]).toMatch(/^(fine\|){5}Error: spawn_subagent may be called 5/)
  })

  test('may start others, two deep', async () => {
    const { alice } = await withCritic(({ results }) => (results.length ? `(${results[0]})` : spawn()))
    expect(texts(await alice.ask('go'))).toEqual(['((Error: there is no tool named spawn_subagent.))'])
  })

  test('in the background lets the turn end, survives a restart, and is reported once', async () => {
    let answer = never
    const { bot, alice } = await withCritic(() => answer(), { first: spawn({ background: true }) })
    expect(texts(await alice.ask('go'))[0]).toContain('Started in the background')
    expect(texts(await alice.ask('/subagents'))[0]).toBe('t2 · critic · running · Alice · review it')
    answer = () => 'too vague'
    await bot.restart(60 * 60_000)
    await bot.settle()
    expect(texts(alice.heard).slice(2)).toEqual(['later: too vague'])
  })

  test("in the background doesn't multiply, if the model starts more at each report", async () => {
    const bot = await startBot({ files: CRITIC })
    const two = { calls: Array(2).fill(spawn({ background: true }).calls[0]) }
    bot.model.otherwise = (request) => (isCritic(request) || request.results.length ? 'ok' : two)
    const alice = bot.member('Alice')
    await alice.ask('go')
    await bot.settle()
    expect(alice.heard).toHaveLength(3)
  })

  test('in the background ends with a recall of the question', async () => {
    const { bot, alice } = await withCritic(never, { first: spawn({ background: true }) })
    const question = await alice.mention('go')
    await expect.poll(() => alice.heard.length).toBe(1)
    await alice.recall(question)
    await bot.settle()
    expect(texts(await alice.ask('/subagents'))).toEqual(['t2 · critic · stopped'])
    expect(alice.heard).toHaveLength(2)
  })

  test('in the background says no more, like a goal, once its group is blocked', async () => {
    const { bot, alice } = await withCritic(never, { first: spawn({ background: true }) })
    await alice.ask('go')
    bot.model.otherwise = never
    await alice.ask('/goal plan the trip')
    await expect.poll(() => bot.model.requests.length).toBe(4)
    bot.setEnv({ BLOCKED_GROUPS: 'test:group' })
    await bot.restart()
    await bot.settle()
    expect([alice.heard.length, bot.model.requests.length]).toEqual([2, 4])
  })

  test('in the turn goes on after a restart, and repeats no call', async () => {
    let answer = never
    const { bot, alice } = await withCritic(({ results }) => (results.length ? answer() : call('touch')), {
      files: { 'touch.ts': counted('touch', 'write') },
    })
    await alice.mention('go')
    await expect.poll(() => bot.model.requests.length).toBe(3)
    answer = () => 'too vague'
    await bot.restart()
    await bot.settle()
    expect([texts(alice.heard), runsOf(bot, 'touch').length]).toEqual([['too vague'], 1])
  })

  test('waits for an approval with its parent, across a restart, without stalling', async () => {
    const { bot, alice, root } = await withCritic(({ results }) => results[0] ?? call('wipe'), {
      files: { 'wipe.ts': counted('wipe', 'sensitive') },
    })
    expect(texts(await alice.ask('go'))).toEqual([expect.stringContaining('/approve')])
    await bot.clock.advance(12 * 60_000)
    await bot.restart()
    await bot.settle()
    expect(texts(await alice.ask('/subagents'))[0]).toContain('waiting for approval')
    expect(texts(await root.ask('/approve'))).toEqual(['Request 1: approved.', 'ran'])
  })

  test.each([
    ['loops', () => call('touch', { text: 'again' }), 'kept looping', 'looping'],
    ['fails', () => new Error('no luck at internal.example'), 'got no answer from its model.', 'failed'],
    ['never answers', ({ results }) => call('nothing', { n: results.length }), 'used up its tool calls', 'failed'],
    ['stalls', never, 'stalled', 'stalled'],
  ])('that %s is ended, and its parent is told', async (_, critic, told, state) => {
    const { bot, alice } = await withCritic(critic, { files: { 'touch.ts': counted('touch', 'write') } })
    await alice.mention('go')
    await expect.poll(() => bot.model.requests.some(isCritic)).toBe(true)
    if (state === 'stalled') bot.clock.jump(301_000)
    await bot.settle()
    expect(texts(alice.heard)).toEqual([expect.stringContaining(told)])
    expect(texts(await alice.ask('/subagents'))[0]).toContain(state)
    expect(runsOf(bot, 'touch')).toHaveLength(state === 'looping' ? 3 : 0)
  })

  test.each([false, true])('ends without a word when its asker says /stop (background: %s)', async (background) => {
    const { bot, alice } = await withCritic(never, { first: spawn({ background }) })
    await alice.mention('go')
    await expect.poll(() => bot.model.requests.length).toBe(background ? 3 : 2)
    await alice.ask('/stop')
    await bot.restart()
    await bot.settle()
    expect(alice.heard.at(-1).text).toBe('Stopped.')
  })

  test('shares the budget of its chat', async () => {
    const { bot, alice } = await withCritic(() => 'too vague', { env: { GROUP_DAILY_TOKENS: '1' } })
    expect(texts(await alice.ask('go'))).toEqual([expect.stringMatching(/budget|allowance|today/i)])
    expect(bot.model.requests).toHaveLength(1)
  })

  test("from a folder's code may run by itself, with a tool's rights, and leaves with the folder", async () => {
    const source = `export function apply(_, ctx) {
      ctx.addAgent({ name: 'critic', description: 'Counts', run: (task, { userName }) => userName + ': ' + task.length })
    }`
    const bot = await startBot({ files: { 'counter.ts': source } })
    const [alice, root] = [bot.member('Alice'), bot.member('root')]
    const use = () => alice.use('spawn_subagent', { name: 'Critic', task: 'four' })
    expect(await use()).toBe('Alice: 4')
    expect(await alice.use('spawn_subagent', { name: 'nobody', task: 'x' })).toContain('only critic')
    await root.ask('/perm readonly')
    expect(await use()).toContain('"readonly"')
    await root.ask('/perm limit counter admin')
    expect(await use()).toContain('no tool named')
    rmSync(join(bot.dataDir, 'tools', 'counter.ts'))
    await expect.poll(async () => texts(await alice.ask('/agents'))[0]).toContain('No agents yet')
  })

  test('a turn that was stopped early keeps no old version of its persona alive', async () => {
    const source = `export function apply(koishi, ctx) {
      ctx.addAgent({ name: 'echo', mode: 'primary', description: 'Repeats', run: (task) => task })
      ctx.checkInput('slow', () => globalThis.whileChecking(ctx.signal))
    }`
    const [checking, checked] = [latch<AbortSignal>(), latch()]
    vi.stubGlobal('whileChecking', (signal: AbortSignal) => {
      checking.open(signal)
      return checked.opened
    })
    const bot = await startBot({ files: { 'echo.ts': source } })
    const root = bot.member('root')
    await root.ask('/agent echo')
    const asking = root.ask('hello')
    const version = await checking.opened
    await root.ask('/stop')
    checked.open()
    await asking
    bot.writeFile('echo.ts', `${source}\n`)
    await expect.poll(() => version.aborted, { timeout: 10_000 }).toBe(true)
  })
})
