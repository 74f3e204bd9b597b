import { distance } from 'fastest-levenshtein'
import type { z } from 'zod'
import { SetupError } from '../text/errors.ts'
import type { Env } from './environment.ts'
import { fieldNotes } from './fields.ts'
import { type Settings, settingsSchema } from './schema.ts'
import { createRedactor, isSecretName, secretsIn } from './secrets.ts'

type Name = keyof Settings

export const SETTING_NAMES = Object.keys(settingsSchema.shape) as Name[]

/** One line that names the setting, what is wrong, and an example. A model profile has it under another `name`. */
export function complaint(key: Name, problem: string, name: string = key): string {
  return `${name} ${problem}. Example: ${name}=${fieldNotes.get(settingsSchema.shape[key])?.example}`
}

/** Reads some of the settings, each from the name that `nameOf` gives. Throws a `SetupError` that names every bad one. */
export function parseFields<Fields extends z.ZodObject>(
  fields: Fields,
  env: Env,
  nameOf: (key: Name) => string,
): z.output<Fields> {
  const setKeys = (Object.keys(fields.shape) as Name[]).filter((key) => nameOf(key) in env)
  const written = Object.fromEntries(setKeys.map((key) => [key, env[nameOf(key)]]))
  const { data, error } = fields.safeParse(written)
  if (!error) return data
  const lines = error.issues.map(({ path, message }) => {
    const key = path[0] as Name
    const mayHoldSecret = isSecretName(key) || key === 'MODEL_PROXY'
    return complaint(key, mayHoldSecret ? message : `${message}, but is "${written[key]}"`, nameOf(key))
  })
  throw new SetupError(createRedactor(secretsIn(env))([...new Set(lines)].join('\n')))
}

export const parseSettings = (env: Env): Settings => parseFields(settingsSchema, env, (key) => key)

/** Warnings for those of `written` that nothing reads and that look like one of `known`. */
export function misspellings(written: string[], known: string[]): string[] {
  return written
    .filter((name) => !known.includes(name))
    .flatMap((name) => {
      const [nearest] = known.toSorted((a, b) => distance(name, a) - distance(name, b))
      const isClose = nearest && distance(name, nearest) <= (nearest.length > 14 ? 3 : 2)
      return isClose ? [`${name} is not a setting. Did you mean ${nearest}?`] : []
    })
}
