import { type FolderContext, type Health, type ToolBundle, type ToolContext, tool, z } from 'chimein'
import { withinLimit } from './limits.ts'
import { readPage } from './page.ts'
import { Declined, probe, type Query, search } from './search.ts'
import { settings } from './settings.ts'

export { settings }

type Context = ToolContext<typeof settings>

const QUOTA = 'searches'

const searchSchema = z.object({
  query: z.string().trim().min(1).max(400),
  within: z.enum(['day', 'week', 'month', 'year']).optional().describe('Only results this recent'),
})
const pageSchema = z.object({
  url: z.string().trim().min(1).max(2000),
  part: z.number().int().min(1).optional().describe('For more of a long page'),
})

export const healthcheck = (ctx: FolderContext<typeof settings>): Promise<Health> => probe(ctx.settings, ctx.signal)

export function build(ctx: Context): ToolBundle {
  const { baseUrl, apiKey, timeoutSeconds, allowedAddresses } = ctx.settings
  const metadata = { risk: 'read', timeoutMs: (timeoutSeconds + 5) * 1000 } as const
  const webSearch = tool((query, { signal }) => searchFor(ctx, query, signal), {
    name: 'web_search',
    description: 'Searches the web. Give the links of what you use.',
    schema: searchSchema,
    metadata,
  })
  const pageReader = tool(
    ({ url, part = 1 }, { signal }) =>
      withinLimit(timeoutSeconds, signal, (limited) => readPage(url, part, allowedAddresses, limited)).catch(
        // Not thrown: one site's fault says nothing about this folder's health.
        (error) => `Not read: ${error.message}.`,
      ),
    { name: 'read_page', description: 'Reads a public web page as text.', schema: pageSchema, metadata },
  )
  const tools = baseUrl || apiKey ? [webSearch, pageReader] : [pageReader]
  return { name: 'web_search', tools, toolLimits: tools.map(({ name }) => ({ toolName: name, runLimit: 5 })) }
}

async function searchFor(ctx: Context, query: Query, signal: AbortSignal): Promise<string> {
  const { memberDailyLimit: perMember, chatDailyLimit: perChat, timeoutSeconds } = ctx.settings
  const quota = await ctx.quota.take(QUOTA, { perMember, perChat })
  if (!quota.ok) return `Not searched: this ${quota.spent} has reached the daily limit.`
  return withinLimit(timeoutSeconds, signal, (limited) => search(ctx.settings, query, limited)).catch(async (error) => {
    signal.throwIfAborted()
    ctx.logger.warn('The search failed: %s', error.cause?.message || error.message)
    if (error instanceof Declined) await ctx.quota.refund(QUOTA)
    // Thrown, so that the host checks the service's health at once.
    throw new Error("the search service failed. Say that you couldn't search.")
  })
}
