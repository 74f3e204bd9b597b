import { join } from 'node:path'
import { expect } from 'vitest'
import { folder } from '../../test/support/bot.ts'
import { callsTool, says } from '../../test/support/model-server.ts'
import { countOf, expectSettled, megabytesOf, questionIn, rig, seeded, until } from './rig.ts'

const GROUPS = 40
const PEOPLE = 2000
const MEDIA_QUOTA_MB = 2
const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c4890000000049444154', 'hex')

/** A folder that holds a timer, a listener, a command and 100 KB, so that a version left behind shows. */
const version = (number: number) =>
  folder('work', `return 'version ${number} of ' + ballast.length`, {
    top: `const ballast = Array.from({ length: 12_500 }, Math.random)
      export function apply(koishi) {
        koishi.setInterval(() => ballast.length, 60_000)
        koishi.on('message', () => void ballast.length)
        koishi.command('count').action(() => String(ballast.length))
      }`,
  })

const LATER = folder('later', "await ctx.jobs.start('ring'); ctx.createDetachedTask(async () => {}); return 'set'", {
  top: "export const jobs = { ring: (_, ctx) => ctx.send('ring') }",
})

/** One turn in a hundred makes each of these. */
const RARE_CALLS: [name: string, args: object][] = [
  ['search_history', { query: 'topic7' }],
  ['later', {}],
  ['load_skill', { name: 'haiku' }],
  ['spawn_subagent', { name: 'helper', task: 'task1' }],
]

/** Turns of every common kind in 40 groups, amid chatter, pictures and commands, with a folder reloaded throughout. */
export async function soak({ turns, reloads }: { turns: number; reloads: number }) {
  const random = seeded()
  const { site, qq, model, start } = await rig({ MEDIA_QUOTA_MB, MEMORY_LEARNING: true })
  site.write('data/tools/work.ts', version(0))
  site.write('data/tools/later.ts', LATER)
  site.write('data/skills/haiku/SKILL.md', '---\nname: haiku\ndescription: Writes one.\n---\nCount syllables.')
  site.write('data/agents/helper.md', '---\ndescription: Helps.\n---\nHelp.')
  let served = ''
  const failures: string[] = []
  model.answer = (request) => {
    model.requests.length = 0
    // Only the calls that learn facts and write summaries come without our tools.
    if (!request.tools?.some((tool) => tool.function.name === 'work')) return says('{}')
    const question = questionIn(request)
    const number = Number(/\d+/.exec(question)?.[0])
    failures.push(...request.results.filter((result) => result.startsWith('Error')))
    served = request.results.find((result) => result.startsWith('version')) ?? served
    if (request.results.length || number % 2) return says(`**Answer** to ${question}`)
    const [name, args] = RARE_CALLS[(number % 100) / 2] ?? ['work', {}]
    return callsTool(name, args)
  }
  const bot = await start({ NODE_OPTIONS: `--no-warnings --import=${new URL('probe.js', import.meta.url)}` })
  const data = (name: string) => megabytesOf(join(site.dir, 'data', name))

  let [asked, answered] = [0, 0]
  const most = { walMb: 0, mediaMb: 0, outbox: 0 }
  function ask() {
    const where = { group: 1 + (asked % GROUPS), user: 10_000 + (asked % PEOPLE) }
    const picture = random(50) ? undefined : Buffer.concat([PNG, Buffer.alloc(50_000, String(asked))])
    qq.post(`we were on topic${random(97)} 今天吃什么`, { ...where, user: 10_000 + random(PEOPLE) })
    if (!random(200)) qq.post('/count', where)
    qq.mention(`q${asked++}`, { ...where, picture })
  }
  async function run(toReload: number) {
    const total = Math.round((turns * toReload) / reloads)
    site.write('data/tools/work.ts', version(toReload))
    qq.intercept = (_, { message }) => {
      if (!message?.at(-1).data.text?.startsWith('Answer')) return
      answered++
      if (asked < total) ask()
    }
    while (asked < Math.min(total, answered + GROUPS)) ask()
    await until(() => answered === total && bot.log.split('Reloaded').length > toReload)
    qq.sent.length = 0
    most.walMb = Math.max(most.walMb, data('chimein.db-wal'))
    most.mediaMb = Math.max(most.mediaMb, data('media'))
    most.outbox = Math.max(most.outbox, countOf(site, 'outbox'))
  }
  async function probe() {
    await expectSettled(site)
    bot.out = ''
    bot.child.kill('SIGUSR2')
    await until(() => /probe .*\n/.test(bot.out))
    return { ...JSON.parse(/probe (.*)/.exec(bot.out)[1]), databaseMb: data('chimein.db') }
  }

  const warmUp = Math.ceil(reloads / 10)
  for (let reload = 1; reload <= warmUp; reload++) await run(reload)
  const warm = await probe()
  for (let reload = warmUp + 1; reload <= reloads; reload++) await run(reload)
  const end = await probe()

  expect(Number(/\d+/.exec(served))).toBeGreaterThanOrEqual(reloads - 1)
  expect(failures).toEqual([])
  expect(end.heapMb - warm.heapMb).toBeLessThan(30)
  // Idle connections to the model come and go, each with its timer: one for each slot, at most.
  for (const kind of ['timers', 'handles', 'files']) expect(end[kind] - warm[kind], kind).toBeLessThanOrEqual(64)
  expect(most.walMb).toBeLessThanOrEqual(32)
  expect(most.mediaMb).toBeLessThanOrEqual(MEDIA_QUOTA_MB + 0.1)
  expect(countOf(site, 'traces')).toBeLessThanOrEqual(2000)
  await until(() => !countOf(site, 'jobs') && !countOf(site, 'job_deeds'))
  expect(bot.log).not.toMatch(/\[E\]/)

  const tables = site.sql("SELECT name FROM sqlite_schema WHERE type = 'table'")
  const rows = tables.map(({ name }) => [name, countOf(site, name)]).filter(([, count]) => count > GROUPS)
  return { turns: answered, reloads, warm, end, most, rows: Object.fromEntries(rows) }
}
