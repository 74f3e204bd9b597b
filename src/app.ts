import type { ForkScope } from 'koishi'
import type { Connector } from './chat/connect.ts'
import { DirectContext } from './chat/unproxied.ts'
import { LinkFiles } from './console/link.ts'
import type { Host } from './host.ts'
import { chimein, type PluginOptions } from './plugin.ts'
import { type Context, requireKoishi } from './sdk/koishi.ts'
import { KOISHI_LOCALES } from './text/strings.ts'
import type { FolderExports } from './toolbox/exports.ts'

export interface App {
  host: Host
  stop(graceMs?: number): Promise<void>
}

/** Starts a Koishi app that holds Chimein and the given platforms. `folders` are those that a program gives in code. */
export async function startApp(
  options: PluginOptions,
  connectors: Connector[],
  folders = new Map<string, FolderExports>(),
): Promise<App> {
  const { COMMAND_PREFIX, BOT_NAME, BOT_ALIASES, BOT_LOCALE } = options.settings
  const koishi = new DirectContext({
    prefix: COMMAND_PREFIX,
    // Otherwise "@bot stop being silly" would run /stop.
    prefixMode: 'strict',
    nickname: [BOT_NAME, ...BOT_ALIASES],
    i18n: { locales: [...new Set([KOISHI_LOCALES[BOT_LOCALE], ...Object.values(KOISHI_LOCALES)])] },
  })
  koishi.plugin(requireKoishi('@koishijs/plugin-http').default)

  // Koishi would only log a plugin's error, and run on without it.
  const host = await new Promise<Host>((resolve, reject) => {
    const apply = (scope: Context) => {
      try {
        resolve(chimein(scope, options))
      } catch (error) {
        reject(error)
      }
    }
    koishi.plugin({ name: 'chimein', inject: { http: { required: false } }, apply })
  })

  const adapters: ForkScope[] = []
  async function stop(graceMs?: number) {
    await host.stop(graceMs)
    // Before the root, or an adapter finds its services gone and reconnects.
    for (const adapter of adapters.splice(0)) adapter.dispose()
    await koishi.stop()
  }

  try {
    // One left by an earlier run would have `chimein console` send the token to whoever has that port now.
    new LinkFiles(options.settings.DATA_DIR).address = ''
    for (const [name, exports] of folders) await host.parts.toolbox.register(name, exports)
    await koishi.start()
    await host.start()
    for (const connect of connectors) adapters.push(await connect(koishi))
    if (options.listens) await host.parts.listen()
  } catch (error) {
    await stop(0)
    throw error
  }
  return { host, stop }
}
