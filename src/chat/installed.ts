import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import type { Plugin, Schema } from 'koishi'
import { Bot, type Context, requireKoishi, Universal } from '../sdk/koishi.ts'
import { messageOf, SetupError } from '../text/errors.ts'
import { listOptions } from './adapter-options.ts'
import type { Prepare } from './setup.ts'
import { unproxied } from './unproxied.ts'
import { webServerOf } from './web-server.ts'

const RETRY_MS = 3000

/** Left alone, most adapters give up after six tries. */
const NEVER_GIVE_UP = { retryTimes: Number.MAX_SAFE_INTEGER, retryInterval: RETRY_MS, retryLazy: RETRY_MS }

/** Their classes and registries work only while there is one copy. */
const SHARED = ['koishi', '@koishijs/core', '@satorijs/core', '@satorijs/element', 'cordis']

type Adapter = Plugin & { Config?: Schema; schema?: Schema; prototype?: object }

function locate(from: NodeJS.Require, name: string): string | undefined {
  try {
    return from.resolve(name)
  } catch {
    return undefined
  }
}

function load(adapter: string): Adapter {
  const official = `@koishijs/plugin-adapter-${adapter}`
  const community = `koishi-plugin-adapter-${adapter}`
  const names = [official, community, `@satorijs/adapter-${adapter}`]
  const roots = [createRequire(resolve('package.json')), requireKoishi]
  const [file] = roots.flatMap((root) => names.flatMap((name) => locate(root, name) ?? []))
  if (!file) {
    throw new SetupError(
      `ADAPTERS has "${adapter}", which is neither built in (onebot, telegram, discord, zapry, terminal) nor installed. ` +
        `In this folder, run: npm install ${official}\nA community adapter is installed with: npm install ${community}`,
    )
  }
  // npm gives an adapter a Koishi of its own wherever Chimein is installed apart from it.
  const fromAdapter = createRequire(file)
  const fromKoishi = createRequire(requireKoishi.resolve('koishi'))
  for (const name of SHARED) {
    const theirs = locate(fromAdapter, name)
    const ours = locate(fromKoishi, name)
    if (theirs && ours) requireKoishi.cache[theirs] ??= requireKoishi.cache[ours]
  }
  try {
    const exported = fromAdapter(file)
    return exported.default ?? exported
  } catch (error) {
    throw new SetupError(`ADAPTERS has "${adapter}", but ${file} can't be loaded: ${messageOf(error)}`)
  }
}

/** Some adapters go offline for good when their connection drops. */
function revive(scope: Context, plugin: Adapter): void {
  scope.on('bot-status-updated', (proxy) => {
    const bot = unproxied(proxy)
    if (bot.status === Universal.Status.OFFLINE && bot.ctx.runtime.plugin === plugin && bot.ctx.scope.isActive)
      setTimeout(() => bot.ctx.scope.isActive && void bot.start(), RETRY_MS)
  })
}

/** Any Koishi adapter that the operator has installed. */
export const prepareInstalled: Prepare = ({ adapter, prefix, settings, options }) => {
  const plugin = load(adapter)
  const schema = plugin.Config ?? (typeof plugin.schema === 'function' ? plugin.schema : undefined)
  const canRetry = listOptions(prefix, schema).has(`${prefix}_RETRY_TIMES`)
  const config = options(schema, { fallback: canRetry ? NEVER_GIVE_UP : {} })
  return async (koishi) => {
    const apply = (scope: Context) => {
      if (plugin.prototype instanceof Bot) revive(scope, plugin)
      scope.plugin(plugin as Plugin.Function, config)
    }
    const fork = koishi.plugin({ name: `chimein-${adapter}`, apply })
    await koishi.lifecycle.flush()
    if ([...koishi.registry.values()].some(({ inject }) => inject.server?.required)) await webServerOf(koishi, settings)
    return fork
  }
}
