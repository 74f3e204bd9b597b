import { expect, test } from 'vitest'
import { folder, never } from './support/bot.ts'
import { callsTool, says } from './support/model-server.ts'
import { onebotSite } from './support/process.ts'

const top = "import { appendFileSync, readFileSync } from 'node:fs'"

test.each([
  ['write', 'x', 'outcome is unknown'],
  ['read', 'xx', 'second run'],
])('a %s call that a kill cut off', async (risk, runs, result) => {
  const { site, qq, model, start } = await onebotSite()
  const run =
    "appendFileSync('runs', 'x'); return readFileSync('runs', 'utf8') === 'x' ? new Promise(() => {}) : 'second run'"
  site.write('data/tools/t.ts', folder('t', run, { top, fields: `metadata: { risk: '${risk}' }` }))
  model.answer = ({ results }) => (results.length ? says(results[0]) : callsTool('t'))
  const first = await start()
  qq.mention('go')
  await expect.poll(() => site.read('runs')).toBe('x')
  await first.kill()
  await start()
  await expect.poll(() => qq.texts).toEqual([expect.stringContaining(result)])
  expect([site.read('runs'), model.requests.length]).toEqual([runs, 2])
  expect(site.sql('SELECT * FROM journal')).toEqual([])
})

test('a resumed turn keeps its limits and its markSent', async () => {
  const { site, qq, model, start } = await onebotSite()
  const bundle = "toolLimits: [{ toolName: 't', runLimit: 1 }]"
  site.write('data/tools/t.ts', folder('t', "await ctx.send('poster'); ctx.markSent(); return 'sent'", { bundle }))
  const steps = [callsTool('t'), never(), callsTool('t'), says('')]
  model.answer = () => steps.shift()
  const first = await start()
  qq.mention('go')
  await expect.poll(() => model.requests.length).toBe(2)
  await first.kill()
  await start()
  await expect.poll(() => site.sql('SELECT outcome FROM turns')).toEqual([{ outcome: 'answered' }])
  expect(qq.texts).toEqual(['poster'])
})

test('a turn too old to resume gets one notice, which quotes it', async () => {
  const { site, qq, model, start } = await onebotSite()
  model.answer = never
  const first = await start()
  const { message_id } = qq.mention('go')
  await expect.poll(() => model.requests.length).toBe(1)
  await first.kill()
  site.sql('UPDATE turns SET createdAt = createdAt - 11 * 60000')
  await start()
  await expect.poll(() => qq.texts).toEqual([expect.stringContaining('I was away')])
  expect([qq.sent[0].segments[0].data.id, model.requests.length]).toEqual([String(message_id), 1])
})

test('a job that keeps crashing the process is set aside, and the job beside it is not', async () => {
  const { site, qq, model, start } = await onebotSite()
  const jobs = `${top}
    const rest = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
    export const jobs = {
      async crash() { await rest(500); appendFileSync('crashes', 'x'); process.kill(process.pid, 'SIGKILL') },
      async innocent(_, ctx) { await rest(1500); await ctx.send('innocent done') },
    }`
  site.write(
    'data/tools/t.ts',
    folder('t', "await ctx.jobs.start('crash'); await ctx.jobs.start('innocent')", { top: jobs }),
  )
  model.answer = ({ results }) => (results.length ? says('started') : callsTool('t'))
  let run = await start()
  qq.mention('go')
  for (let crashes = 0; crashes < 3; crashes++) {
    await run.ended
    run = await start()
  }
  await expect.poll(() => qq.texts.join()).toMatch(/"crash", so I have set it aside.*innocent done/)
  qq.post('/tasks')
  await expect.poll(() => qq.texts.at(-1)).toContain('j1 · set aside')
  expect(site.read('crashes')).toBe('xxx')
})

test('a turn that keeps crashing the process is set aside', async () => {
  const { site, qq, start } = await onebotSite()
  site.write('data/tools/t.ts', folder('t', undefined, { inBuild: "process.kill(process.pid, 'SIGKILL')" }))
  let run = await start()
  qq.mention('go')
  for (let crashes = 0; crashes < 3; crashes++) {
    await run.ended
    run = await start()
  }
  await expect.poll(() => qq.texts).toEqual([expect.stringContaining('set it aside')])
})
