import { z } from 'zod'
import type { Risk } from '../../sdk/tool.ts'
import { clip } from '../../text/clip.ts'
import { matcherOf } from '../../text/globs.ts'
import type { Definition } from './definition.ts'

const LONGEST_DESCRIPTION = 2000
const LONGEST_INSTRUCTIONS = 2000

/** What a server says of itself. */
export interface Listing {
  tools: unknown[]
  instructions: string | undefined
}

export interface ListedTool {
  /** As the server calls it. */
  ownName: string
  /** As the model sees it. */
  name: string
  description: string
  schema: Record<string, unknown>
  risk: Risk
}

/** The part of a listing that the operator's rules let through. */
export interface Catalogue {
  tools: ListedTool[]
  listed: number
  instructions: string | undefined
  warnings: string[]
}

const listedTool = z.object({
  name: z.string().min(1),
  title: z.string().nullish(),
  description: z.string().nullish(),
  inputSchema: z.looseObject({ type: z.literal('object').default('object') }).prefault({}),
  annotations: z.object({ readOnlyHint: z.unknown().optional() }).nullish(),
  execution: z.object({ taskSupport: z.unknown().optional() }).nullish(),
})

export function catalogueOf({ name: server, rules }: Definition, listing: Listing): Catalogue {
  const prefix = `${server.replace(/[@./ ]/g, '_')}__`
  const parsed = listing.tools.map((tool) => listedTool.safeParse(tool).data)
  // A tool that must run as one of MCP's tasks refuses a plain call.
  const usable = parsed
    .filter((tool) => tool !== undefined)
    .filter((tool) => tool.execution?.taskSupport !== 'required')
  const odd = parsed.filter((tool) => !tool).length
  const warnings = odd ? [`${odd} of its tools are left out, as they lack a name or take no object`] : []

  const matching = (globs: string[]) =>
    new Set(
      globs.flatMap((glob) => {
        const matches = matcherOf([glob])
        const found = usable.filter(({ name }) => matches(name) || (glob.startsWith(prefix) && matches(prefix + name)))
        if (!found.length) warnings.push(`"${glob}" matches none of its tools`)
        return found
      }),
    )
  const allowed = rules.allowedTools && matching(rules.allowedTools)
  const blocked = matching(rules.blockedTools)
  const passed = usable.filter((tool) => (!allowed || allowed.has(tool)) && !blocked.has(tool))
  if (passed.length > rules.maxTools)
    warnings.push(
      `only the first ${rules.maxTools} of ${passed.length} tools are offered. Set allowedTools or maxTools`,
    )

  const tools = passed.slice(0, rules.maxTools).map(
    ({ name, title, description, inputSchema, annotations }): ListedTool => ({
      ownName: name,
      name: prefix + name,
      description: clip(description || title || name, LONGEST_DESCRIPTION),
      schema: inputSchema,
      risk: annotations?.readOnlyHint === true ? 'read' : 'sensitive',
    }),
  )
  return {
    // Some servers list in another order each time, which would spoil the providers' caches.
    tools: tools.sort((a, b) => (a.name < b.name ? -1 : 1)),
    listed: listing.tools.length,
    instructions: listing.instructions && clip(listing.instructions, LONGEST_INSTRUCTIONS),
    warnings,
  }
}
