// Times each request of the console's pages, on the real host over HTTP. The rows are written straight into the tables.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import Database from 'better-sqlite3'
import { test } from 'vitest'
import { startBot } from '../../test/support/bot.ts'
import { medianMs, show, timed } from '../support/figures.js'

const RUNS = 9
const DAY_MS = 86_400_000
const DAYS = 90

/** A tenth of all rows are in chat 1, and the rest are spread evenly. One message in ten started a turn. */
function seed(dataDir, groups) {
  const [messages, now] = [1000 * groups, Date.now()]
  const upTo = (count) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})`
  const db = new Database(join(dataDir, 'chimein.db'))
  db.pragma('journal_mode = OFF')
  db.pragma('cache_size = -1000000')
  // The search index is no part of this, and filling it would take the machine's other core.
  const triggers = "SELECT name FROM sqlite_schema WHERE type = 'trigger' AND sql LIKE '%search_queue%'"
  for (const name of db.prepare(triggers).pluck().all()) db.exec(`DROP TRIGGER ${name}`)
  const chat = `CASE WHEN i % 10 = 3 THEN 1 ELSE 1 + i / 10 % ${groups} END`
  db.exec(`
    ${upTo(groups)} INSERT OR IGNORE INTO chats (id, sessionId, platform, guildId, channelId, account)
      SELECT i, 'test:' || i, 'test', i, i, 'bot' FROM n;
    ${upTo(groups * 50)} INSERT OR IGNORE INTO members (chat, id, name, isAdmin, isBot) SELECT ${chat}, 'u' || i, 'member ' || i, 0, 0 FROM n;
    ${upTo(groups * 100)} INSERT INTO facts (chat, userId, number, text, updatedAt)
      SELECT ${chat}, 'u' || (i % ${groups * 50}), i, 'Likes the number ' || i, ${now} FROM n;
    ${upTo(messages)} INSERT INTO messages (chat, seq, platformId, time, kind, userId, userName, text)
      SELECT ${chat}, 1000 + i, i, ${now} - (${messages} - i) * ${DAYS * DAY_MS} / ${messages}, 'member',
        'u' || (i % 50), 'member ' || (i % 50), 'A message of the usual length, number ' || i FROM n;
    INSERT INTO turns (requestId, origin, chat, account, userId, userName, depth, isUnasked, askedAt, createdAt, handedOn, outcome)
      SELECT 'r' || id, 'message', chat, 'bot', userId, userName, 0, 0, seq, time, '{}', 'answered'
      FROM messages WHERE seq > 1000 AND id % 100 < 10 ORDER BY id;
    INSERT INTO traces (chat, askedAt, requestId, root)
      SELECT chat, askedAt, requestId, (SELECT root FROM traces LIMIT 1) FROM turns ORDER BY id DESC LIMIT 2000;
    INSERT OR IGNORE INTO model_usage
      SELECT date(createdAt / 1000, 'unixepoch'), chat, 'u' || id, 'model', 'turn', 1, 2000, 1500, 50, 0.002 FROM turns;
    ${upTo(5000 * groups)} INSERT INTO audit SELECT i, ${now}, ${chat}, 'approved', 'a_tool {}', 'member 1', 'console' FROM n;
    ${upTo(10 * groups)} INSERT INTO jobs (folder, name, label, chat, userId, userName, depth, isUnasked, timezone, attempts, timeoutMs, dueAt, requestId)
      SELECT 'scheduled_tasks', 'message', 'Reminder ' || i, ${chat}, 'u1', 'member 1', 0, 0, 'UTC', 3, 60000,
        ${now + DAY_MS} + i * 7919 % 100000 * 1000, 'j' || i FROM n;`)
  db.close()
}

const requestsAt = (groups) => ({
  'every page': 'shell',
  overview: 'overview',
  'usage, 30 days': 'usage?days=30',
  'usage, 90 days': 'usage?days=90',
  'usage of the biggest chat': 'usage?days=30&chat=1',
  turns: 'turns',
  'turns of the biggest chat': 'turns?chat=1',
  'turns, a filter that none fits': 'turns?ending=cancelled',
  'one turn': `turn?id=${100 * groups}`,
  chats: 'chats',
  'chats, searched': 'chats?search=77',
  "a chat's settings": 'chat?chat=1',
  "the biggest chat's members": 'members?chat=1',
  "a member's memory": 'memory?chat=1&user=u3',
  messages: 'messages?chat=1',
  tools: 'tools?chat=1',
  schedules: 'schedules',
  'schedules, last page': `schedules?page=${0.4 * groups - 1}`,
  'job runs': 'runs',
  approvals: 'approvals',
  'the audit log': 'decisions',
})

async function measure(groups) {
  const bot = await startBot({ env: { CONSOLE: 'true', SERVER_PORT: '0', DAILY_BACKUPS: '0' } })
  await bot.member('ann').use('search_history', { query: 'a turn whose trace the others get' })
  await bot.stop()
  seed(bot.dataDir, groups)
  await bot.start()
  const read = (name) => readFileSync(join(bot.dataDir, name), 'utf8').trim()
  const [url, headers] = [read('console.url'), { authorization: `Bearer ${read('console.token')}` }]
  async function get(path) {
    const response = await fetch(`${url}api/${path}`, { headers })
    const body = await response.text()
    if (!response.ok) throw new Error(`${path}: ${body}`)
  }

  const figures = { 'the first request': await timed(() => get('overview')) }
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  for (const [name, path] of Object.entries(requestsAt(groups))) figures[name] = await medianMs(RUNS, () => get(path))
  figures["the bot's longest pause"] = delay.max / 1e6
  await bot.close()
  return figures
}

test('console', async () => {
  show("The console's requests, ms", { '100 groups': await measure(100), '1000 groups': await measure(1000) })
})
