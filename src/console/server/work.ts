import { z } from 'zod'
import type { Goal, Todo } from '../../features/goals/records.ts'
import { type JobRecord, publicIdOf } from '../../features/jobs/records.ts'
import { flatten, type StoredSpan } from '../../features/tracing/local.ts'
import {
  type ActionRoutes,
  chatOf,
  type Desk,
  excerpt,
  limitTo,
  PAGE_ROWS,
  paged,
  pageOf,
  type ReadRoutes,
  Rejected,
  runCommand,
  whole,
} from './desk.ts'

const inChat = paged.extend({ chat: whole.optional() })

const only = (chat: number | undefined) => (chat === undefined ? 'true' : 'chat = @chat')

export function workRoutes(desk: Desk): {
  reads: ReadRoutes<'running' | 'subagents' | 'goals' | 'schedules' | 'runs'>
  actions: ActionRoutes<'cancel' | 'clearGoal'>
} {
  const { store, chats, activity, scheduler, subagents, goals, names } = desk
  return {
    reads: {
      running: {
        input: inChat,
        run({ page = 0, chat }) {
          const works = activity
            .all()
            .filter(({ about, stoppedBy }) => !stoppedBy && about.chat.id === (chat ?? about.chat.id))
          works.sort((a, b) => a.span.startedAt - b.span.startedAt)
          return pageOf(works.slice(page * PAGE_ROWS), async ({ about, span, tasks }) => ({
            id: about.id,
            userName: about.userName,
            label: excerpt(desk, about.label),
            since: span.startedAt,
            tasks: [...tasks].map(({ label }) => excerpt(desk, String(label))),
            chat: await names.refTo(about.chat.id),
          }))
        },
      },
      subagents: {
        input: inChat,
        run({ page = 0, chat }) {
          const runs = subagents.list(chat === undefined ? undefined : chatOf(desk, chat))
          return pageOf(runs.slice(page * PAGE_ROWS), async ({ id, name, state, userName, task, chat }) => ({
            id,
            name,
            state,
            userName,
            label: excerpt(desk, task),
            chat: await names.refTo(chat.id),
          }))
        },
      },
      goals: {
        input: inChat,
        async run({ page, chat }) {
          const found = await store.scan<Omit<Goal, 'chat' | 'todos'> & { chat: number; todos: string }>(
            `SELECT * FROM goals WHERE ${only(chat)} ORDER BY state != 'working', toldAt DESC ${limitTo(page)}`,
            { chat },
          )
          return pageOf(found, async ({ chat, userId, userName, text, todos, state, steps, tokens }) => ({
            userId,
            userName,
            text,
            state,
            steps,
            tokens,
            todos: JSON.parse(todos).map(({ text, result }: Todo) => ({ text, isDone: result !== undefined })),
            chat: await names.refTo(chat),
          }))
        },
      },
      schedules: {
        input: inChat,
        async run({ page, chat }) {
          const order = 'ORDER BY isSetAside DESC, dueAt, id'
          const found = await store.scan<Omit<JobRecord, 'chat'> & { chat: number }>(
            `SELECT * FROM jobs WHERE id IN (SELECT id FROM jobs WHERE ${only(chat)} ${order} ${limitTo(page)}) ${order}`,
            { chat },
          )
          return pageOf(found, async (row) => {
            const job = { ...row, chat: chats.byId(row.chat) }
            const state = scheduler.stateOf(job)
            return {
              id: publicIdOf(job),
              userName: job.userName,
              label: excerpt(desk, job.label),
              dueAt: job.dueAt,
              job: `${job.folder}.${job.name}`,
              cron: job.cron ? `${job.cron} (${job.timezone})` : undefined,
              state: state === 'waiting' && !scheduler.hasCodeFor(job) ? 'no-folder' : state,
              chat: await names.refTo(row.chat),
            } as const
          })
        },
      },
      runs: {
        input: inChat,
        async run({ page, chat }) {
          const found = await store.scan<{ id: number; chat: number; root: string }>(
            `SELECT id, chat, root FROM traces WHERE askedAt IS NULL AND root ->> 'kind' = 'job' AND ${only(chat)}
             ORDER BY id DESC ${limitTo(page)}`,
            { chat },
          )
          return pageOf(found, async ({ id, chat, root }) => {
            const trace: StoredSpan = JSON.parse(root)
            return { id, trace, hasFailed: flatten(trace).some(({ error }) => error), chat: await names.refTo(chat) }
          })
        },
      },
    },
    actions: {
      clearGoal: {
        input: z.object({ chat: whole, user: z.string() }),
        run({ chat: id, user }) {
          const chat = chatOf(desk, id)
          // For a superuser who has no goal, the command would clear everyone's.
          if (!goals.list(chat).some(({ userId }) => userId === user))
            throw new Rejected(404, 'That goal is gone already.')
          return runCommand(desk, chat, ['goal', 'clear'], user)
        },
      },
      cancel: {
        input: z.object({ chat: whole, id: z.string().min(1) }),
        run: ({ chat, id }) => runCommand(desk, chatOf(desk, chat), ['tasks', 'cancel', id]),
      },
    },
  }
}
