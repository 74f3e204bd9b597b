import type { ServerResponse } from 'node:http'
import { Universal } from '../sdk/koishi.ts'
import type { Health } from './api.ts'
import type { ConsoleParts } from './parts.ts'

const stateOf = (working: boolean[]): Health['status'] =>
  !working.includes(true) ? 'down' : working.includes(false) ? 'degraded' : 'ok'

/** Anyone may ask, so it holds no name, id or count, and costs next to nothing. */
export function healthOf({ store, accounts, roster }: ConsoleParts): Health {
  let database: Health['status'] = store.fault ? 'down' : 'ok'
  try {
    store.get('SELECT max(id) FROM messages')
  } catch {
    database = 'down'
  }
  const platforms = stateOf(accounts.all().map(({ status }) => status === Universal.Status.ONLINE))
  const models = stateOf(roster.all().map(({ outage }) => !outage))
  // A restart doesn't mend a vendor, and commands and reminders work without one.
  const isDown = database === 'down' || platforms === 'down'
  const status = isDown ? 'down' : platforms === 'ok' && models === 'ok' ? 'ok' : 'degraded'
  return { status, database, platforms, models }
}

export function sendHealth(parts: ConsoleParts, response: ServerResponse): void {
  const health = healthOf(parts)
  response
    .writeHead(health.status === 'down' ? 503 : 200, {
      'content-type': 'application/json',
      'cache-control': 'no-store',
    })
    .end(`${JSON.stringify(health)}\n`)
}
