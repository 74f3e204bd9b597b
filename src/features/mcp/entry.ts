import { closest, distance } from 'fastest-levenshtein'
import { z } from 'zod'
import type { Environment } from '../../config/environment.ts'
import { httpUrl } from '../../config/fields.ts'
import { checked, checkName, type Definition, digest, flag, type Launch, rulesSchema } from './definition.ts'
import { secretsInLaunch, secretsInValue } from './secrets.ts'

const VARIABLE = /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g

const TRANSPORTS: Record<string, 'stdio' | 'http' | 'sse'> = {
  stdio: 'stdio',
  http: 'http',
  streamablehttp: 'http',
  sse: 'sse',
}

/** Other clients' names for our keys. To ignore their filters would offer tools that the operator had left out. */
const ALIASES = {
  transport: 'type',
  transporttype: 'type',
  serverurl: 'url',
  httpurl: 'url',
  baseurl: 'url',
  includetools: 'allowedTools',
  excludetools: 'blockedTools',
  disabledtools: 'blockedTools',
  active: 'enabled',
  isactive: 'enabled',
}

export const plainKey = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, '')

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

const text = z.union([z.string(), z.number(), z.boolean()], { error: 'must be text' }).transform(String)
const texts = z.record(z.string(), text, { error: 'must be an object, such as { "NAME": "value" }' }).default({})
const switches = z.object({ disabled: flag().default(false), enabled: flag().default(true) })
const entrySchema = rulesSchema().extend({
  ...switches.shape,
  type: text
    .transform((name) => TRANSPORTS[plainKey(name)])
    .refine(Boolean, { error: 'must be stdio, http or sse' })
    .optional(),
  command: z.string({ error: 'must be text, with the arguments in args' }).trim().optional(),
  args: z.array(text, { error: 'must be a list, such as ["-y", "some-server"]' }).default([]),
  env: texts,
  cwd: text.optional(),
  url: httpUrl().optional(),
  headers: texts,
})

const KEYS = new Map([
  ...Object.keys(entrySchema.shape).map((key) => [plainKey(key), key] as const),
  ...Object.entries(ALIASES),
])

/** A key that looks misspelt is a fault, since it may be a filter. Any other strange one is some other client's. */
function knownKeys(written: Record<string, unknown>, warn: (warning: string) => void): Record<string, unknown> {
  const entry: Record<string, unknown> = {}
  for (const [key, value] of Object.entries(written)) {
    const nearest = closest(plainKey(key), [...KEYS.keys()])
    const steps = distance(plainKey(key), nearest)
    const known = KEYS.get(nearest) as string
    if (steps > (nearest.length > 8 ? 2 : 1)) warn(`its key "${key}" is ignored`)
    else if (steps) throw new Error(`"${key}" is not a key. Did you mean ${known}?`)
    else if (known in entry && digest(entry[known]) !== digest(value)) throw new Error(`it sets ${known} twice`)
    else if (value !== null) entry[known] = value
  }
  return entry
}

function fillVariables(entry: object, environment: Environment): unknown {
  const missing = new Set<string>()
  const fill = (_: string, name: string, fallback: string | undefined) => {
    const value = environment.values[name] ?? environment.values[name.toUpperCase()] ?? fallback
    if (value === undefined) missing.add(name)
    else if (value !== fallback) environment.hide(secretsInValue(name, value))
    return value ?? ''
  }
  const filled = JSON.parse(JSON.stringify(entry), (_, value) =>
    typeof value === 'string' ? value.replace(VARIABLE, fill) : value,
  )
  if (missing.size) throw new Error(`it needs ${[...missing].join(', ')} in .env`)
  return filled
}

/** One entry of `mcpServers`, or nothing if it is switched off. Its secrets are hidden from here on. Throws on a fault. */
export function readEntry(
  name: string,
  written: unknown,
  environment: Environment,
  warn: (warning: string) => void,
): Definition | undefined {
  checkName(name)
  if (!isObject(written)) throw new Error('it must be an object with a command or a url')
  const entry = knownKeys(written, warn)
  const state = checked(switches, entry)
  if (state.disabled || !state.enabled) return
  const { type, command, args, env, cwd, url, headers, disabled, enabled, ...rules } = checked(
    entrySchema,
    fillVariables(entry, environment),
  )

  let launch: Launch
  if (command && url && !type) throw new Error('it has both a command and a url. Take one out')
  if (command && (type ?? 'stdio') === 'stdio') launch = { kind: 'stdio', command, args, env, cwd }
  else if (url && type !== 'stdio') launch = { kind: type ?? 'url', url, headers }
  else throw new Error(`it needs ${!type ? 'a command or a url' : type === 'stdio' ? 'a command' : 'a url'}`)
  environment.hide(secretsInLaunch(launch))
  return { name, launch, rules, revision: digest([launch, rules]) }
}
