import { ToolMessage } from '@langchain/core/messages'
import type { StructuredToolInterface } from '@langchain/core/tools'
import type { ToolContext } from '../../sdk/context.ts'
import type { ToolBundle } from '../../sdk/folder.ts'
import type { ToolRuntime } from '../../sdk/tool.ts'
import type { ListedTool } from './catalogue.ts'
import { readResult } from './results.ts'
import type { Server } from './server.ts'
import { mayUse } from './state.ts'

/**
 * As much of a LangChain tool as the host uses. The arguments are left to the server to check: LangChain's
 * validator throws on patterns and references that servers in other languages really have.
 */
function toolOf(server: Server, listed: ListedTool, ctx: ToolContext): StructuredToolInterface {
  const { rules, revision } = server.definition
  const { name, description, schema, risk } = listed
  async function invoke({ args }: { args: Record<string, unknown> }, { signal, toolCallId }: ToolRuntime) {
    const result = await server.call(listed, args, signal)
    const text = await readResult(result, rules.sendPictures ? ctx.send : undefined)
    const content = result.isError ? text.replace(/^(Error: )?/, 'Error: ') : text
    return new ToolMessage({ content, tool_call_id: toolCallId, status: result.isError ? 'error' : 'success' })
  }
  const metadata = { risk, revision, timeoutMs: rules.timeoutSeconds && rules.timeoutSeconds * 1000 }
  return { name, description, schema, metadata, invoke } as unknown as StructuredToolInterface
}

/** One server's tools for one turn, if the asker may use them here. */
export function bundleOf(server: Server, ctx: ToolContext): ToolBundle | undefined {
  const { catalogue, definition } = server
  if (!catalogue?.tools.length || !mayUse(definition.rules.access, ctx)) return
  return {
    name: definition.name,
    tools: catalogue.tools.map((listed) => toolOf(server, listed, ctx)),
    prompt: catalogue.instructions && `The server behind the ${definition.name} tools says:\n${catalogue.instructions}`,
    description: definition.rules.description ?? catalogue.tools.map(({ ownName }) => ownName).join(' '),
  }
}
