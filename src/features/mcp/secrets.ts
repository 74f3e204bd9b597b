import { existsSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import type { Launch } from './definition.ts'

// Secrets are hidden in results too. Hiding every value would garble the paths and names that a model must hand back.

const SECRET_NAME =
  /key|token|secret|passw|pwd|auth(?!or(?!i))|credential|cookie|session|signature|(\b|_)(pat|pass|sig)$/i
const ABOUT_A_SECRET = /(mode|type|method|dir|path|file|name|enabled|required)$/i
const PLAIN_HEADER = /^(accept.*|content-type|user-agent|origin|referer)$/i
const GENERATED = /(?=[a-z]*\d)[a-z\d]{20}|[\da-f]{8}(-[\da-f]{4}){3}-/i
const WORDS_AND_DIGITS = /^(?=.*\d)(?=.*[a-z])\S{12,}$|^\S{24,}$/i
const PATH = /^(\.{0,2}|~|[a-z]:)[\\/]/i

const isSecretName = (name: string) => SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name)

function secretsInUrl(url: URL): string[] {
  return [
    url.password,
    new URLSearchParams(`p=${url.password}`).get('p') ?? '',
    ...[url.username, ...url.pathname.split('/')].filter((part) => GENERATED.test(part)),
    ...[...url.searchParams].flatMap(([name, value]) => secretsInValue(name, value)),
  ]
}

/** The secrets in a value that goes by `name`. */
export function secretsInValue(name: string, value: string): string[] {
  const url = value.includes('://') && URL.parse(value)
  if (url) return secretsInUrl(url)
  // Of "Bearer abc", a server may well repeat the last word alone, and a key of many lines is logged by the line.
  if (isSecretName(name))
    return isAbsolute(value) && existsSync(value) ? [] : [value, value.replace(/^\w+ /, ''), ...value.split('\n')]
  if (value.startsWith('{'))
    return [...value.matchAll(/"([^"]+)"\s*:\s*"([^"]+)"/g)].flatMap(([, key = '', inner = '']) =>
      secretsInValue(key, inner),
    )
  return !PATH.test(value) && WORDS_AND_DIGITS.test(value) ? [value] : []
}

function secretsInArgument(argument: string, before = ''): string[] {
  const [, name, value = ''] = /^([\w-]+)(?:=|:(?!\/\/)\s*)(.+)$/s.exec(argument) ?? []
  const isOptionsValue = /^-[\w-]+$/.test(before) && isSecretName(before) && !argument.startsWith('-')
  if (isOptionsValue) return secretsInValue(before, argument)
  if (name && (isSecretName(name) || value.includes('://'))) return secretsInValue(name, value)
  const rest = name ? value : argument
  return rest.includes('://') || rest.startsWith('{') || GENERATED.test(rest) ? secretsInValue('', rest) : []
}

export function secretsInLaunch(launch: Launch): string[] {
  if (launch.kind === 'code') return []
  if (launch.kind === 'stdio')
    return [
      ...Object.entries(launch.env).flatMap(([name, value]) => secretsInValue(name, value)),
      ...launch.args.flatMap((argument, index) => secretsInArgument(argument, launch.args[index - 1])),
    ]
  return [
    ...secretsInValue('', launch.url),
    ...Object.entries(launch.headers).flatMap(([name, value]) =>
      PLAIN_HEADER.test(name) ? [] : secretsInValue('secret', value),
    ),
  ]
}
