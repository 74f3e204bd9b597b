import { hash } from 'node:crypto'
import { z } from 'zod'
import { boolean, choice, whole } from '../../config/fields.ts'
import type { InProcessServer, McpOptions } from '../../sdk/mcp.ts'

export type Launch =
  | { kind: 'stdio'; command: string; args: string[]; env: Record<string, string>; cwd: string | undefined }
  /** With `url` the entry names no transport. */
  | { kind: 'url' | 'http' | 'sse'; url: string; headers: Record<string, string> }
  | { kind: 'code'; server: InProcessServer }

export type Rules = z.output<ReturnType<typeof rulesSchema>>

/** One server, as the operator or a folder gave it. */
export interface Definition {
  name: string
  launch: Launch
  rules: Rules
  /** Changes with any of the rest. Approvals are bound to it. */
  revision: string
}

/** A server that is listed and doesn't run: it is switched off, or else has a `problem`. */
export interface Unusable {
  name: string
  problem?: string
}

export const digest = (value: unknown): string => hash('sha256', JSON.stringify(value))

export const flag = () => z.union([z.boolean(), boolean()], { error: 'must be true or false' })

export function rulesSchema() {
  // In a list, "!x" would let through all that another pattern doesn't.
  const glob = z
    .string({ error: 'must be text' })
    .trim()
    .regex(/^[^!]/, { error: "can't be empty or start with !. Name what to leave out in blockedTools" })
  const globs = z.preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z.array(glob, { error: 'must be a list, such as ["read_*"]' }),
  )
  return z.strictObject({
    access: choice('private', 'superusers', 'everyone').default('private'),
    allowedTools: globs.optional(),
    blockedTools: globs.default([]),
    maxTools: whole(1).default(64),
    sendPictures: flag().default(true),
    timeoutSeconds: whole(1).optional(),
    description: z.string({ error: 'must be text' }).optional(),
  })
}

/** Throws an error that names each bad key, and no value, since one may be a secret. */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value)
  if (result.success) return result.data
  throw new Error(result.error.issues.map(({ path, message }) => `${path.join('.')} ${message}`.trim()).join('; '))
}

export function checkName(name: string): void {
  if (!/^[\p{L}\p{N}_@][\p{L}\p{N}_@./ -]{0,63}$/u.test(name))
    throw new Error('its name must be up to 64 letters, digits, _ and -')
}

/** Throws on a bad name or option. `author` stands for the code behind the server. */
export function defineInCode(name: string, server: InProcessServer, options: McpOptions, author: unknown): Definition {
  try {
    checkName(name)
    if (typeof server?.connect !== 'function') throw new Error("it must be an McpServer or a Server of MCP's SDK")
    const rules = checked(rulesSchema(), options)
    return { name, launch: { kind: 'code', server }, rules, revision: digest([author, rules]) }
  } catch (error) {
    throw new Error(`The MCP server ${name} can't be added: ${(error as Error).message}`)
  }
}
