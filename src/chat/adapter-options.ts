import { constantCase } from 'change-case'
import type { Schema } from 'koishi'
import type { Env } from '../config/environment.ts'
import { boolean, splitList } from '../config/fields.ts'
import { messageOf, SetupError } from '../text/errors.ts'

type Options = Record<string, unknown>

/** One option. A union's branches may each give it a schema. */
interface Option {
  path: string[]
  schemas: Schema[]
}

function* leavesOf(schema: Schema, path: string[]): Generator<[string[], Schema]> {
  if (schema.type === 'object')
    for (const [key, inner] of Object.entries(schema.dict ?? {})) yield* leavesOf(inner, [...path, key])
  else if (schema.type === 'intersect' || schema.type === 'union')
    for (const inner of schema.list ?? []) yield* leavesOf(inner, path)
  else if (schema.type === 'transform' && schema.inner) yield* leavesOf(schema.inner, path)
  else if (path.length) yield [path, schema]
}

const nameOf = (prefix: string, path: string[]) => [prefix, ...path.map((key) => constantCase(key))].join('_')

/** An adapter's options by the names of their settings: `files.endpoint` is `TELEGRAM_FILES_ENDPOINT`. */
export function listOptions(prefix: string, schema: Schema | undefined): Map<string, Option> {
  const options = new Map<string, Option>()
  for (const [path, leaf] of schema ? leavesOf(schema, []) : []) {
    const name = nameOf(prefix, path)
    options.set(name, { path, schemas: [...(options.get(name)?.schemas ?? []), leaf] })
  }
  return options
}

function exampleOf({ schemas: [first] }: Option): string {
  const { type = '', value, meta } = first as Schema
  const byType: Options = { number: 1000, bitset: 1, boolean: true, array: 'a,b', dict: '{"name":"value"}' }
  return String(value ?? byType[type] ?? meta.default ?? '...')
}

function complain(name: string, option: Option, problem: string): never {
  throw new SetupError(`${name} ${problem}. Example: ${name}=${exampleOf(option)}`)
}

function convert(text: string, { type, value }: Schema): unknown {
  if (type === 'const') return String(value).toLowerCase() === text.toLowerCase() ? value : undefined
  if (type === 'number' || type === 'bitset') return Number.isNaN(Number(text)) ? undefined : Number(text)
  if (type === 'boolean') return boolean().safeParse(text).data
  if (type === 'array') return text.startsWith('[') ? JSON.parse(text) : splitList(text)
  return type === 'dict' || type === 'tuple' ? JSON.parse(text) : text
}

function parse(name: string, option: Option, text: string): unknown {
  for (const schema of option.schemas) {
    try {
      const value = convert(text, schema)
      if (value !== undefined) return schema(value)
    } catch {
      // Another branch of its union may take it.
    }
  }
  const kinds = new Set(option.schemas.map(({ type, value }) => (type === 'const' ? String(value) : `a valid ${type}`)))
  return complain(name, option, `must be ${[...kinds].join(' or ')}`)
}

function place(options: Options, [key = '', ...rest]: string[], value: unknown): Options {
  options[key] = rest.length ? place((options[key] ?? {}) as Options, rest, value) : value
  return options
}

/** Reads `<PREFIX>_<OPTION>` settings by an adapter's own schema. `fixed` replaces what they say. */
export function readOptions(prefix: string, schema: Schema | undefined, env: Env, fallback = {}, fixed: Options = {}) {
  const known = listOptions(prefix, schema)
  const options: Options = { ...fallback, ...fixed }
  for (const [name, option] of known) {
    const text = env[name]
    const [top = ''] = option.path
    if (text === undefined || top in fixed) continue
    place(options, option.path, parse(name, option, text))
  }
  try {
    return schema ? schema(options) : options
  } catch (error) {
    const missing = [...known].filter(([name, { schemas }]) => !env[name] && schemas.some(({ meta }) => meta.required))
    const { path = [] } = (error as { options?: { path?: string[] } }).options ?? {}
    const [name, option] = missing.find(([name]) => name === nameOf(prefix, path)) ?? missing[0] ?? []
    if (name && option) complain(name, option, 'must be set')
    throw new SetupError(`The ${prefix}_* settings don't fit together: ${messageOf(error)}`)
  }
}
