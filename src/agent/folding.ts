import { z } from 'zod'
import type { ToolDefinition } from '../models/models.ts'
import { tool } from '../sdk/tool.ts'
import { oneLine } from '../text/clip.ts'
import { extendOffer, type Offer, type OfferedBundle } from './offer.ts'
import type { ToolCallRecord } from './run.ts'

const OPEN = 'open_tools'
const INDEX_BYTES = 6500
const LONGEST_LINE = 200

const schema = z.object({ names: z.array(z.string()) })

const sizeOf = ({ tools }: OfferedBundle) =>
  Buffer.byteLength(JSON.stringify(tools.map(({ definition }) => definition)))

function indexLine({ name, description, tools }: OfferedBundle, bytes: number): string {
  const [only] = tools.length === 1 ? tools : []
  const about = description ?? only?.definition.function.description ?? tools.map(({ tool }) => tool.name).join(' ')
  let summary = oneLine(about, LONGEST_LINE)
  while (summary.length > 2 && Buffer.byteLength(name + summary) + 4 > bytes)
    summary = oneLine(summary, summary.length - 1)
  return `${name}: ${summary}`
}

/**
 * Folds the bundles that ask for it, or whose own schemas pass `mostBytes`, into one line each, and all of
 * them once the rest pass that together. It adds the tool that opens them, and gives the parts of the system prompt.
 */
export function foldBundles(offer: Offer, mostBytes: number): string[] {
  const installed = offer.bundles.filter(({ name, tools }) => tools.length && !name.startsWith('chimein:'))
  const small = installed
    .map((bundle) => ({ bundle, size: bundle.onDemand ? Number.POSITIVE_INFINITY : sizeOf(bundle) }))
    .filter(({ size }) => size <= mostBytes)
  const isCrowded = small.reduce((sum, { size }) => sum + size, 0) > mostBytes
  const folded = installed.filter((bundle) => isCrowded || !small.some((other) => other.bundle === bundle))
  const prompts = offer.bundles.flatMap((bundle) => (bundle.prompt && !folded.includes(bundle) ? bundle.prompt : []))
  if (!folded.length) return prompts

  for (const { name, tools } of folded) for (const offered of tools) offered.foldedIn = name
  const open = (name: string) => {
    const bundle = folded.find((bundle) => bundle.name === name)
    if (!bundle) return `There is no set named ${name}.`
    return `${name} is open: ${bundle.tools.map(({ definition }) => definition.function.name).join(', ')}\n${bundle.prompt ?? ''}`.trim()
  }
  const opener = tool(({ names }) => names.map(open).join('\n'), {
    name: OPEN,
    description: 'Opens tool sets by name, so that you can call their tools.',
    schema,
    metadata: { risk: 'read' },
  })
  extendOffer(offer, { name: 'index', tools: [opener] })
  const lines = folded.map((bundle) => indexLine(bundle, INDEX_BYTES / folded.length))
  return [...prompts, `More tool sets, to open with ${OPEN} when you need one:\n${lines.join('\n')}`]
}

/** The tools to show next. A bundle is open once it was named to the opener, or one of its tools was called. */
export function shownTools({ tools }: Offer, calls: ToolCallRecord[]): ToolDefinition[] {
  const opened = calls.flatMap(({ name, args }) => (name === OPEN ? args.names : tools.get(name)?.foldedIn))
  return [...tools.values()]
    .filter(({ foldedIn }) => !foldedIn || opened.includes(foldedIn))
    .map(({ definition }) => definition)
}
