// Times `chimein import`, and then search_history and a plain reply in the imported chat. The model answers at once.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startBot } from '../../test/support/bot.ts'
import { percentile, seeded, show, times } from '../support/figures.js'
import { importHistory, search } from '../support/history.js'
import { NO_BUDGETS } from '../support/rig.js'

const RUNS = 40
const START = Date.UTC(2025, 0, 1)
const DAYS = 700
const WORDS = 30_000

const random = seeded()

/** A rank from 0 by Zipf's law, under which the commonest word is in nearly half of its language's messages. */
const zipf = (size) => Math.floor((size + 1) ** random()) - 1
const between = (low, high) => low + Math.floor(random() * (high - low))

const latin = times(WORDS, () =>
  times(between(2, 5), () => 'bdfgklmnprtvz'[between(0, 13)] + 'aiou'[between(0, 4)]).join(''),
)
const chinese = times(WORDS, () => times(2, () => String.fromCodePoint(0x5000 + zipf(3000))).join(''))
const say = (words, count, space) => times(count, () => words[zipf(WORDS)]).join(space)
const person = () => `member${zipf(500)}`
const day = (index) => new Date(START + index * 86_400_000).toISOString().slice(0, 10)

function* chatter(count) {
  for (let index = 0; index < count; index++) {
    const text = random() < 0.5 ? say(latin, between(2, 16), ' ') : say(chinese, between(2, 12), '')
    const time = new Date(START + Math.floor((index / count) * DAYS * 86_400_000))
    yield { id: `m${index}`, time, userId: person(), text }
  }
}

const question = () => `what did they say about ${say(latin, 5, ' ')}?`
const KINDS = {
  'a rare word': () => ({ query: latin[between(5000, WORDS)] }),
  'a very common word': () => ({ query: latin[between(0, 5)] }),
  'four very common words': () => ({ query: times(4, () => latin[between(0, 20)]).join(' ') }),
  'a question': () => ({ query: question() }),
  'a Chinese question': () => ({ query: `谁说过${say(chinese, 4, '')}` }),
  'a question with a name and date': () => ({ query: `${person()} on ${day(between(0, DAYS))} ${question()}` }),
  'filtered by person': () => ({ query: question(), user: person() }),
  'filtered by time': () => ({ query: question(), since: day(between(0, 300)), until: day(between(300, DAYS)) }),
  'a stretch of time': () => ({ since: day(between(0, DAYS)) }),
}

async function timeSearches(bot, member) {
  const timings = {}
  const note = (kind, ms) => (timings[kind] = [...(timings[kind] ?? []), ms])
  for (let run = 0; run < RUNS; run++) {
    for (const [kind, make] of Object.entries(KINDS)) {
      const { text, ms } = await search(bot, member, make())
      expect(text).toMatch(/^(\[|Nothing matches)/)
      note(kind, ms)
    }
    const start = performance.now()
    bot.model.script(() => note('from a mention to its prompt', performance.now() - start) && '.')
    await member.ask('hello')
  }
  return { ...timings, 'every search': Object.keys(KINDS).flatMap((kind) => timings[kind]) }
}

test('import and search', async () => {
  const [imports, searches] = [{}, {}]
  for (const count of [100_000, 1_000_000]) {
    const bot = await startBot({ env: { MEMORY_LEARNING: 'false', ...NO_BUDGETS }, now: new Date(day(DAYS + 1)) })
    await bot.stop()
    const importMs = await importHistory(bot.dataDir, 'group', chatter(count))
    const { size } = statSync(join(bot.dataDir, 'chimein.db'))
    await bot.start()
    const member = bot.member('Asker')
    imports[`${count} messages`] = {
      'import and index, s': importMs / 1000,
      'database, MB': size / 2 ** 20,
      'the first search, ms': (await search(bot, member, KINDS['a question']())).ms,
    }
    const timings = Object.entries(await timeSearches(bot, member))
    for (const percent of [50, 95]) {
      const figures = timings.map(([kind, all]) => [kind, percentile(all, percent / 100)])
      searches[`${count}, p${percent}`] = Object.fromEntries(figures)
    }
    await bot.close()
  }
  show('Import', imports)
  show('Search, ms', searches)
})
