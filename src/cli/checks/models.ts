import { type BaseMessage, HumanMessage, ToolMessage } from '@langchain/core/messages'
import { Endpoint } from '../../models/endpoint.ts'
import { type FaultKind, toFault } from '../../models/faults.ts'
import { OFFLINE, PRESETS } from '../../models/presets.ts'
import { MAIN, type Profile, readProfiles, settingOf, TRANSCRIPTION } from '../../models/profiles.ts'
import type { Client, ToolDefinition } from '../../models/protocols/client.ts'
import { connect, listModels } from '../../models/protocols/connect.ts'
import { oneLine } from '../../text/clip.ts'
import { messageOf } from '../../text/errors.ts'
import { systemClock } from '../../time/clock.ts'
import { withScratchData } from '../scratch-data.ts'
import { type Checkup, type Finding, failed, ok, warning } from './finding.ts'
import type { Word } from './strings.ts'

const LIMIT_MS = 60_000
const LIST_MS = 10_000
const MOST_NAMES = 12
/** These profiles are given no tools, unless they are fallbacks or choices too. */
const ONLY_ANSWER = ['cheap', 'vision']

const QUESTION = 'Call the tool get_code_word, and then tell me the code word.'
const TOOL: ToolDefinition = {
  type: 'function',
  function: {
    name: 'get_code_word',
    description: "Gives today's code word.",
    parameters: { type: 'object', properties: { reason: { type: 'string', description: 'Why you ask.' } } },
  },
}

const ADVICE: Record<FaultKind, Word> = {
  key: 'checkKey',
  setup: 'checkModel',
  stalled: 'checkReach',
  passing: 'tryLater',
  rejected: 'checkRequest',
  overflow: 'checkRequest',
  filter: 'checkRequest',
}

const stemOf = ({ id }: Profile) => settingOf(id, 'MODEL_NAME').replace(/_NAME$/, '')
const labelOf = ({ id, name }: Profile) => (id === MAIN ? name : `${name} (${id})`)

export const namesOffered = ({ environment }: Checkup, profile: Profile): Promise<string[]> =>
  listModels(profile, environment.values, AbortSignal.timeout(LIST_MS))

export function explainFault({ speak }: Checkup, profile: Profile, error: unknown) {
  const { kind, message } = toFault(error, Date.now())
  const { apiKey = '' } = profile
  // The general redactor passes over short keys.
  const cause = apiKey.length > 3 ? message.replaceAll(apiKey, '[redacted]') : message
  const isUnreached = kind === 'passing' && !/^\d{3}\b/.test(message)
  const text = speak('modelFailed', { model: labelOf(profile), cause: cause.replace(/\s+/g, ' ') })
  // Some services have no list of models, and answer the question with any status.
  const isHopeless = isUnreached || kind === 'key'
  return { kind, isHopeless, text, advice: speak(isUnreached ? 'checkReach' : ADVICE[kind], { p: stemOf(profile) }) }
}

/** There and back, since a model that can call a tool may still refuse the result. Gives whether it called. */
async function converse(endpoint: Endpoint, tools: ToolDefinition[] | undefined): Promise<boolean> {
  const limitMs = Math.min(endpoint.profile.timeoutMs ?? LIMIT_MS, LIMIT_MS)
  const ask = async (messages: BaseMessage[]) =>
    (await endpoint.send({ messages, tools, signal: new AbortController().signal }, limitMs))[0]
  const question = new HumanMessage(tools ? QUESTION : 'Say hello.')
  const reply = await ask([question])
  const calls = reply.tool_calls ?? []
  if (!calls.some(({ name }) => name === TOOL.function.name)) return false
  const results = calls.map(({ id = '', name }) => new ToolMessage({ content: 'lantern', tool_call_id: id, name }))
  await ask([question, reply, ...results])
  return true
}

async function tryModel(checkup: Checkup, profile: Profile, client: () => Promise<Client>): Promise<Finding> {
  const { settings, speak } = checkup
  const { id, provider, name } = profile
  const model = labelOf(profile)
  if (provider === OFFLINE) return warning(speak('offline'), speak('run', { command: 'chimein config' }))
  if (id === TRANSCRIPTION) return ok(speak('notTriedModel', { model }))
  const needsTools = !ONLY_ANSWER.includes(id) || [...settings.MODEL_FALLBACKS, ...settings.MODEL_CHOICES].includes(id)
  const startedAt = Date.now()
  try {
    const hasCalled = await converse(new Endpoint(profile, client, systemClock), needsTools ? [TOOL] : undefined)
    if (needsTools && !hasCalled)
      return failed(speak('noCall', { model }), speak('pickToolModel', { p: stemOf(profile) }))
    return ok(
      speak(needsTools ? 'calledTool' : 'answered', { model, seconds: ((Date.now() - startedAt) / 1000).toFixed(1) }),
    )
  } catch (error) {
    const { kind, text, advice } = explainFault(checkup, profile, error)
    const mayBeName = PRESETS.has(provider) && (kind === 'setup' || kind === 'rejected')
    const names = mayBeName ? await namesOffered(checkup, profile).catch((): string[] => []) : []
    if (!names.length || names.includes(name)) return failed(text, advice)
    return failed(text, `${advice}\n${speak('offers', { names: oneLine(names.slice(0, MOST_NAMES).join(', '), 600) })}`)
  }
}

export const tryBuiltIn = (checkup: Checkup, profile: Profile): Promise<Finding> =>
  tryModel(checkup, profile, () => connect(profile, checkup.environment.values))

/** Tries each profile once, with no retry or fallback to hide a fault. Throws a `SetupError` on a bad setting. */
export async function checkModels(checkup: Checkup): Promise<Finding[]> {
  const { settings, environment } = checkup
  const profiles = readProfiles(settings, environment.values)
  if (profiles.every(({ provider }) => provider === OFFLINE || PRESETS.has(provider)))
    return Promise.all(profiles.map((profile) => tryBuiltIn(checkup, profile)))

  // Any other provider is a folder's, and exists only inside a host.
  const { startApp } = await import('../../app.ts')
  return withScratchData(settings.DATA_DIR, ['tools'], async (DATA_DIR) => {
    const { host, stop } = await startApp({ settings: { ...settings, DATA_DIR, CONSOLE: false }, environment }, [])
    const trials = profiles.map((profile) => tryModel(checkup, profile, () => host.parts.providers.clientOf(profile)))
    return Promise.all(trials).finally(() => stop(0))
  })
}

export async function checkEmbeddings(checkup: Checkup): Promise<Finding[]> {
  const { speak } = checkup
  const service = (await import('../../wiring/search.ts')).embeddingsOf(checkup)
  if (!service) return []
  const model = `${service.name} (embedding)`
  const startedAt = Date.now()
  try {
    await service.embed(['hello'], AbortSignal.timeout(LIMIT_MS))
    return [ok(speak('answered', { model, seconds: ((Date.now() - startedAt) / 1000).toFixed(1) }))]
  } catch (error) {
    return [failed(speak('modelFailed', { model, cause: messageOf(error) }), speak('checkEmbedding'))]
  }
}
