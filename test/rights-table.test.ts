import { call } from 'chimein/testing'
import { describe, expect, test } from 'vitest'
import { startBot } from './support/bot.ts'
import { agentFile, counted, runsOf } from './support/rights.ts'

const MINUTE = 60_000
const TOOLS = {
  look: 'read',
  touch: 'write',
  wipe: 'sensitive',
  for_admins: 'read',
  for_superusers: 'read',
  elsewhere: 'read',
}
const ALL_CALLS = { calls: Object.keys(TOOLS).map((name) => ({ name })) }

const STARTER = `import { tool, z } from 'chimein'
export const jobs = { later: (_, ctx) => ctx.runAgent('TRY from a job') }
export const build = (ctx) => ({
  name: 'starter',
  tools: [tool(async () => (await ctx.jobs.start('later')).id, { name: 'start_job', description: 'x', schema: z.object({}), metadata: { risk: 'read' } })],
})
export function apply(koishi, ctx) {
  const check = async () => [await ctx.store.get('target')].filter(Boolean)
  ctx.trigger({ name: 'nudge', everyMs: ${MINUTE}, check, task: () => 'TRY from a trigger' })
  koishi.command('arm').action(({ session }) => ctx.store.set('target', { sessionId: 'test:group', userId: session.userId, period: 'once' }))
}`

/** Tries every tool wherever the words to answer begin with TRY. */
function model({ text, messages, results }) {
  const asked = messages
    .findLast(({ type }) => type === 'human')
    .text.split('\n')
    .at(-1)
  if (text.includes('Reply YES or NO')) return 'YES'
  if (results.length) return 'finished'
  if (text.includes("Don't begin yet")) return '- TRY in a goal'
  if (asked.includes('TRY')) return ALL_CALLS
  if (asked.includes('start a job')) return call('start_job')
  const [, where] = /delegate (now|later)/.exec(asked) ?? []
  return where ? call('spawn_subagent', { name: 'helper', task: 'TRY it', background: where === 'later' }) : 'ok'
}

/** Each way to reach a tool, and whether it lends the person's role. */
const WAYS = {
  turn: [true, (asker) => asker.ask('TRY it')],
  'unaddressed turn': [
    false,
    async (asker, bot) => {
      bot.clock.jump(6 * MINUTE)
      for (let index = 0; index < 21; index++) await bot.member(`Guest${index % 3}`).say('hm')
      await asker.say('TRY: does anyone know a good dentist?')
      await bot.answered()
    },
  ],
  subagent: [true, (asker) => asker.ask('delegate now')],
  'subagent in the background': [true, (asker) => asker.ask('delegate later')],
  job: [true, (asker) => asker.ask('start a job')],
  goal: [true, (asker) => asker.ask('/goal tidy up')],
  trigger: [
    false,
    async (asker, bot) => {
      await asker.ask('/arm')
      await bot.clock.advance(MINUTE)
    },
  ],
}

const BY_LEVEL = {
  readonly: { touch: 'never', wipe: 'never' },
  review: { touch: 'at once', wipe: 'once approved' },
  full: { touch: 'at once', wipe: 'at once' },
}

const BY_ROLE = {
  member: { for_admins: 'never', for_superusers: 'never' },
  admin: { for_admins: 'at once', for_superusers: 'never' },
  superuser: { for_admins: 'at once', for_superusers: 'at once' },
}

describe.each(Object.keys(WAYS))('by way of a %s', (way) => {
  const cases = Object.keys(BY_LEVEL).flatMap((level) => Object.keys(BY_ROLE).map((role) => [level, role]))
  test.each(cases)('at the level %s, for a %s', async (level, role) => {
    const files = Object.fromEntries(Object.entries(TOOLS).map(([name, risk]) => [`${name}.ts`, counted(name, risk)]))
    const bot = await startBot({
      files: { ...files, 'starter.ts': STARTER, '../agents/helper.md': agentFile('description: Helps') },
      env: { PERMISSION_LEVEL: level.toUpperCase(), REPLY_PROBABILITY: '1', QUIET_HOURS: 'off' },
    })
    bot.model.otherwise = model
    const root = bot.direct('root')
    for (const limit of ['for_admins admin', 'for_superusers superuser', 'elsewhere test:other'])
      await root.ask(`/perm limit ${limit}`)

    const [lendsRole, reach] = WAYS[way]
    await reach(bot.member('Asker', { id: role === 'superuser' ? 'root' : 'asker', isAdmin: role === 'admin' }), bot)
    await bot.settle()
    const before = Object.keys(TOOLS).map((name) => runsOf(bot, name).length)
    await root.ask('/approve 1')
    await bot.settle()

    const seen = Object.keys(TOOLS).map((name, index) => {
      const ran = `${before[index]} ${runsOf(bot, name).length}`
      return [name, { '0 0': 'never', '0 1': 'once approved', '1 1': 'at once' }[ran] ?? ran]
    })
    expect(Object.fromEntries(seen)).toEqual({
      look: 'at once',
      elsewhere: 'never',
      ...BY_LEVEL[level],
      ...BY_ROLE[lendsRole ? role : 'member'],
    })
  })
})
