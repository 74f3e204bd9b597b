import type { StructuredToolInterface } from '@langchain/core/tools'
import { toJsonSchema } from '@langchain/core/utils/json_schema'
import { z } from 'zod'
import type { ToolDefinition } from '../models/models.ts'
import type { ToolBundle } from '../sdk/folder.ts'
import type { Risk, ToolFields } from '../sdk/tool.ts'
import { messageOf } from '../text/errors.ts'

const DEFAULT_CALLS = 20

/** Whoever brought a bundle. */
export interface Owner {
  name: string
  /** Changes with the owner's code. The host's own bundles have none. */
  revision?: string
  /** Runs the owner's code, so that a stray error is put down to it. */
  run<Value>(code: () => Value): Value
  /** Logs a fault in the bundle, once. */
  complain(problem: string): void
  toolFailed(toolName: string, error: unknown): void
}

export interface OwnedBundle {
  bundle: ToolBundle
  owner: Owner
}

export interface OfferedTool {
  tool: StructuredToolInterface
  owner: Owner
  definition: ToolDefinition
  risk: Risk
  timeoutMs: number | undefined
  runLimit: number
  /** The bundle to open before the model is shown this tool. */
  foldedIn?: string
}

export interface OfferedBundle extends Pick<ToolBundle, 'prompt' | 'description' | 'onDemand'> {
  name: string
  tools: OfferedTool[]
}

/** All that one turn may use. */
export interface Offer {
  /** By name, in a fixed order. */
  tools: Map<string, OfferedTool>
  bundles: OfferedBundle[]
  callLimit: number
}

const jsonSchemas = new WeakMap<object, Record<string, unknown>>()

function jsonSchemaOf(schema: StructuredToolInterface['schema']): Record<string, unknown> {
  // LangChain describes what a zod schema gives, so it calls a field with a default required, and fails on a transform.
  const { $schema: _, ...json } = (
    schema instanceof z.ZodType ? z.toJSONSchema(schema, { io: 'input' }) : toJsonSchema(schema)
  ) as Record<string, unknown>
  jsonSchemas.set(schema, json)
  return json
}

function define(tool: StructuredToolInterface): ToolDefinition {
  const parameters = jsonSchemas.get(tool.schema) ?? jsonSchemaOf(tool.schema)
  if (parameters.type !== 'object') throw new Error('its schema must describe an object')
  return { type: 'function', function: { name: tool.name, description: tool.description, parameters } }
}

function riskOf(declared: unknown = 'write'): Risk {
  const risk = String(declared).toLowerCase()
  if (risk === 'read' || risk === 'write' || risk === 'sensitive') return risk
  throw new Error(`its risk must be read, write or sensitive, not "${declared}"`)
}

/** Joins bundles. Of two tools with one name the first wins, and an odd tool costs only itself. */
export function mergeBundles(bundles: OwnedBundle[]): Offer {
  const limits = bundles.flatMap(({ bundle }) => bundle.toolLimits ?? [])
  const lowest = (name: string | null) =>
    Math.min(...limits.filter((limit) => limit.toolName === name).map((limit) => limit.runLimit))
  const tools = new Map<string, OfferedTool>()
  const offered: OfferedBundle[] = []

  for (const { bundle, owner } of bundles) {
    const before = tools.size
    for (const tool of bundle.tools) {
      try {
        const { name } = tool
        const rival = tools.get(name)
        if (rival) throw new Error(`${rival.owner.name} has a tool of that name too`)
        const { metadata, defaultConfig } = tool as Pick<ToolFields<never>, 'metadata'> & {
          defaultConfig?: { timeout?: number }
        }
        const timeoutMs = metadata?.timeoutMs ?? defaultConfig?.timeout
        tools.set(name, {
          tool,
          owner,
          definition: define(tool),
          risk: riskOf(metadata?.risk),
          timeoutMs,
          runLimit: lowest(tool.name),
        })
      } catch (error) {
        owner.complain(`The tool ${tool.name} is left out: ${messageOf(error)}`)
      }
    }
    const own = [...tools.values()].slice(before)
    // A prompt is no use once all its tools are lost.
    if (own.length || !bundle.tools.length) offered.push({ ...bundle, name: owner.name, tools: own })
  }
  return {
    tools,
    bundles: offered,
    callLimit: limits.some((limit) => limit.toolName === null) ? lowest(null) : DEFAULT_CALLS,
  }
}

/** Adds a bundle that the host makes for one turn. A folder's tool of the same name stays. */
export function extendOffer(offer: Offer, bundle: ToolBundle): void {
  const owner: Owner = { name: `chimein:${bundle.name}`, run: (code) => code(), complain() {}, toolFailed() {} }
  const tools = bundle.tools.filter(({ name }) => !offer.tools.has(name))
  const added = mergeBundles([{ owner, bundle: { ...bundle, tools } }])
  for (const [name, offered] of added.tools) offer.tools.set(name, offered)
  offer.bundles.push(...added.bundles)
}

/** Whether a turn may have a folder's tool. With no tool, it is about a bundle that has only a prompt. */
export type ToolFilter = (folder: string, tool?: string) => boolean

/** Takes out the tools that `keeps` doesn't, and the prompts of bundles that lose them all. */
export function narrowOffer(offer: Offer, keeps: ToolFilter): void {
  for (const [name, { owner }] of offer.tools) if (!keeps(owner.name, name)) offer.tools.delete(name)
  offer.bundles = offer.bundles.flatMap((bundle) => {
    const tools = bundle.tools.filter(({ tool }) => offer.tools.has(tool.name))
    return (bundle.tools.length ? tools.length : keeps(bundle.name)) ? { ...bundle, tools } : []
  })
}
