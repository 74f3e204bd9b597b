import { createKeyValues } from '../features/context/key-values.ts'
import { mcpCommand } from '../features/mcp/command.ts'
import { McpServers } from '../features/mcp/servers.ts'
import { skillsCommand } from '../features/skills/command.ts'
import { Skills } from '../features/skills/skills.ts'
import type { Toolbox } from '../toolbox/toolbox.ts'
import type { Base } from './base.ts'

/** MCP servers and skills, which join the toolbox as bundles. */
export function wireAbilities({ dataDir, environment, store, translate }: Base, toolbox: Toolbox) {
  const mcp = new McpServers({ dataDir, environment, toolbox, memory: createKeyValues(store, 'chimein:mcp') })
  const skills = new Skills({ dataDir, toolbox, redact: environment.redact })
  return {
    mcp,
    skills,
    commands: [mcpCommand(mcp, toolbox, translate), skillsCommand(skills, toolbox, translate)],
    services: [mcp.close, skills.close],
  }
}
