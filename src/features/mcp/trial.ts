import type { Environment } from '../../config/environment.ts'
import { readTextFile } from '../../files/read.ts'
import { messageOf, SetupError } from '../../text/errors.ts'
import { readServerFile, type ServerFile } from './file.ts'
import { Server } from './server.ts'
import { serverFilePath } from './servers.ts'
import { type ServerState, stateOfUnusable } from './state.ts'

const LIMIT_MS = 30_000

/**
 * Connects once to each server in `mcp.json`, side by side and without a bot, and resolves when their processes have
 * ended again. Throws a `SetupError` if the file as a whole can't be read.
 */
export async function tryServers(
  dataDir: string,
  environment: Environment,
  limitMs = LIMIT_MS,
): Promise<ServerState[]> {
  const path = serverFilePath(dataDir)
  const text = readTextFile(path)
  let file: ServerFile
  try {
    file = readServerFile(text, environment)
  } catch (error) {
    throw new SetupError(`Can't read ${path}: ${messageOf(error)}.`)
  }
  const parts = { redact: environment.redact }
  return Promise.all(
    file.servers.map((entry) =>
      'launch' in entry ? new Server(entry, parts).tryOnce(limitMs) : stateOfUnusable(entry),
    ),
  )
}
