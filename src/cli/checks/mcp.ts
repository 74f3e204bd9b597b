import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { serverFilePath } from '../../features/mcp/servers.ts'
import type { ServerState } from '../../features/mcp/state.ts'
import { SetupError } from '../../text/errors.ts'
import { type Checkup, type Finding, failed, ok, warning } from './finding.ts'

/** Each server gets a connection of its own, and so leaves a running bot's alone. */
export async function checkServers({ settings, environment, speak }: Checkup): Promise<Finding[]> {
  const dataDir = resolve(settings.DATA_DIR)
  const file = serverFilePath(dataDir)
  function explain({ name, status, problem, tools, warnings }: ServerState): Finding[] {
    if (status === 'off') return [ok(speak('serverOff', { name }))]
    if (status !== 'ready')
      return [failed(`${name}: ${problem}`, speak(status === 'invalid' ? 'mendServer' : 'startServer', { file }))]
    const oddities = warnings.map((text) => warning(`${name}: ${text}`, speak('mendServer', { file })))
    return [ok(speak('serverReady', { name, count: tools.length })), ...oddities]
  }
  try {
    const servers = existsSync(file)
      ? await (await import('../../features/mcp/trial.ts')).tryServers(dataDir, environment)
      : []
    return servers.length ? servers.flatMap(explain) : [ok(speak('noServers', { file }))]
  } catch (error) {
    if (!(error instanceof SetupError)) throw error
    return [failed(error.message, speak('mendFile'))]
  }
}
