import type { Env } from '../../config/environment.ts'
import { agentFor } from '../../config/proxy.ts'
import { PRESETS, type Preset, type ProtocolName } from '../presets.ts'
import { type Profile, settingOf, TRANSCRIPTION } from '../profiles.ts'
import { Transport } from '../transport.ts'
import type { Connection } from './built-in.ts'
import type { Client } from './client.ts'

interface Protocol {
  /** Takes a base URL as people paste it, less its trailing slashes. */
  rootOf(url: string): string
  headersOf(apiKey: string | undefined): Record<string, string | undefined>
  /** Where the models are listed, after the root. */
  listPath: string
  pageHint: string
  load(): Promise<{ createClient(connection: Connection): Client }>
}

const OPENAI: Omit<Protocol, 'load'> = {
  rootOf: (url) => url.replace(/\/+(chat\/completions|responses|audio\/transcriptions)$/, ''),
  headersOf: (apiKey) => ({ authorization: apiKey && `Bearer ${apiKey}` }),
  listPath: '/models',
  pageHint: 'probably lacks its path, such as /v1',
}

const PROTOCOLS: Record<ProtocolName, Protocol> = {
  openai: { ...OPENAI, load: () => import('./completions.ts') },
  'openai-responses': { ...OPENAI, load: () => import('./responses.ts') },
  anthropic: {
    rootOf: (url) => url.replace(/\/+v1(\/messages)?$/, ''),
    headersOf: (apiKey) => ({ 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' }),
    listPath: '/v1/models?limit=1000',
    pageHint: 'must be what comes before /v1/messages, and is probably a website',
    load: () => import('./anthropic.ts'),
  },
  gemini: {
    rootOf: (url) => /^.*\/v1(alpha|beta)?(?=\/models\b|$)/.exec(url)?.[0] ?? `${url}/v1beta`,
    headersOf: (apiKey) => ({ 'x-goog-api-key': apiKey }),
    listPath: '/models?pageSize=1000',
    pageHint: 'must be what comes before /v1beta/models, and is probably a website',
    load: () => import('./gemini.ts'),
  },
}

async function open(profile: Profile, env: Env) {
  const { protocol: name } = PRESETS.get(profile.provider) as Preset
  const protocol = PROTOCOLS[name]
  const [address = '', query] = String(profile.baseUrl).split(/\?(.*)/)
  const root = protocol.rootOf(address.replace(/\/+$/, ''))
  const headers = Object.entries(protocol.headersOf(profile.apiKey)).filter(([, value]) => value)
  const transport = new Transport({
    headers: Object.fromEntries(headers) as Record<string, string>,
    query: new URLSearchParams(query),
    agent: await agentFor(root, profile.proxy, env),
    pageHint: `${settingOf(profile.id, 'MODEL_BASE_URL')} ${protocol.pageHint}`,
  })
  return { name, protocol, connection: { profile, root, transport } }
}

/** The client for a profile with a built-in provider. Only now is its protocol's package loaded. */
export async function connect(profile: Profile, env: Env): Promise<Client> {
  const { name, protocol, connection } = await open(profile, env)
  const transcribes = profile.id === TRANSCRIPTION && name !== 'gemini'
  return (await (transcribes ? import('./transcription.ts') : protocol.load())).createClient(connection)
}

/** The names of the models that a built-in provider offers to this key. */
export async function listModels(profile: Profile, env: Env, signal: AbortSignal): Promise<string[]> {
  const { protocol, connection } = await open(profile, env)
  type List = { data?: { id: string }[]; models?: { name: string }[] }
  const { data, models } = await connection.transport.json<List>(connection.root + protocol.listPath, { signal })
  return data?.map(({ id }) => String(id)) ?? models?.map(({ name }) => name.replace(/^models\//, '')) ?? []
}
