import { readFile } from 'node:fs/promises'
import type { IncomingMessage, RequestListener } from 'node:http'
import { json } from 'node:stream/consumers'
import { z } from 'zod'
import type { RecentPrompts } from '../../features/tracing/recent-prompts.ts'
import { Verdicts } from '../../features/tracing/verdicts.ts'
import { messageOf } from '../../text/errors.ts'
import { inLocale } from '../../text/strings.ts'
import type { Actions, Reads } from '../api.ts'
import { CONSOLE_PATH, type LinkFiles } from '../link.ts'
import type { ConsoleParts } from '../parts.ts'
import { approvalRoutes } from './approvals.ts'
import { ChatNames } from './chat-names.ts'
import { chatRoutes } from './chats.ts'
import { type ActionRoutes, type Desk, type ReadRoutes, Rejected, type Route } from './desk.ts'
import { checkAddress, checkToken, SAFE_HEADERS } from './guard.ts'
import { memoryRoutes } from './memory.ts'
import { overviewRoutes } from './overview.ts'
import { panelRoutes } from './panels.ts'
import { toolRoutes } from './tools.ts'
import { turnRoutes } from './turns.ts'
import { workRoutes } from './work.ts'

const MOST_BODY_BYTES = 64 * 1024

const FILES = new Map([
  ['index.html', 'text/html; charset=utf-8'],
  ['main.js', 'text/javascript; charset=utf-8'],
  ['main.css', 'text/css; charset=utf-8'],
  ['icon.svg', 'image/svg+xml'],
])

function routesOf(desk: Desk): Record<string, Record<string, Route<unknown, unknown>>> {
  const approvals = approvalRoutes(desk)
  const chats = chatRoutes(desk)
  const memory = memoryRoutes(desk)
  const panels = panelRoutes(desk)
  const tools = toolRoutes(desk)
  const work = workRoutes(desk)
  const GET: ReadRoutes<keyof Reads> = {
    ...overviewRoutes(desk),
    ...turnRoutes(desk),
    ...approvals.reads,
    ...chats.reads,
    ...memory.reads,
    ...panels.reads,
    ...tools.reads,
    ...work.reads,
  }
  const POST: ActionRoutes<keyof Actions> = {
    ...approvals.actions,
    ...chats.actions,
    ...memory.actions,
    ...panels.actions,
    ...tools.actions,
    ...work.actions,
  }
  return { GET, POST }
}

async function bodyOf(request: IncomingMessage): Promise<unknown> {
  if (!(Number(request.headers['content-length']) <= MOST_BODY_BYTES))
    throw new Rejected(413, `The body needs a Content-Length of at most ${MOST_BODY_BYTES}.`)
  return json(request).catch(() => Promise.reject(new Rejected(400, 'The body is not JSON.')))
}

/** Serves the built front end, which holds no data, and to those with the token, the API. */
export function createServer(parts: ConsoleParts, files: LinkFiles, recentPrompts: RecentPrompts): RequestListener {
  const { settings, environment, store, translate, logger } = parts
  const routes = routesOf({
    ...parts,
    recentPrompts,
    names: new ChatNames(parts),
    verdicts: new Verdicts(store, translate),
  })

  async function call(request: IncomingMessage, name: string, query: URLSearchParams): Promise<unknown> {
    const named = routes[request.method ?? ''] ?? {}
    const route = Object.hasOwn(named, name) ? named[name] : undefined
    if (!route) throw new Rejected(404, 'There is no such request.')
    const input = route.input.safeParse(request.method === 'GET' ? Object.fromEntries(query) : await bodyOf(request))
    if (!input.success) throw new Rejected(400, z.prettifyError(input.error))
    const locale = request.headers['accept-language']?.startsWith('zh') ? 'zh-CN' : 'en'
    const answer = await inLocale(locale, () => route.run(input.data, locale))
    return request.method === 'GET' ? answer : { said: answer }
  }

  return async (request, response) => {
    const token = files.token()
    const send = (status: number, type: string, body: string | Buffer) =>
      void response.writeHead(status, { ...SAFE_HEADERS, 'content-type': type }).end(body)
    const hide = (_key: string, value: unknown) =>
      typeof value === 'string' ? environment.redact(value).replaceAll(token, '[redacted]') : value
    const sendJson = (status: number, value: unknown) =>
      send(status, 'application/json; charset=utf-8', JSON.stringify(value, hide))
    try {
      checkAddress(request.headers, settings)
      const { pathname, searchParams } = new URL(request.url ?? '', 'http://localhost')
      const path = pathname.slice(CONSOLE_PATH.length) || 'index.html'
      const type = request.method === 'GET' || request.method === 'HEAD' ? FILES.get(path) : undefined
      // The build puts the front end in a folder beside this code.
      if (type) return send(200, type, await readFile(new URL(`console/${path}`, import.meta.url)))
      checkToken(request.headers, token)
      sendJson(200, await call(request, path.startsWith('api/') ? path.slice('api/'.length) : '', searchParams))
    } catch (error) {
      if (!(error instanceof Rejected)) logger.warn("The console can't answer: %s", messageOf(error))
      sendJson(error instanceof Rejected ? error.status : 500, { error: messageOf(error) })
    }
  }
}
