import { existsSync, readdirSync, statSync } from 'node:fs'
import { basename, join, sep } from 'node:path'
import { misspellings } from '../../config/settings.ts'
import { readTextFile } from '../../files/read.ts'
import { watchDirectory } from '../../files/watch.ts'
import type { Logger } from '../../sdk/koishi.ts'
import { messageOf } from '../../text/errors.ts'
import { AGENT_FIELDS, type Agent, checkAgent } from './definition.ts'

const MOST_BYTES = 256 * 1024

export interface AgentFile {
  /** From `data/agents`. */
  path: string
  /** The last good version. */
  agent?: Agent
  problem?: string
}

const isAgentFile = (path: string) =>
  /\.md$/i.test(path) && !/^readme\b/i.test(basename(path)) && !path.split(sep).some((part) => /^[._#]/.test(part))

async function readAgent(file: string, logger: Logger): Promise<Agent> {
  const { readFrontmatter } = await import('../../text/frontmatter.ts')
  if (statSync(file).size > MOST_BYTES) throw new Error('it is larger than 256 KiB')
  const { fields, body } = readFrontmatter(readTextFile(file))
  for (const warning of misspellings(Object.keys(fields), AGENT_FIELDS)) logger.warn('%s: %s', file, warning)
  const known = Object.fromEntries(AGENT_FIELDS.map((field) => [field, fields[field]]))
  return checkAgent({ ...known, name: fields.name ?? basename(file).slice(0, -'.md'.length), prompt: body })
}

/** Hands `use` the agents in a directory now, and after each change. Resolves with the function that stops it. */
export async function followAgentFiles(dir: string, logger: Logger, use: (files: AgentFile[]) => void) {
  let files: AgentFile[] = []

  async function load(path: string): Promise<AgentFile> {
    const before = files.find((file) => file.path === path)
    try {
      return { path, agent: await readAgent(join(dir, path), logger) }
    } catch (error) {
      const problem = messageOf(error)
      const outcome = before?.agent ? 'keeps its last good version' : 'is left out'
      if (problem !== before?.problem) logger.error('The agent %s %s: %s', join(dir, path), outcome, problem)
      return { path, agent: before?.agent, problem }
    }
  }

  async function loadAll(): Promise<void> {
    try {
      const paths = existsSync(dir) ? readdirSync(dir, { recursive: true, encoding: 'utf8' }) : []
      files = await Promise.all(paths.filter(isAgentFile).sort().map(load))
      use(files)
    } catch (error) {
      logger.error("Can't read %s: %s", dir, messageOf(error))
    }
  }

  const stop = await watchDirectory(dir, logger, loadAll)
  await loadAll()
  return stop
}
