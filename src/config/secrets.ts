import { hash, timingSafeEqual } from 'node:crypto'

// Shorter values are placeholders such as "ollama", and hiding them would garble ordinary words.
const SHORTEST_SECRET = 8

export const isSecretName = (name: string): boolean => /(^|_)((API)?KEY|TOKEN|SECRET|PASSWORD|HEADERS)$/.test(name)

const passwordInUrl = (value: string) => /^(?:\w+:\/\/)?[^/:@]*:([^/]+)@/.exec(value)?.[1]

/** The values of secret settings, and the passwords in any other's address. */
export const secretsIn = (values: Record<string, string | undefined>): string[] =>
  Object.entries(values).flatMap(([name, value = '']) => (isSecretName(name) ? value : (passwordInUrl(value) ?? [])))

export function createRedactor(secrets: Iterable<string>): (text: string) => string {
  const longestFirst = [...secrets]
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length)
  return (text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text)
}

/** Compares in constant time. */
export const isSecret = (given: string, secret: string): boolean =>
  timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', secret, 'buffer'))
