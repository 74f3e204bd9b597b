import fc from 'fast-check'
import { Marked } from 'marked'
import { describe, expect, test } from 'vitest'
import { toDiscord } from '../src/chat/discord/markup.ts'
import { layOut } from '../src/chat/format/layout.ts'
import { split } from '../src/chat/format/split.ts'
import { plainText, wordsOf } from '../src/chat/format/styles.ts'
import { traitsOf } from '../src/chat/platforms.ts'
import { toHtml } from '../src/chat/telegram/markup.ts'
import { h } from '../src/sdk/koishi.ts'
import { dueTimes, nextCronTime } from '../src/time/due-times.ts'
import { Zone } from '../src/time/zone.ts'
import { startBot } from './support/bot.ts'

fc.configureGlobal({
  seed: Number(process.env.ENDURANCE_SEED ?? 20_270_102),
  numRuns: Number(process.env.PROPERTY_RUNS ?? 150),
})

const textOf = (pieces: string[], maxLength: number) =>
  fc
    .array(
      fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 9 }, fc.string({ unit: 'binary', maxLength: 2 })),
      {
        maxLength,
        size: 'max',
      },
    )
    .map((list) => list.join(''))

const PROSE = [
  'word',
  'Q7',
  ' ',
  ' ',
  '. ',
  '\n',
  '\n\n',
  '\r\n',
  '  ',
  '火锅',
  '。',
  '，',
  '👨‍👩‍👧‍👦',
  '𠮷',
  'e\u0301',
]
const MARKS = String.raw`* ** _ __ ~ ~~ | || \ # > - 1. [ ] ( ) < & &lt; " https://example.org/a_b`.split(' ')
const MARKUP = ['`', '```', '<b>', '</a>', '<at type="all"/>', '<@1>', '<#1>', '@everyone', '[CQ:at,qq=all]']
const LINKS = ['[me](tg://user?id=1)', '[x](https://example.org/"><b>)', '![x](file:///etc/hosts)']
const anyText = (maxLength = 40) => textOf([...PROSE, ...MARKS, ...MARKUP, ...LINKS], maxLength)

const withoutSpaces = (text: string) => text.replace(/\s/g, '')
const everyElement = (elements: h[]): h[] => elements.flatMap((element) => [element, ...everyElement(element.children)])

describe.each(['onebot', 'telegram', 'discord'])('on %s', (platform) => {
  const traits = traitsOf(platform)

  test('splitting keeps each part within the limit, and every character whole and in order', () => {
    const element = fc
      .tuple(fc.constantFrom('text', 'text', 'b', 'code', 'code-block', 'blockquote'), anyText())
      .map(([type, text]) => (type === 'text' ? h.text(text) : h(type, h.text(text))))
    fc.assert(
      fc.property(fc.array(element, { maxLength: 6 }), fc.integer({ min: 100, max: 300 }), (elements, limit) => {
        const parts = split(elements, limit, traits.sizeOf)
        expect(parts.filter((part) => traits.sizeOf(part) > limit || !wordsOf(part).isWellFormed())).toEqual([])
        expect(withoutSpaces(parts.map(wordsOf).join(''))).toBe(withoutSpaces(wordsOf(elements)))
      }),
    )
  })

  test("a model's text becomes only styles and web links, and keeps its words", () => {
    const count = (text: string) => text.match(/word|火锅/g)?.length ?? 0
    fc.assert(
      fc.property(anyText(), (text) => {
        const elements = layOut([h.text(text)], traits, true).flat()
        for (const { type, attrs } of everyElement(elements)) {
          expect(type).toMatch(/^(text|b|i|s|a|code|code-block|blockquote)$/)
          if (type === 'a') expect(attrs.href).toMatch(/^https?:\/\//)
        }
        // A word may also be read as the name of a code block's language.
        if (!/```|~~~/.test(text)) expect(count(plainText(elements))).toBeGreaterThanOrEqual(count(text))
      }),
    )
  })
})

describe('escaping', () => {
  test("Telegram's HTML reads back as the same words, with no tag but ours", () => {
    fc.assert(
      fc.property(anyText(), fc.boolean(), (text, isMarkdown) => {
        for (const part of layOut([h.text(text)], traitsOf('telegram'), isMarkdown)) {
          const bare = toHtml(part).replace(/<\/?(b|i|s|a|pre|code|blockquote)( (class|href)="[^"<>]*")?>/g, '')
          expect(bare).not.toMatch(/[<>]|&(?!lt;|gt;|amp;)/)
          expect(h.unescape(bare)).toBe(wordsOf(part))
          if (!isMarkdown) expect(bare).toBe(toHtml(part))
        }
      }),
    )
  })

  test('plain text on Discord has no style, masked link or mention', () => {
    const marked = new Marked()
    fc.assert(
      fc.property(anyText(), (text) => {
        const sent = toDiscord([h.text(text)])
        // Discord takes an address whole, up to a space or a `<`.
        const outsideAddresses = sent.replace(/https?:\/\/[^\s<]+/g, 'address')
        expect(outsideAddresses.replace(/\\./gs, '.')).not.toMatch(/[*_~|`]|<[@#]|\]\(|^>|^#+ /m)
        expect(marked.parseInline(outsideAddresses.replaceAll('<', '&'))).not.toMatch(/<(em|strong|del|code|img)\b/)
        expect(sent.replace(/[\\\u200b]/g, '')).toBe(text.replace(/[\\\u200b]/g, ''))
      }),
    )
  })
})

test('any query is plain words: it finds what it names, in its own chat only', async () => {
  const bot = await startBot({ env: { MEMORY_LEARNING: 'false', USER_DAILY_TOKENS: '0', GROUP_DAILY_TOKENS: '0' } })
  await bot.member('Alice').say('the zeppelin has landed')
  await bot.member('Bob', { group: 'elsewhere' }).say('my zeppelin is classified')
  const syntax =
    String.raw`" ' * ^ : ( ) - + % _ \ ; -- AND OR NOT NEAR( terms: {terms} 2027-13-45 may 昨天 13月`.split(' ')
  await fc.assert(
    fc.asyncProperty(textOf([...syntax, ...PROSE, '\0'], 8), async (noise) => {
      const result = await bot.member('Asker').use('search_history', { query: `zeppelin ${noise}` })
      expect(result).toContain('has landed')
      expect(result).not.toContain('classified')
    }),
  )
})

describe('times', () => {
  const MINUTE_MS = 60_000
  const HOUR_MS = 60 * MINUTE_MS
  const zones = fc.constantFrom('UTC', 'Asia/Shanghai', 'Asia/Kathmandu', 'America/New_York', 'Australia/Lord_Howe')
  // Half of them lie within hours of a change to or from DST in one of those zones.
  const changes = ['2027-03-14T07:00Z', '2027-11-07T06:00Z', '2027-04-03T15:00Z', '2027-10-02T15:30Z'].map(Date.parse)
  const minutes = fc.oneof(
    fc.integer({ min: 0, max: 5_000_000 }).map((offset) => Date.UTC(2027, 0) + offset * MINUTE_MS),
    fc.tuple(fc.constantFrom(...changes), fc.integer({ min: -180, max: 180 })).map(([at, by]) => at + by * MINUTE_MS),
  )
  const wallClock = (time: number, zone: string) => new Zone(zone).minute(time).slice(0, 16)
  const parse = (at: string, zone: string) => dueTimes({ at }, zone, 0, 1)[0]

  test('a time as the bot writes it reads back as that time, or as its first of two', () => {
    fc.assert(
      fc.property(minutes, zones, (time, zone) => {
        const read = parse(wallClock(time, zone), zone)
        expect(wallClock(read, zone)).toBe(wallClock(time, zone))
        expect([0, HOUR_MS / 2, HOUR_MS]).toContain(time - read)
        expect(parse(new Date(time).toISOString(), zone)).toBe(time)
      }),
    )
  })

  test('any other text is read as the day and minute that it names, or is refused by name', () => {
    const two = (max: number) => fc.nat(max).map((number) => String(number).padStart(2, '0'))
    const nearMiss = fc
      .tuple(two(13), two(32), two(25), two(61), fc.constantFrom('', ':00', ' ', 'pm', ' PM', ' CST'))
      .map(([month, day, hour, minute, end]) => `2027-${month}-${day} ${hour}:${minute}${end}`)
    fc.assert(
      fc.property(fc.oneof(nearMiss, anyText(4)), (text) => {
        let read: number
        try {
          read = parse(text, 'Asia/Shanghai')
        } catch (error) {
          return void expect(error.message).toContain(`"${text}" is not a time`)
        }
        expect(wallClock(read, 'Asia/Shanghai')).toBe(text.trim().replace(/(:\d\d):00$/, '$1'))
      }),
    )
  })

  test('a daily cron runs once on each day, at its time unless DST skips that', () => {
    fc.assert(
      fc.property(minutes, zones, fc.nat(4), fc.nat(59), (now, zone, hour, minute) => {
        const cron = `${minute} ${hour} * * *`
        const times = dueTimes({ cron }, zone, now - 24 * HOUR_MS, 3)
        const walls = times.map((time) => new Date(`${wallClock(time, zone)}Z`))
        const days = walls.map((wall) => Math.floor(+wall / (24 * HOUR_MS)))
        expect(days).toEqual([days[0], days[0] + 1, days[0] + 2])
        for (const wall of walls)
          expect([0, 30, 60]).toContain((wall.getUTCHours() - hour) * 60 + wall.getUTCMinutes() - minute)
        // Whenever the bot looks, as after a restart, it finds the same next time.
        expect(nextCronTime(cron, zone, now)).toBe(times.find((time) => time > now))
      }),
      { examples: [[changes[0], 'America/New_York', 2, 30]] },
    )
  })
})
