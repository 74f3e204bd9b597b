// Takes docs/console.png: a real bot lives through a month of sample chatter, with a scripted model. Build first.
//   node scripts/console-picture.js [--stay]
// With `stay` it takes no picture, and serves that month's console until Ctrl-C.
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { createTestBot } from 'chimein/testing'
import { launchBrowser } from '../test/support/browser.js'

const HOUR_MS = 60 * 60_000
const HOURS = 30 * 24
const GROUPS = ['sample-book-club', 'sample-hiking', '示例·桌游群', 'sample-study-hall', 'sample-garden']
const PEOPLE = ['Sample Alice', 'Sample Bob', '示例小明', 'Sample Carol']
const CHATTER = ['Is Saturday still on?', 'I can bring the snacks.', '今晚几点开始？', 'That last chapter, though.']
const TALKS = [
  { asked: 'What should we read next?', reply: 'Something short, after that last one. A book of stories, maybe?' },
  { asked: '周末玩什么好？', reply: '人多就玩狼人杀，人少就来一局围棋。' },
  { asked: 'Who brings the snacks?', call: ['search_history', { query: 'snacks' }], reply: 'Several of you offered.' },
  { asked: 'I play the oboe, by the way.', call: ['remember', { fact: 'Plays the oboe' }], reply: 'Noted!' },
  {
    asked: 'Remind us of the meeting in two days.',
    call: ['schedule_message', { text: 'The meeting starts soon.', delaySeconds: 48 * 3600 }],
    reply: 'I will.',
  },
]

let state = 7
function random() {
  state = (state * 48_271) % 2_147_483_647
  return state / 2_147_483_647
}
const mostlyFirst = (items) => items[Math.floor(random() ** 1.7 * items.length)]

let talk
const lastPrompts = new Map()

/** Counts four characters as a token, and as cached what the chat's request before began with too. */
function usageOf(prompt, message) {
  const last = lastPrompts.get(talk.group) ?? ''
  lastPrompts.set(talk.group, prompt)
  let shared = 0
  while (shared < last.length && last[shared] === prompt[shared]) shared++
  return {
    prompt_tokens: prompt.length >> 2,
    completion_tokens: JSON.stringify(message).length >> 2,
    prompt_tokens_details: { cached_tokens: (shared >> 9) << 7 },
  }
}

const model = createServer(async (request, response) => {
  const { messages, tools } = await json(request)
  const [name, args] = (messages.at(-1).role !== 'tool' && talk.call) || []
  const calls = [{ id: 'call_1', type: 'function', function: { name, arguments: JSON.stringify(args) } }]
  const message = { role: 'assistant', ...(name ? { content: null, tool_calls: calls } : { content: talk.reply }) }
  const usage = usageOf(JSON.stringify([tools, messages]), message)
  response.setHeader('content-type', 'application/json').end(JSON.stringify({ choices: [{ message }], usage }))
})
await once(model.listen(0, '127.0.0.1'), 'listening')

const bot = await createTestBot({
  now: new Date(Date.now() - HOURS * HOUR_MS),
  tools: [new URL('../tools/scheduled_tasks', import.meta.url)],
  env: {
    CONSOLE: 'true',
    SERVER_PORT: '0',
    MODEL_NAME: 'scripted-model',
    MODEL_BASE_URL: `http://127.0.0.1:${model.address().port}/v1`,
    MODEL_INPUT_PRICE: '2',
    MODEL_CACHED_PRICE: '0.2',
    MODEL_OUTPUT_PRICE: '8',
  },
})

for (let hour = 1; hour <= HOURS; hour++) {
  await bot.clock.advance(HOUR_MS)
  const daytime = 1.1 - Math.cos((new Date(bot.now()).getUTCHours() - 3) * (Math.PI / 12))
  const week = 1 + 0.3 * Math.sin(hour * (Math.PI / 84))
  for (let turns = Math.round(daytime * week * (1 + (2.5 * hour) / HOURS) * (0.5 + random())); turns > 0; turns--) {
    talk = { ...mostlyFirst(TALKS), group: mostlyFirst(GROUPS) }
    const someone = () => bot.member(mostlyFirst(PEOPLE), { group: talk.group })
    while (random() < 0.75) await someone().say(mostlyFirst(CHATTER))
    await someone().ask(talk.asked)
  }
}

const read = (name) => readFileSync(join(bot.dataDir, name), 'utf8').trim()
const link = `${read('console.url')}#token=${read('console.token')}`
if (process.argv.includes('--stay')) {
  console.log(`${link}\n${bot.dataDir}`)
  await once(process, 'SIGINT')
} else {
  const browser = await launchBrowser()
  const page = await browser.newPage({ viewport: { width: 1280, height: 1036 }, locale: 'en' })
  await page.goto(link)
  await Promise.all(['Busiest chats', 'Turns by hour'].map((text) => page.getByText(text).waitFor()))
  await page.screenshot({ path: 'docs/console.png' })
  await browser.close()
}
await bot.close()
model.close().closeAllConnections()
