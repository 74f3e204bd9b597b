import type { IncomingHttpHeaders, IncomingMessage } from 'node:http'
import type ServerPlugin from '@koishijs/plugin-server'
import type { WebSocket } from 'ws'
import type { Settings } from '../config/schema.ts'
import { type Context, requireKoishi } from '../sdk/koishi.ts'
import { listenerOf, oncePerApp } from './listener.ts'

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

export const webServerOf = oncePerApp(openWebServer)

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
