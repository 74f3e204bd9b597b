import { once } from 'node:events'
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Settings } from '../config/schema.ts'
import type { Context } from '../sdk/koishi.ts'
import { messageOf, SetupError } from '../text/errors.ts'

/** The one port, which webhooks, reverse WebSockets and the console share. */
export interface Listener {
  http: Server
  port: number
  /** Each gives whether it has taken the request. */
  handlers: ((request: IncomingMessage, response: ServerResponse) => boolean)[]
  /** Gets the requests that no handler takes. */
  otherwise: RequestListener
}

/** Opens a thing once for each Koishi app, when something first needs it. */
export function oncePerApp<Thing>(open: (root: Context, settings: Settings) => Promise<Thing>) {
  const opened = new WeakMap<object, Promise<Thing>>()
  return ({ root }: Context, settings: Settings): Promise<Thing> => {
    const thing = opened.get(root) ?? open(root, settings)
    opened.set(root, thing)
    return thing
  }
}

/** Rejects with a `SetupError` if the port can't be had. */
export const listenerOf = oncePerApp(listen)

async function listen(koishi: Context, { SERVER_HOST: host, SERVER_PORT: port }: Settings): Promise<Listener> {
  const http = createServer((request, response) => {
    if (!listener.handlers.some((handle) => handle(request, response))) listener.otherwise(request, response)
  })
  const listener: Listener = { http, port, handlers: [], otherwise: (_, response) => response.writeHead(404).end() }
  try {
    await once(http.listen(port, host), 'listening')
  } catch (error) {
    throw new SetupError(`Can't listen on ${host}:${port}: ${messageOf(error)}. Check SERVER_HOST and SERVER_PORT.`)
  }
  koishi.on('dispose', () => http.close().closeAllConnections())
  return Object.assign(listener, { port: (http.address() as AddressInfo).port })
}
