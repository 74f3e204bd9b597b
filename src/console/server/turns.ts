import { z } from 'zod'
import { flatten, type StoredSpan, usageOf } from '../../features/tracing/local.ts'
import { showMessage } from '../../features/tracing/recent-prompts.ts'
import type { TurnRecord } from '../../turn/records.ts'
import type { Ending, Prompt, TurnRow } from '../api.ts'
import { chatOf, type Desk, excerpt, limitTo, pageOf, type ReadRoutes, Rejected, whole } from './desk.ts'

const END = Number.MAX_SAFE_INTEGER

const TURNS = `SELECT t.*, coalesce(m.text, t.task, '') AS text
  FROM turns AS t LEFT JOIN messages AS m ON m.chat = t.chat AND m.seq = t.askedAt`

const MESSAGES = `SELECT seq, time AS at, kind, userName, text,
    (SELECT max(id) FROM turns WHERE chat = m.chat AND askedAt = m.seq) AS turn
  FROM messages AS m WHERE chat = ? AND seq < ? ORDER BY seq DESC ${limitTo()}`

type Found = Omit<TurnRecord, 'chat'> & { chat: number; outcome: string | null; text: string }

export function turnRoutes(desk: Desk): ReadRoutes<'turns' | 'turn' | 'messages'> {
  const { store, chats, messages, traces, verdicts, prompts, recentPrompts, preferences, names, clock } = desk

  async function rowOf(turn: Found, trace: StoredSpan | undefined): Promise<TurnRow> {
    const { id, createdAt: at, userName, origin, outcome } = turn
    const tools = trace ? flatten(trace).filter(({ kind }) => kind === 'tool') : []
    return {
      id,
      at,
      userName,
      origin,
      ms: trace?.ms,
      chat: await names.refTo(turn.chat),
      agent: turn.agent ?? undefined,
      isWaiting: verdicts.isWaiting(turn),
      text: excerpt(desk, turn.text),
      ending: (outcome?.split(':')[0] ?? 'running') as Ending,
      why: verdicts.onTurn(turn),
      usage: trace && usageOf(trace),
      tools: [...new Set(tools.map(({ name }) => name))],
    }
  }

  function promptOf(turn: Found, trace: StoredSpan | undefined): Prompt | undefined {
    const exact = recentPrompts.of(turn.requestId)
    if (exact) return { ...exact, isExact: true }
    const askedModel = trace ? usageOf(trace).calls > 0 : turn.outcome === 'answered'
    if (!askedModel || turn.askedAt === null) return
    const chat = chats.byId(turn.chat)
    const written = preferences.speakingIn(chat, () => prompts.retrace({ ...turn, chat }))
    return { isExact: false, messages: written.map(showMessage), tools: [] }
  }

  return {
    turns: {
      input: z.object({
        before: whole.optional(),
        chat: whole.optional(),
        ending: z.enum(['running', 'answered', 'merged', 'cancelled', 'held', 'notice']).optional(),
      }),
      async run({ before = END, chat, ending }) {
        const conditions = [
          // Such a subagent is a part of its parent's trace.
          "id < @before AND origin != 'subagent'",
          chat !== undefined && 'chat = @chat',
          ending && (ending === 'running' ? 'outcome IS NULL' : "outcome GLOB @ending || '*'"),
        ]
        const ids = `SELECT id FROM turns WHERE ${conditions.filter(Boolean).join(' AND ')} ORDER BY id DESC ${limitTo()}`
        const found = await store.scan<Found>(`${TURNS} WHERE t.id IN (${ids}) ORDER BY t.id DESC`, {
          before,
          chat,
          ending,
        })
        const traced = await traces.of(found.map(({ requestId }) => requestId))
        return pageOf(found, (turn) => rowOf(turn, traced.get(turn.requestId)))
      },
    },

    turn: {
      input: z.object({ id: whole }),
      async run({ id }) {
        let turn = store.get<Found>(`${TURNS} WHERE t.id = ?`, id)
        while (turn?.origin === 'subagent')
          turn = store.get(`${TURNS} WHERE t.id < ? AND requestId = ? ORDER BY t.id DESC`, turn.id, turn.parent)
        if (!turn) throw new Rejected(404, `There is no turn ${id}.`)
        const trace = (await traces.of([turn.requestId])).get(turn.requestId)
        const sends = trace ? flatten(trace).filter(({ kind }) => kind === 'send') : []
        return {
          ...(await rowOf(turn, trace)),
          text: turn.text,
          trace,
          now: clock.now(),
          replies: sends.flatMap(({ facts }) => messages.at(chats.byId(turn.chat), Number(facts.seq))?.text || []),
          prompt: promptOf(turn, trace),
        }
      },
    },

    messages: {
      input: z.object({ chat: whole, before: whole.optional() }),
      run({ chat: id, before = END }) {
        const chat = chatOf(desk, id)
        type Line = Parameters<typeof verdicts.onMessage>[1] & {
          at: number
          userName: string
          text: string
          turn: number | null
        }
        return pageOf(store.all<Line>(MESSAGES, id, before), (line) => ({
          ...line,
          text: excerpt(desk, line.text),
          why: line.turn !== null || line.kind === 'member' ? verdicts.onMessage(chat, line) : undefined,
        }))
      },
    },
  }
}
