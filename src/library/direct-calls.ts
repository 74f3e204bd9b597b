import { randomUUID } from 'node:crypto'
import { narrowOffer, type Offer } from '../agent/offer.ts'
import type { IntendedCall, ToolCallRecord } from '../agent/run.ts'
import { settleCall } from '../agent/tool-call.ts'
import type { Host } from '../host.ts'
import type { Work } from '../turn/work.ts'
import { type Asker, arrive } from './asker.ts'

/** Builds the folders' bundles as a turn would, and lends them to `use`. */
export async function withOffer<Value>(
  host: Host,
  asker: Asker,
  use: (offer: Offer, work: Work) => Value | Promise<Value>,
): Promise<Value> {
  const { store, toolbox, rights, activity, tracer, contextOf } = host.parts
  const { chat, message } = arrive(host, asker, '')
  store.write("UPDATE messages SET kind = 'command' WHERE chat = ? AND seq = ?", chat.id, message.seq)
  const about = {
    chat,
    userId: message.userId,
    userName: message.userName,
    requestId: randomUUID(),
    depth: 0,
    isUnasked: false,
  }
  const span = tracer.start('job', 'direct call', about)
  const work = activity.open({ ...about, kind: 'job', id: about.requestId, label: span.name }, span)
  try {
    const offer = await toolbox.offer(
      ({ name }) => rights.limits.allows(about, name),
      (folder) => contextOf(folder, work, {}),
      work,
    )
    const keeps = rights.filterFor(work)
    if (keeps) narrowOffer(offer, keeps)
    return await use(offer, work)
  } finally {
    span.end()
    work.finish()
  }
}

/** Under the same rights, limits and time-out as a call by the model. */
export function callDirectly(
  host: Host,
  asker: Asker,
  name: string,
  args: Record<string, unknown>,
): Promise<ToolCallRecord> {
  return withOffer(host, asker, (offer, work) => {
    const { about, signal, span } = work
    const { rules, rights } = host.parts
    const journal = { read: () => undefined, write() {}, async commit() {} }
    const context = { sessionId: about.chat.sessionId, requestId: about.requestId }
    const run = {
      offer,
      journal,
      context,
      signal,
      span,
      rules,
      permit: (call: IntendedCall) => rights.permit(work, call),
    }
    return settleCall(run, { type: 'tool_call', id: about.requestId, name, args }, [])
  })
}
