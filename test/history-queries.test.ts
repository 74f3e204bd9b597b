import { type History, type HistoryCount, h } from 'chimein'
import type { TestBot } from 'chimein/testing'
import { describe, expect, test } from 'vitest'
import { startBot, texts, writeBeside } from './support/bot.ts'

const PROBE = 'export function build(ctx) { globalThis.historyOf = (group) => ctx.chat("test:" + group).history }'

/** `history` is that of the group named `group`, which starts empty. */
async function start(zone = 'UTC') {
  const bot = await startBot({ files: { 'probe.js': PROBE }, env: { BOT_TIMEZONE: zone }, now: new Date('2027-01-10') })
  await bot.member('Other', { group: 'elsewhere' }).ask('hello')
  const alice = bot.member('Alice')
  alice.recall(await alice.say('this opens the chat'))
  await bot.settle()
  const historyOf: (group: string) => History = globalThis.historyOf
  return { bot, alice, bob: bot.member('Bob'), history: historyOf('group'), elsewhere: historyOf('elsewhere') }
}

const at = (time: string) => ({ time: new Date(time) })
const pairs = (counts: HistoryCount[]) => counts.map(({ key, count }) => `${key}=${count}`)

/** Fills the group far faster than its members could: Alice and Bob take turns, three messages to a second. */
function fill(bot: TestBot, count: number) {
  return writeBeside(
    bot,
    `WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?)
     INSERT INTO messages (chat, seq, time, kind, userId, userName, text)
     SELECT chats.id, i + 10, ? + i / 3 * 1000, 'member', iif(i % 2, 'Bob', 'Alice'), '', iif(i % 2, 'tea #', 'coffee #') || i
     FROM n, chats WHERE sessionId = 'test:group'`,
    count,
    Date.parse('2026-06-01T23:00Z'),
  )
}

describe('lists', () => {
  test('recent gives the newest, oldest first, without commands and recalled messages', async () => {
    const { alice, bob, history } = await start()
    await alice.say('one')
    const id = await bob.say('two', at('2027-01-09T10:00Z'))
    await alice.ask('/help')
    await history.note('three')

    expect(texts(await history.recent())).toEqual(['one', 'two', 'three'])
    expect(await history.recent(2)).toMatchObject([
      { id, time: new Date('2027-01-09T10:00Z'), from: 'member', userId: 'Bob', userName: 'Bob' },
      { id: undefined, from: 'note' },
    ])
  })

  test('every field of a filter must match; since is inclusive and until is not', async () => {
    const { bot, alice, bob, history } = await start()
    await alice.say('red', at('2026-01-01'))
    await bob.say('green', at('2026-01-02'))
    await alice.say('Red wine', at('2026-01-03'))
    await bot.member('Robot', { isBot: true }).say('beep', at('2026-01-04'))
    const found = async (filter) => {
      const messages = await history.recent(10, filter)
      expect(await history.count(filter)).toBe(messages.length)
      return texts(messages)
    }

    expect(await found({ userId: 'Alice' })).toEqual(['red', 'Red wine'])
    expect(await found({ userId: '' })).toEqual([])
    expect(await found({ from: 'bot' })).toEqual(['beep'])
    expect(await found({ from: 'recalled' })).toEqual([])
    expect(await found({ since: new Date('2026-01-02'), until: new Date('2026-01-03') })).toEqual(['green'])
    expect(await found({ userId: 'Alice', text: 'RED', since: new Date('2026-01-02') })).toEqual(['Red wine'])
    expect(texts(await history.between(new Date('2026-01-02'), new Date('2027'), { limit: 2 }))).toEqual([
      'green',
      'Red wine',
    ])
    expect(await history.between(new Date('2027'), new Date('2026'))).toEqual([])
  })

  test.each([
    ['%', []],
    ['a_b', ['a_b']],
    ['dir*', ['c:\\dir']],
    ["' OR 1=1 --", []],
    ['"sure" NOT (axb) 100', ['100% sure', 'axb']],
    ['  SURE   100 ', ['100% sure']],
    ['火锅', ['去吃火锅吧']],
    ['école привет', ['ÉCOLE Привет']],
  ])('search reads %j as plain words', async (query, expected) => {
    const { alice, history } = await start()
    for (const text of ['100% sure', 'a_b', 'axb', 'c:\\dir', '去吃火锅吧', 'ÉCOLE Привет']) await alice.say(text)

    expect(texts(await history.search(query))).toEqual(expected)
  })

  test('limits have a default and a cap', async () => {
    const { bot, history } = await start()
    await fill(bot, 1500)

    const lists = [undefined, 0, -1, 2.5, Infinity].map((limit) => history.recent(limit))
    lists.push(
      history.search('tea'),
      history.search('tea', { limit: 3 }),
      history.between(new Date(0), new Date('2030')),
    )
    expect((await Promise.all(lists)).map(({ length }) => length)).toEqual([30, 0, 0, 2, 1000, 30, 3, 1000])
    expect(await history.countBy('text')).toHaveLength(1000)
  })

  test('bad arguments are rejected by name', async () => {
    const { history } = await start()

    await expect(history.recent(Number.NaN)).rejects.toThrow('"limit"')
    await expect(history.count({ since: new Date('soon') })).rejects.toThrow('"since"')
    await expect(history.countBy('week')).rejects.toThrow('"week"')
    await expect(history.countBy('word', { sample: 0 })).rejects.toThrow('"sample"')
  })
})

describe('counts', () => {
  test('by person and by text, most first', async () => {
    const { alice, bob, history } = await start()
    await alice.say('hi')
    for (const text of ['+1', '+1']) await bob.say(text)

    expect(pairs(await history.countBy('person'))).toEqual(['Bob=2', 'Alice=1'])
    expect(pairs(await history.countBy('text'))).toEqual(['+1=2', 'hi=1'])
  })

  test.each([
    ['Asia/Kolkata', '2026-03-01T18:29:59Z', '2026-03-01T18:30Z', '2026-03-01 23', '2026-03-02 00'],
    ['Asia/Kathmandu', '2026-03-01T18:14:59Z', '2026-03-01T18:15Z', '2026-03-01 23', '2026-03-02 00'],
    ['America/St_Johns', '2026-01-01T03:29:59Z', '2026-01-01T03:30Z', '2025-12-31 23', '2026-01-01 00'],
    ['America/New_York', '2026-03-08T04:59:59Z', '2026-03-08T07:00Z', '2026-03-07 23', '2026-03-08 03'],
    ['Australia/Lord_Howe', '2026-10-03T13:29:59Z', '2026-10-03T16:00Z', '2026-10-03 23', '2026-10-04 03'],
  ])('by day and hour in %s', async (zone, first, second, early, late) => {
    const { alice, history } = await start(zone)
    await alice.say('early', at(first))
    await alice.say('late', at(second))

    expect(pairs(await history.countBy('dayAndHour'))).toEqual([`${early}=1`, `${late}=1`])
    expect(pairs(await history.countBy('day'))).toEqual([`${early.slice(0, 10)}=1`, `${late.slice(0, 10)}=1`])
    expect(pairs(await history.countBy('hour'))).toEqual([`${late.slice(11)}=1`, `${early.slice(11)}=1`])
  })

  test('by word: once for each message, and only what the member wrote', async () => {
    const { bot, alice, history } = await start()
    await bot.member('Mary Jane', { id: 'mary' }).say('42')
    await alice.say('Tea, tea, ＴＥＡ! 喜欢火锅https://example.com/a?b=c火锅 www.example.com example.org/x')
    await alice.say([h.at('mary'), ' tea ', h.image(Buffer.from('x'), 'image/png'), h('face', { name: 'smile' })])
    await alice.say('don’t @someone [picture pic12] 666 mp3')

    expect(pairs(await history.countBy('word'))).toEqual(['tea=2', "don't=1", 'mp3=1', '喜欢=1', '火锅=1'])
  })

  test('by companion: other members who wrote just before or after', async () => {
    const { bot, alice, bob, history } = await start()
    const carol = bot.member('Carol')
    const robot = bot.member('Robot', { isBot: true })
    for (const member of [carol, alice, bob, alice, alice, robot, alice])
      await member.say('hi', at('2026-01-01T10:00Z'))
    await carol.say('too late', at('2026-01-01T10:06Z'))

    expect(pairs(await history.countBy('companion', { userId: 'Alice' }))).toEqual(['Bob=2', 'Carol=1'])
  })
})

describe('a big chat', () => {
  test('is read in slices that miss and repeat nothing', async () => {
    const { bot, history } = await start()
    await fill(bot, 45_000)

    expect(await history.count()).toBe(45_000)
    expect(pairs(await history.countBy('person'))).toEqual(['Alice=22500', 'Bob=22500'])
    expect(pairs(await history.countBy('day'))).toEqual(['2026-06-01=10800', '2026-06-02=34200'])
    expect(pairs(await history.countBy('word', { userId: 'Bob' }))).toEqual(['tea=22500'])
    expect(pairs(await history.countBy('companion', { userId: 'Bob' }))).toEqual(['Alice=44999'])
    const thousands = Array.from({ length: 45_000 }, (_, index) => `tea #${index}`).filter((text) =>
      text.endsWith('999'),
    )
    for (const filter of [{}, { userId: 'Bob' }, { since: new Date(0) }]) {
      const found = texts(await history.recent(1000, { ...filter, text: '999' }))
      expect(found.filter((text) => text.endsWith('999'))).toEqual(thousands)
    }
  })

  test('can be sampled, even where people take turns', async () => {
    const { bot, history } = await start()
    await fill(bot, 20_000)

    const words = await history.countBy('word', { sample: 0.1 })

    expect(words.map(({ count }) => Math.round(count / 200) * 200)).toEqual([10_000, 10_000])
  })

  test('lets another chat’s query pass its scans', async () => {
    const { bot, history, elsewhere } = await start()
    await fill(bot, 20_000)
    const finished: string[] = []

    const scans = [1, 2, 3].map(() => history.countBy('word').then(() => finished.push('scan')))
    await Promise.all([...scans, elsewhere.recent().then(() => finished.push('recent'))])

    expect(finished[0]).toBe('recent')
  })

  test('has its scans rejected when the bot stops', async () => {
    const { bot, history } = await start()
    await fill(bot, 20_000)

    const rejection = expect(history.countBy('word')).rejects.toThrow('closed')
    await bot.stop()
    await rejection
  })
})

test('one chat never sees another', async () => {
  const { bot, history } = await start()
  for (const name of ['Alice', 'Bob', 'Bob']) await bot.member(name, { group: 'elsewhere' }).say('secret')
  await bot.direct('Alice').say('secret')
  await bot.answered()

  for (const filter of [{}, { userId: 'Alice' }, { since: new Date(0) }]) {
    expect(await history.recent(10, filter)).toEqual([])
    expect(await history.search('secret', filter)).toEqual([])
    expect(await history.between(new Date(0), new Date('2030'), filter)).toEqual([])
    expect(await history.count(filter)).toBe(0)
    for (const what of ['person', 'day', 'hour', 'dayAndHour', 'text', 'word', 'companion']) {
      expect(await history.countBy(what, filter)).toEqual([])
    }
  }
  await bot.member('Alice').say('alone here')
  expect(await history.countBy('companion', { userId: 'Alice' })).toEqual([])
})
