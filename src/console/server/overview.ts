import { z } from 'zod'
import { EMBEDDING } from '../../features/budget/ledger.ts'
import { titleOf } from '../../features/panels/panels.ts'
import { Universal } from '../../sdk/koishi.ts'
import type { Usage } from '../api.ts'
import { healthOf } from '../health.ts'
import { type Desk, type ReadRoutes, whole } from './desk.ts'

const HOUR_MS = 60 * 60_000
const DAY_MS = 24 * HOUR_MS
const MOST_DAYS = 90
const TOP_CHATS = 8

const COUNTS = `SELECT
  (SELECT count(*) FROM chats) AS chats,
  (SELECT count(*) FROM (SELECT DISTINCT chat, seq FROM outbox)) AS unsent,
  (SELECT count(*) FROM jobs) AS schedules,
  (SELECT total((SELECT count(*) FROM messages WHERE chat = chats.id AND time >= ?)) FROM chats) AS messages`

// No index holds their time, but their ids are in its order, so this reads one day of turns and no more.
const HOURS = `SELECT CAST((createdAt - @since) / ${HOUR_MS} AS INTEGER) AS hour, total(outcome = 'answered') AS answered, count(*) AS turns
  FROM turns WHERE id > coalesce((SELECT id FROM turns WHERE createdAt < @since ORDER BY id DESC LIMIT 1), 0)
    AND origin != 'subagent' GROUP BY hour`

const SUMS = 'sum(calls) AS calls, sum(input) AS input, sum(cached) AS cached, sum(output) AS output, sum(cost) AS cost'

const usageQuery = (ofOneChat: boolean) => `WITH sums AS MATERIALIZED (
    SELECT day, chat, ${SUMS} FROM model_usage
    WHERE day IN (SELECT value FROM json_each(@days)) ${ofOneChat ? 'AND chat = @chat' : ''} AND purpose != '${EMBEDDING}'
    GROUP BY day, chat)
  SELECT day AS key, ${SUMS} FROM sums GROUP BY day
  UNION ALL SELECT * FROM (SELECT chat, ${SUMS} FROM sums GROUP BY chat ORDER BY sum(input + output) DESC LIMIT ${TOP_CHATS})`

const UNUSED: Usage = { calls: 0, input: 0, cached: 0, output: 0, cost: 0 }

export function overviewRoutes(desk: Desk): ReadRoutes<'shell' | 'overview' | 'usage'> {
  const { settings, store, clock, zone, accounts, roster, activity, toolbox, mcp, panels, names } = desk
  return {
    shell: {
      input: z.object({}),
      run: (_, locale) => ({
        name: settings.BOT_NAME,
        zone: zone.name,
        health: healthOf(desk),
        waiting: desk.approvals.waiting().length,
        panels: [...panels.byId].map(([id, { panel }]) => ({ id, title: titleOf(panel, locale) })),
      }),
    },

    overview: {
      input: z.object({}),
      async run() {
        const since = (Math.floor(clock.now() / HOUR_MS) - 23) * HOUR_MS
        const [counts] = await store.scan<Record<'chats' | 'unsent' | 'schedules' | 'messages', number>>(COUNTS, since)
        const hours = await store.scan<{ hour: number; answered: number; turns: number }>(HOURS, { since })
        const areWell = [
          ...toolbox.states().map(({ folder, loadProblem }) => !(loadProblem ?? folder?.problem)),
          ...mcp.states().flatMap(({ status }) => (status === 'off' ? [] : status !== 'down' && status !== 'invalid')),
        ]
        return {
          chats: 0,
          unsent: 0,
          schedules: 0,
          messages: 0,
          ...counts,
          upMs: Math.round(performance.now()),
          accounts: accounts.all().map(({ platform = '', user, status }) => ({
            platform,
            id: user?.id ?? '',
            name: user?.name ?? '',
            isOnline: status === Universal.Status.ONLINE,
          })),
          models: roster.all().map(({ profile: { id, name }, outage }) => ({ id, name, outage: outage?.message })),
          fault: store.fault?.message,
          running: activity.size,
          tools: areWell.length,
          brokenTools: areWell.filter((isWell) => !isWell).length,
          hours: Array.from({ length: 24 }, (_, index) => {
            const { answered = 0, turns = 0 } = hours.find(({ hour }) => hour === index) ?? {}
            return { at: since + index * HOUR_MS, answered, other: turns - answered }
          }),
        }
      },
    },

    usage: {
      input: z.object({ days: whole.min(1).max(MOST_DAYS), chat: whole.optional() }),
      async run({ days: count, chat }) {
        const today = Date.parse(zone.day(clock.now()))
        const days = Array.from({ length: count }, (_, index) =>
          new Date(today - (count - 1 - index) * DAY_MS).toISOString().slice(0, 10),
        )
        const params = { days: JSON.stringify(days), chat }
        const rows = await store.scan<Usage & { key: string | number }>(usageQuery(chat !== undefined), params)
        const byKey = new Map(rows.map(({ key, ...usage }) => [key, usage]))
        const chats = [...byKey].filter(([key]) => typeof key === 'number')
        return {
          days: days.map((day) => ({ day, ...(byKey.get(day) ?? UNUSED) })),
          chats: await Promise.all(
            chats.map(async ([id, usage]) => ({ ...usage, chat: await names.refTo(Number(id)) })),
          ),
        }
      },
    },
  }
}
