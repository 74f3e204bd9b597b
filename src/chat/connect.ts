import { constantCase } from 'change-case'
import type { Env, Environment } from '../config/environment.ts'
import { parseProxy, sharedProxy } from '../config/proxy.ts'
import type { Settings } from '../config/schema.ts'
import { parseSettings, SETTING_NAMES } from '../config/settings.ts'
import { SetupError } from '../text/errors.ts'
import { listOptions, readOptions } from './adapter-options.ts'
import type { Connector, Prepare, Setup } from './setup.ts'

export type { Connector }

/** Each is loaded only when it is named. Any other name is an installed Koishi adapter. */
const OURS = new Map<string, () => Promise<Prepare>>([
  ['onebot', async () => (await import('./onebot/connect.ts')).prepareOneBot],
  ['telegram', async () => (await import('./telegram/connect.ts')).prepareTelegram],
  ['zapry', async () => (await import('./zapry/connect.ts')).prepareZapry],
  ['discord', async () => (await import('./discord/connect.ts')).prepareDiscord],
])

/** The connectors for everything in `ADAPTERS` but the terminal. Throws a `SetupError` on a bad setting. */
export async function connectorsFor(settings: Settings, environment: Environment): Promise<Connector[]> {
  return (await prepareAdapters(settings, environment)).connectors
}

/** Also gives each account's setup, and the names of all settings that these adapters read. */
export async function prepareAdapters(settings: Settings, environment: Environment) {
  const { values: env } = environment
  const shared = checkedProxy('HTTPS_PROXY', sharedProxy(env))
  const prepared: Prepared[] = []
  for (const entry of new Set(settings.ADAPTERS))
    if (entry !== 'terminal') prepared.push(await prepareAccount(entry, settings, environment))
  const accounts = prepared.map(({ account }) => account)
  const connectors = prepared.map(({ connector }) => connector)
  if (shared || accounts.some(({ proxyAgent }) => proxyAgent))
    connectors.unshift((await import('./proxies.ts')).proxyConnector(env))
  return { connectors, accounts, names: prepared.flatMap(({ names }) => names) }
}

interface Prepared {
  account: Setup & { proxyAgent: string | undefined }
  connector: Connector
  names: string[]
}

/** An account's settings are read under the adapter's plain names, and shown under its own. */
async function prepareAccount(entry: string, settings: Settings, environment: Environment): Promise<Prepared> {
  const [adapter = '', label] = entry.split(':')
  const plain = constantCase(adapter)
  const prefix = constantCase(entry)
  const rename = (text: string) => text.replace(new RegExp(`\\b${plain}_`, 'g'), `${prefix}_`)
  const own = label ? ownValues(environment.values, prefix, plain) : environment.values
  const names = [`${plain}_PROXY`, ...SETTING_NAMES.filter((name) => name.startsWith(`${plain}_`))].map(rename)
  try {
    const proxyAgent = checkedProxy(`${plain}_PROXY`, own[`${plain}_PROXY`])
    const account: Prepared['account'] = {
      adapter,
      label,
      prefix,
      proxyAgent,
      settings: label ? withAccount(settings, parseSettings(own), plain) : settings,
      options(schema, { fallback, fixed } = {}) {
        names.push(...listOptions(prefix, schema).keys())
        return { ...readOptions(plain, schema, own, fallback, { ...fixed }), ...(proxyAgent && { proxyAgent }) }
      },
    }
    const prepare = (await OURS.get(adapter)?.()) ?? (await import('./installed.ts')).prepareInstalled
    const connect = prepare(account)
    const connector: Connector = (koishi) =>
      connect(proxyAgent ? koishi.intercept('http', { proxyAgent } as never) : koishi)
    return { account, connector, names }
  } catch (error) {
    throw error instanceof SetupError ? new SetupError(environment.redact(rename(error.message))) : error
  }
}

/** Not in the schema, whose complaint would show the value, and a password with it. */
function checkedProxy(name: string, address: string | undefined): string | undefined {
  if (!address || parseProxy(address)) return address
  throw new SetupError(
    `${name} must be an http://, https:// or socks5:// address. Example: ${name}=http://127.0.0.1:7890`,
  )
}

/** `TELEGRAM_WORK_TOKEN` as `TELEGRAM_TOKEN`. Nothing is inherited, so no account's token goes to another's address. */
function ownValues(env: Env, prefix: string, plain: string): Env {
  const own = Object.entries(env).filter(([name]) => name.startsWith(`${prefix}_`))
  return Object.fromEntries(own.map(([name, value]) => [plain + name.slice(prefix.length), value]))
}

function withAccount(settings: Settings, own: Settings, plain: string): Settings {
  const pick = (from: Settings, isOwn: boolean) =>
    Object.entries(from).filter(([name]) => name.startsWith(`${plain}_`) === isOwn)
  return Object.fromEntries([...pick(settings, false), ...pick(own, true)]) as Settings
}
