import { createHash, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type RequestListener,
  type Server,
  type ServerResponse,
} from 'node:http'
import type { AddressInfo } from 'node:net'
import type ServerPlugin from '@koishijs/plugin-server'
import type { WebSocket } from 'ws'
import type { Settings } from '../config/schema.ts'
import { type Context, requireKoishi } from '../sdk/koishi.ts'
import { messageOf, SetupError } from '../text/errors.ts'

const digest = (text: string) => createHash('sha256').update(text).digest()

/** Compares in constant time. */
export const isSecret = (given: string, secret: string): boolean => timingSafeEqual(digest(given), digest(secret))

/** Each account of one kind listens at a path of its own. */
export const pathFor = (base: string, label: string | undefined): string => (label ? `${base}/${label}` : base)

interface SocketRoute {
  /** Gives an HTTP status to turn the client away. */
  refuse(request: IncomingMessage): number | undefined
  accept(socket: WebSocket): void
}

export interface WebServer {
  /** `host:port` */
  address: string
  socket(path: string, route: SocketRoute): () => void
  /** `handle` gives the HTTP status. */
  post(path: string, handle: (headers: IncomingHttpHeaders, body: unknown) => Promise<number>): void
}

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
function oncePerApp<Thing>(open: (root: Context, settings: Settings) => Promise<Thing>) {
  const opened = new WeakMap<object, Promise<Thing>>()
  return ({ root }: Context, settings: Settings): Promise<Thing> => {
    const thing = opened.get(root) ?? open(root, settings)
    opened.set(root, thing)
    return thing
  }
}

/** Rejects with a `SetupError` if the port can't be had. */
export const listenerOf = oncePerApp(listen)

export const webServerOf = oncePerApp(openWebServer)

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

/** Puts Koishi's web server behind our port. It brings Koa, so only a platform that needs it starts it. */
async function openWebServer(koishi: Context, settings: Settings): Promise<WebServer> {
  const { SERVER_HOST: host, SERVER_URL: selfUrl } = settings
  const listener = await listenerOf(koishi, settings)
  const { default: plugin }: { default: typeof ServerPlugin } = requireKoishi('@koishijs/plugin-server')
  koishi.plugin(plugin, { host, selfUrl } as ServerPlugin.Config)
  const { server } = koishi
  const { _http: behind } = server
  listener.otherwise = (request, response) => behind.emit('request', request, response)
  listener.http.on('upgrade', (...args) => behind.emit('upgrade', ...args))

  const routes = new Map<{ regexp: RegExp }, SocketRoute>()
  server._ws.options.verifyClient = (
    { req }: { req: IncomingMessage },
    decide: (ok: boolean, status?: number) => void,
  ) => {
    const layer = server.wsStack.find(({ regexp }) => regexp.test(req.url?.split('?')[0] ?? ''))
    const status = layer ? routes.get(layer)?.refuse(req) : 404
    decide(!status, status)
  }
  // A socket's errors end in `close`.
  server._ws.on('connection', (socket) => socket.on('error', () => {}))

  server.host = host
  server.port = listener.port
  return {
    address: `${host}:${server.port}`,
    socket(path, route) {
      const layer = server.ws(path, (socket) => route.accept(socket))
      routes.set(layer, route)
      return () => layer.close()
    },
    post(path, handle) {
      server.post(path, async ({ request, response }) => {
        response.status = await handle(request.headers, request.body)
      })
    },
  }
}
