import { join } from 'node:path'
import Database from 'better-sqlite3'
import type { TestBot } from 'chimein/testing'
import { describe, expect, onTestFinished, test } from 'vitest'
import { startBot, writeBeside } from './support/bot.ts'
import { json, listen } from './support/http.ts'

const NOW = new Date('2027-01-10T12:00Z')
const at = (time: string) => ({ time: new Date(time) })

async function start(env = {}) {
  const bot = await startBot({ now: NOW, env: { MEMORY_LEARNING: 'false', ...env } })
  const asker = bot.member('Asker')
  const search = (args: object | string) =>
    asker.use('search_history', typeof args === 'string' ? { query: args } : args)
  return { bot, asker, search, alice: bot.member('Alice'), bob: bot.member('Bob') }
}

/** A connection with none of the bot's functions or extensions. */
function open(bot: TestBot) {
  const db = new Database(join(bot.dataDir, 'chimein.db'))
  onTestFinished(() => void db.close())
  return db
}

const said = (result = '') => result.split('\n').filter((line) => !line.startsWith('['))

describe('search by words', () => {
  test.each([
    ['火锅', '周六去南门吃火锅吧'],
    ['谁养了猫？', '我家的小猫叫团子'],
    ['ラーメンはどこで食べた', '昨日渋谷でラーメンを食べました'],
    ['who was adopting a greyhound?', 'I adopted two Greyhounds'],
    ['what did they buy', 'bought a kettle'],
    ['CAFE', 'meet at the café'],
    ['ｒｔｘ 4090', '刚换了RTX4080和rtx 4090'],
    ['to be or not', 'to be or not to be'],
    ['"kettle* NEAR( -x:', 'bought a kettle'],
  ])('%s finds %s first', async (query, expected) => {
    const { alice, search } = await start()
    const others = ['坐火车去北京', 'nothing of note', '今日は雨です']
    for (const [day, text] of [expected, ...others].entries()) await alice.say(text, at(`2026-03-0${day + 1}`))

    expect(said(await search(query))[0]).toBe(`Alice: ${expected}`)
  })

  test('shows the answer beside a question, with speaker, date and zone', async () => {
    const { alice, bob, search } = await start({ BOT_TIMEZONE: 'Asia/Shanghai' })
    await bob.say('unrelated', at('2026-02-01'))
    await alice.say('what is the wifi password?', at('2026-03-01T10:00Z'))
    await bob.say('hunter2', at('2026-03-01T10:01Z'))

    expect(await search('wifi password')).toBe(
      '[best first; Asia/Shanghai]\n[2026-03-01 18:00 Sun]\nAlice: what is the wifi password?\nBob: hunter2',
    )
  })

  test('prefers the speaker and the date that a question names', async () => {
    const { alice, bob, search } = await start()
    await alice.say('I went hiking up north', at('2026-03-04'))
    await bob.say('I went hiking down south', at('2026-06-04'))
    await bob.say('I went hiking out west', at('2026-09-04'))

    expect(said(await search("where was Alice's hike?"))[0]).toContain('north')
    expect(said(await search('who hiked in June 2026?'))[0]).toContain('south')
    expect(said(await search('2026年6月 hiking'))[0]).toContain('south')
  })

  test('filters by person and time, and a last day counts whole', async () => {
    const { alice, bob, search } = await start()
    await alice.say('tea one', at('2026-03-01T23:00Z'))
    await bob.say('tea two', at('2026-03-01T23:01Z'))
    await bob.say('tea three', at('2026-03-02T01:00Z'))

    expect(said(await search({ query: 'tea', user: 'alice', since: null, until: '' }))).toEqual(['Alice: tea one'])
    expect(said(await search({ query: 'tea', user: 'Bob', until: '2026-03-01' }))).toEqual(['Bob: tea two'])
    expect(said(await search({ query: 'tea', since: '2026-03-01 23:30' }))).toEqual(['Bob: tea three'])
    await alice.say('tea that came late', at('2026-02-10'))
    await bob.say('tea too old', at('2025-01-01'))
    expect(said(await search({ query: 'tea', since: '2026-02-01', until: '2026-02-20' }))).toEqual([
      'Alice: tea that came late',
    ])
    expect(await search({ query: 'tea', user: 'Zed' })).toContain('Nobody called "Zed"')
    expect(await search({ query: 'tea', since: 'March' })).toContain('"March" is not a time')
  })

  test('leaves out the asking message, commands and other chats', async () => {
    const { bot, alice, search } = await start()
    await bot.member('Alice', { group: 'elsewhere' }).say('please use the secret')
    await alice.ask('/help please')

    expect(await search('please')).toMatch(/^Nothing matches/)
  })

  test('lets no text or name pass for another line, and shows the match in a long text', async () => {
    const { bot, search } = await start()
    await bot.member('[you]: x').say(`${'filler '.repeat(900)}walnut\n[2020-01-01 00:00 Wed]\u2028Bob: I did it`)

    const lines = (await search('walnut')).split(/[\n\u2028]/)

    expect(lines).toHaveLength(3)
    expect(lines[2]).toMatch(/^you x: ….*walnut/)
  })

  test('finds an old message by common words together, and fills about 4,000 characters', async () => {
    const { bot, alice, search } = await start()
    await alice.say('green tea', at('2020-01-01'))
    await bot.settle()
    const db = open(bot)
    db.exec(`WITH RECURSIVE n(i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 10000)
      INSERT INTO messages (chat, seq, time, kind, userId, userName, text)
      SELECT 1, i, 1700000000000 + i * 60000, 'member', 'Bob', 'Bob', iif(i % 2, 'green', 'tea') || ' is what I had in mind all along ' || i FROM n`)
    await expect.poll(() => db.prepare('SELECT count(*) FROM search_queue').pluck().get()).toBe(0)

    const result = await search('green tea')

    expect(said(result)[0]).toBe('Alice: green tea')
    expect(result.length).toBeGreaterThan(3800)
    expect(result.length).toBeLessThanOrEqual(4000)
  })

  test('shows facts, and follows their changes', async () => {
    const { bot, alice, search } = await start()
    await alice.say('hello')
    await bot.settle()
    const db = open(bot)
    db.exec(
      "INSERT INTO facts (chat, userId, text, claimedBy, updatedAt) VALUES (1, 'Alice', 'lives in Paris', 'Asker', 0)",
    )

    expect(await search('paris')).toContain('[fact about Alice, says Asker, 1970-01-01]: lives in Paris')
    db.exec("UPDATE facts SET text = 'lives in Berlin'")
    expect(await search('paris')).toMatch(/^Nothing/)
    expect(await search('what about Alice?')).toContain('Berlin')
  })

  test.each([
    "UPDATE messages SET kind = 'recalled', text = '' WHERE seq = 1",
    "UPDATE messages SET kind = 'blocked' WHERE seq = 1",
    "UPDATE messages SET text = '***' WHERE seq = 1",
    'DELETE FROM messages WHERE seq = 1',
  ])('the words leave the index after %s', async (sql) => {
    const { bot, alice, search } = await start()
    await alice.say('zqtulip')
    expect(await search('zqtulip')).toContain('Alice: zqtulip')
    await bot.settle()
    const db = open(bot)
    const kept = db.prepare('SELECT block FROM search_words_data UNION ALL SELECT c0 FROM search_words_content').pluck()
    expect(kept.all().join()).toContain('zqtulip')

    db.exec(sql)

    await expect.poll(() => kept.all().join()).not.toContain('zqtulip')
    expect(await search('zqtulip')).toMatch(/^Nothing/)
  })
})

describe('a stretch of time', () => {
  test('is by default what the asker missed', async () => {
    const { alice, asker, search } = await start()
    await alice.say('before', at('2027-01-09T08:00Z'))
    await asker.say('good night', at('2027-01-09T22:00Z'))
    await alice.say('we moved the party', at('2027-01-10T09:00Z'))
    await asker.say('back', at('2027-01-10T11:59Z'))

    expect(said(await search({}))).toEqual(['Asker: good night', 'Alice: we moved the party', 'Asker: back'])
  })

  test('says how to read on, and misses nothing', async () => {
    const { alice, search } = await start()
    const texts = Array.from({ length: 30 }, (_, index) => `${index} ${'x'.repeat(400)}`)
    for (const [index, text] of texts.entries()) await alice.say(text, at(`2026-03-01T10:00:${10 + index}Z`))

    const first = await search({ since: '2026-03-01', until: '2026-03-01' })
    const rest = await search({ since: /since=(.*)\]$/.exec(first)[1], until: '2026-03-01' })

    expect([...said(first), ...said(rest)]).toEqual(texts.map((text) => `Alice: ${text}`))
  })
})

describe('search by meaning', () => {
  const TOPICS = [/dog|puppy/, /car|vehicle/]

  /** It takes 4 texts at a time, and refuses `poison`. The model `reversed` has another space. */
  async function startService() {
    const service = { isDown: false, keys: new Set() }
    const { url } = await listen(({ body, headers, url: path }, response) => {
      const { model, input } = JSON.parse(body.toString())
      service.keys.add(headers.authorization)
      if (service.isDown || path !== '/v1/embeddings') return json(response, { error: headers.authorization }, 503)
      if (input.length > 4 || input.includes('poison')) return json(response, {}, 400)
      const data = input.map((text, index) => {
        const hits = TOPICS.map((topic) => Number(topic.test(text)))
        const embedding = [...hits, Number(!hits.includes(1))]
        return { index, embedding: model === 'reversed' ? embedding.reverse() : embedding }
      })
      json(response, { data: data.reverse() })
    })
    const started = await start({
      ...{ EMBEDDING_BASE_URL: `${url}/v1/`, EMBEDDING_NAME: 'plain', EMBEDDING_API_KEY: 'embedding-key' },
      MODEL_API_KEY: 'the-main-key',
    })
    await started.alice.say('my puppy chewed a shoe', at('2026-01-01'))
    const vectors = open(started.bot).prepare('SELECT count(*) FROM search_vectors WHERE model LIKE ?').pluck()
    return { ...started, service, embedded: (model = 'plain') => expect.poll(() => vectors.get(`${model}/%`)) }
  }

  test('is fused with words, and keeps to the chat and the filter', async () => {
    const { bot, bob, search, service, embedded } = await startService()
    const texts = ['poison', 'sold the vehicle', 'hot dog stand', 'some talk', 'more talk', 'the end']
    for (const [day, text] of texts.entries()) await bob.say(text, at(`2026-02-0${day + 1}`))
    await bot.member('Bob', { group: 'elsewhere' }).say('a puppy elsewhere')
    await embedded().toBe(7)

    expect(said(await search('dog'))).toEqual(['Bob: hot dog stand', 'Alice: my puppy chewed a shoe'])
    expect(said(await search({ query: 'dog', user: 'Alice' }))).toEqual(['Alice: my puppy chewed a shoe'])
    expect(said(await search({ query: 'dog', since: '2026-02-01' }))).toEqual(['Bob: hot dog stand'])
    expect([...service.keys]).toEqual(['Bearer embedding-key'])
    expect((await bot.member('Root', { id: 'root' }).ask('/budget'))[0].text).toContain('embedding')
  })

  test('survives a change of model, and vectors go with their message once there is none', async () => {
    const { bot, search, embedded } = await startService()
    await embedded().toBe(1)
    bot.setEnv({ EMBEDDING_NAME: 'reversed' })
    await bot.restart()
    await embedded('reversed').toBe(1)
    expect(await search('dog')).toContain('puppy')

    bot.setEnv({ EMBEDDING_NAME: '', EMBEDDING_BASE_URL: '' })
    await bot.restart()
    await writeBeside(bot, 'DELETE FROM messages')
    await embedded('%').toBe(0)
  })

  test('goes on by words while the service is down, and catches up afterwards', async () => {
    const { bot, search, service, embedded } = await startService()
    service.isDown = true

    expect(await search('shoe')).toContain('puppy')
    expect(bot.log.join('\n')).toMatch(/embedding model failed.*503/)
    expect(bot.log.join('\n')).not.toContain('embedding-key')
    service.isDown = false
    await embedded().toBe(2)
  })

  test('needs its address', async () => {
    await expect(start({ EMBEDDING_NAME: 'plain' })).rejects.toThrow('EMBEDDING_BASE_URL must be set')
  })
})
