import type { RequestListener } from 'node:http'
import { listenerOf } from '../chat/listener.ts'
import { RecentPrompts } from '../features/tracing/recent-prompts.ts'
import { messageOf } from '../text/errors.ts'
import { defineStrings } from '../text/strings.ts'
import { sendHealth } from './health.ts'
import { addressOf, CONSOLE_PATH, LinkFiles } from './link.ts'
import type { ConsoleParts } from './parts.ts'

const strings = defineStrings('listen', {
  en: { address: 'The console is at {address}. For the link with its token, run: chimein console' },
  'zh-CN': { address: '控制台地址：{address}。要获取带令牌的链接，请运行：chimein console' },
})

/** Opens the port for `/healthz` and the console, whose own code waits for its first visitor. It never rejects. */
export async function listen(parts: ConsoleParts): Promise<void> {
  const { koishi, settings, dataDir, store, tracer, logger } = parts
  const files = new LinkFiles(dataDir)
  try {
    const { handlers, port } = await listenerOf(koishi, settings)
    handlers.push(({ url = '' }, response) => {
      if (!/^\/healthz\/?(\?|$)/.test(url)) return false
      sendHealth(parts, response)
      return true
    })
    if (settings.CONSOLE === false) return

    files.token()
    files.address = addressOf(settings, port)
    const recentPrompts = new RecentPrompts(store, tracer)
    let server: Promise<RequestListener> | undefined
    handlers.push((request, response) => {
      const [path = ''] = request.url?.split('?') ?? []
      if (path.startsWith(CONSOLE_PATH)) {
        server ??= import('./server/server.ts').then(({ createServer }) => createServer(parts, files, recentPrompts))
        server
          .then((serve) => serve(request, response))
          .catch((error) => {
            logger.error('The console failed: %s', messageOf(error))
            response.destroy()
          })
      } else if (request.method === 'GET' && (path === '/' || `${path}/` === CONSOLE_PATH)) {
        // Relative, since a proxy may have put a path in front.
        response.writeHead(302, { location: `.${CONSOLE_PATH}` }).end()
      } else return false
      return true
    })
    logger.info('%s', parts.translate(strings)('address', { address: files.address }))
  } catch (error) {
    logger.warn('%s The bot runs on without its console and /healthz.', messageOf(error))
  }
}
