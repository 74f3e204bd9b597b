import { z } from 'zod'
import type { Env } from '../config/environment.ts'
import type { Settings } from '../config/schema.ts'
import { profileFields } from '../config/sections/models.ts'
import { complaint, misspellings, parseFields, SETTING_NAMES } from '../config/settings.ts'
import type { ModelProfile } from '../sdk/models.ts'
import { SetupError } from '../text/errors.ts'
import { OFFLINE, PRESETS } from './presets.ts'

export const MAIN = 'main'
export const TRANSCRIPTION = 'transcription'

export interface Profile extends ModelProfile {
  /** Unset: it gets pictures until it refuses them. */
  seesPictures?: boolean
  timeoutMs?: number
  /** For a million tokens. */
  prices?: { input: number; cached: number; output: number }
}

type Key = keyof typeof profileFields
type Values = Pick<Settings, Key>

const KEYS = Object.keys(profileFields) as Key[]
const PROFILE_SETTING = new RegExp(`^MODEL_(\\w+?)_(?:${KEYS.map((key) => key.slice('MODEL_'.length)).join('|')})$`)

const prefixOf = (id: string) => `MODEL_${id.toUpperCase()}_`

/** A profile's own name for one of the main model's settings. */
export const settingOf = (id: string, key: Key): string => (id === MAIN ? key : key.replace('MODEL_', prefixOf(id)))

export const profileComplaint = (id: string, key: Key, problem: string): string =>
  complaint(key, problem, settingOf(id, key))

const dynamicNames = (env: Env) =>
  Object.keys(env).filter((name) => name.startsWith('MODEL_') && !(SETTING_NAMES as string[]).includes(name))

const idsIn = (env: Env) => [
  ...new Set(dynamicNames(env).flatMap((name) => PROFILE_SETTING.exec(name)?.[1]?.toLowerCase() ?? [])),
]

/** The names in `env` that are a profile's, rightly spelt or not. */
export function profileSettingNames(env: Env): string[] {
  const prefixes = idsIn(env).map(prefixOf)
  return dynamicNames(env).filter((name) => prefixes.some((prefix) => name.startsWith(prefix)))
}

export function profileWarnings(env: Env): string[] {
  const known = idsIn(env).flatMap((id) => KEYS.map((key) => settingOf(id, key)))
  return profileSettingNames(env)
    .filter((name) => !known.includes(name))
    .map((name) => misspellings([name], known)[0] ?? `${name} is not a setting of a model profile.`)
}

const parseValues = (id: string, env: Env): Values =>
  parseFields(z.object(profileFields), env, (key) => settingOf(id, key as Key))

/** A key and its address only ever travel together. */
function connectionOf(id: string, values: Values, main: Profile | undefined) {
  const { MODEL_PROVIDER: named, MODEL_BASE_URL: baseUrl, MODEL_API_KEY: apiKey, MODEL_PROXY: proxy } = values
  if (main && !baseUrl && !apiKey && (named ?? main.provider) === main.provider) {
    return { provider: main.provider, baseUrl: main.baseUrl, apiKey: main.apiKey, proxy: proxy ?? main.proxy }
  }
  if (main && !baseUrl && !named) {
    const problem = `or ${settingOf(id, 'MODEL_PROVIDER')} must say where ${settingOf(id, 'MODEL_API_KEY')} goes`
    throw new SetupError(profileComplaint(id, 'MODEL_BASE_URL', problem))
  }
  const provider = named ?? (values.MODEL_NAME || apiKey || baseUrl ? 'openai' : OFFLINE)
  return { provider, baseUrl: baseUrl ?? PRESETS.get(provider)?.baseUrl, apiKey, proxy }
}

function toProfile(id: string, values: Values, main?: Profile): Profile {
  const connection = connectionOf(id, values, main)
  const { provider } = connection
  const preset = PRESETS.get(provider)
  if (preset && !values.MODEL_NAME)
    throw new SetupError(profileComplaint(id, 'MODEL_NAME', 'must name the model to use'))
  if (id === TRANSCRIPTION && preset?.protocol === 'anthropic') {
    throw new SetupError(`${settingOf(id, 'MODEL_PROVIDER')} must be one that takes audio, such as openai or gemini.`)
  }
  const { MODEL_INPUT_PRICE: input, MODEL_CACHED_PRICE: cached = input, MODEL_OUTPUT_PRICE: output } = values
  const isPriced = (cached ?? output) !== undefined
  return {
    id,
    ...connection,
    name: provider === OFFLINE ? OFFLINE : (values.MODEL_NAME ?? provider),
    temperature: values.MODEL_TEMPERATURE,
    maxTokens: values.MODEL_MAX_TOKENS || undefined,
    extraBody: values.MODEL_EXTRA_BODY ?? {},
    seesPictures: provider === OFFLINE ? false : values.MODEL_SEES_PICTURES,
    timeoutMs: values.MODEL_TIMEOUT_SECONDS * 1000,
    prices: isPriced ? { input: input ?? 0, cached: cached ?? 0, output: output ?? 0 } : undefined,
  }
}

/** The main model first. Throws a `SetupError` on a bad setting. */
export function readProfiles(settings: Settings, env: Env): Profile[] {
  const ids = idsIn(env).sort()
  if (ids.includes(MAIN)) {
    throw new SetupError('MODEL_MAIN_* are not settings: the main model takes MODEL_NAME, MODEL_API_KEY and so on.')
  }
  const main = toProfile(MAIN, settings)
  const profiles = [main, ...ids.map((id) => toProfile(id, parseValues(id, env), main))]

  for (const name of ['MODEL_FALLBACKS', 'MODEL_CHOICES'] as const) {
    const unknown = settings[name].find((id) => id !== MAIN && !ids.includes(id))
    if (!unknown) continue
    const problem = `must list profiles, but has "${unknown}", and ${settingOf(unknown, 'MODEL_NAME')} is not set`
    throw new SetupError(complaint(name, problem))
  }
  if (ids.includes('vision')) for (const profile of profiles) profile.seesPictures ??= profile.id === 'vision'
  return profiles
}
