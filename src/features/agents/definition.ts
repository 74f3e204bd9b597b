import { z } from 'zod'
import type { ToolFilter } from '../../agent/offer.ts'
import { choice, splitList } from '../../config/fields.ts'
import type { AgentDefinition } from '../../sdk/agents.ts'
import { matcherOf } from '../../text/globs.ts'
import type { Folder } from '../../toolbox/folder.ts'

const MOST_PROMPT_CHARACTERS = 20_000

export interface Agent
  extends Pick<AgentDefinition, 'name' | 'description' | 'model' | 'temperature' | 'run' | 'risk'> {
  mode: NonNullable<AgentDefinition['mode']>
  prompt: string
  keeps: ToolFilter | undefined
  /** The folder that gave it in code. */
  folder?: Folder
}

/** With any name that is true, only those are allowed. `!name` is false: as a glob it would let all others through. */
function toFilter(tools: string | string[] | Record<string, boolean>): ToolFilter {
  const names = typeof tools === 'string' ? splitList(tools) : tools
  const written = Array.isArray(names) ? names.map((name) => [name, true] as const) : Object.entries(names)
  const entries = written.map(
    ([name, isAllowed]) => [name.replace(/^!(?=.)/, ''), isAllowed && !name.startsWith('!')] as const,
  )
  const named = (wish: boolean) => entries.flatMap(([name, isAllowed]) => (isAllowed === wish ? name : []))
  const isOpen = entries.length > 0 && !named(true).length
  const isAllowed = matcherOf(named(true))
  const isBlocked = matcherOf(named(false))
  return (folder, tool = folder) =>
    (isOpen || isAllowed(folder) || isAllowed(tool)) && !isBlocked(folder) && !isBlocked(tool)
}

const text = () => z.string({ error: 'must be text' }).trim()
const temperature = { error: 'must be a number from 0 to 2' }

const shape = z
  .object({
    name: z.coerce
      .string()
      .overwrite((name) => name.trim().replace(/\s+/g, '-'))
      .regex(/^[\p{L}\p{N}_-]{1,64}$/u, { error: 'may have up to 64 letters, digits, _ and -' })
      .refine((name) => name.toLowerCase() !== 'default', { error: 'can\'t be "default", which commands use' }),
    description: text().default(''),
    mode: choice('primary', 'subagent', 'all').default('subagent'),
    prompt: text()
      .max(MOST_PROMPT_CHARACTERS, { error: `is longer than ${MOST_PROMPT_CHARACTERS} characters` })
      .default(''),
    model: text()
      .transform((model) => (/^(inherit|default|)$/i.test(model) ? undefined : model))
      .optional(),
    temperature: z.coerce.number(temperature).min(0, temperature).max(2, temperature).optional(),
    tools: z
      .union([z.string(), z.array(z.string().min(1)), z.record(z.string().min(1), z.boolean())], {
        error: 'must be a list of names, or names with true or false',
      })
      .optional(),
    run: z.custom<Agent['run']>((value) => typeof value === 'function', { error: 'must be a function' }).optional(),
    risk: choice('read', 'write', 'sensitive').optional(),
  })
  .refine(({ mode, description }) => description || mode === 'primary', { path: ['description'], error: 'is missing' })
  .transform(({ tools, ...agent }): Agent => ({ ...agent, keeps: tools === undefined ? undefined : toFilter(tools) }))

export const AGENT_FIELDS = ['name', 'description', 'mode', 'model', 'temperature', 'tools']

/** Throws an error that names each bad field. */
export function checkAgent(fields: object): Agent {
  // In YAML, a key with nothing after it is null.
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined)
  const { data, error } = shape.safeParse({ name: '', ...Object.fromEntries(given) })
  if (error) throw new Error(error.issues.map(({ path, message }) => `its ${path.join('.')} ${message}`).join('; '))
  return data
}
