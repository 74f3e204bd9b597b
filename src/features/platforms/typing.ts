import type { Accounts } from '../../chat/accounts.ts'
import { driverOf } from '../../chat/platforms.ts'
import type { Chat } from '../../history/chats.ts'
import type { Context } from '../../sdk/koishi.ts'
import type { Span, Tracer } from '../../trace/span.ts'

/** Shows "typing" in a chat while someone there waits for an answer. */
export function showTyping(koishi: Context, tracer: Tracer, accounts: Accounts): void {
  const waiting = new Map<Chat, { turns: Set<Span>; timer: NodeJS.Timeout }>()

  tracer.on('start', ({ kind, name, parent: turn, subject: { chat } }) => {
    if (kind !== 'gate' || name !== 'passed' || turn?.name !== 'message') return
    if (waiting.get(chat)?.turns.add(turn)) return
    const bot = accounts.online(chat)
    const typing = bot && driverOf(bot).typing
    // Only a courtesy, so a failure is nobody's concern.
    const show = () => bot && typing?.show(bot, chat)?.catch(() => {})
    if (typing && show())
      waiting.set(chat, { turns: new Set([turn]), timer: setInterval(show, typing.everyMs).unref() })
  })

  function stopFor(turn: Span): void {
    const entry = waiting.get(turn.subject.chat)
    if (!entry?.turns.delete(turn) || entry.turns.size) return
    clearInterval(entry.timer)
    waiting.delete(turn.subject.chat)
  }
  tracer.on('start', ({ kind, parent }) => kind === 'wait' && parent && stopFor(parent))
  tracer.on('end', (span) => span.kind === 'turn' && stopFor(span))

  koishi.on('dispose', () => {
    for (const { timer } of waiting.values()) clearInterval(timer)
  })
}
