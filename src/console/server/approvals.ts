import { z } from 'zod'
import { type Decision, signatureOf } from '../../features/rights/audit.ts'
import { rightsStrings } from '../../features/rights/strings.ts'
import {
  type ActionRoutes,
  type Desk,
  excerpt,
  limitTo,
  OPERATOR,
  PAGE_ROWS,
  paged,
  pageOf,
  type ReadRoutes,
  Rejected,
  whole,
} from './desk.ts'

export function approvalRoutes(desk: Desk): {
  reads: ReadRoutes<'approvals' | 'decisions'>
  actions: ActionRoutes<'decide'>
} {
  const { store, approvals, clock, names, translate } = desk
  const speak = translate(rightsStrings)
  return {
    reads: {
      approvals: {
        input: paged,
        run: ({ page = 0 }) =>
          pageOf(
            approvals.waiting().slice(page * PAGE_ROWS),
            async ({ id, chat, tool, args, expiresAt, ...asker }) => ({
              id,
              tool,
              args,
              askedBy: signatureOf(chat, asker),
              leftMs: expiresAt - clock.now(),
              chat: await names.refTo(chat.id),
            }),
          ),
      },
      decisions: {
        input: z.object({ before: whole.optional() }),
        run: ({ before = Number.MAX_SAFE_INTEGER }) =>
          pageOf(
            store.all<Omit<Decision, 'chat'> & { id: number; chat: number }>(
              `SELECT * FROM audit WHERE id < ? ORDER BY id DESC ${limitTo()}`,
              before,
            ),
            async ({ time, chat, subject, ...row }) => ({
              ...row,
              at: time,
              subject: excerpt(desk, subject),
              chat: await names.refTo(chat),
            }),
          ),
      },
    },
    actions: {
      decide: {
        input: z.object({ id: whole, ending: z.enum(['approved', 'denied']) }),
        run({ id, ending }) {
          if (!approvals.decide(id, ending, OPERATOR)) throw new Rejected(409, speak('notWaiting', { id }))
          store.commit()
          return speak('answered', { id, ending: speak(ending) })
        },
      },
    },
  }
}
