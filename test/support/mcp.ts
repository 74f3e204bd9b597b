import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { TestBotOptions } from 'chimein/testing'
import { expect, onTestFinished } from 'vitest'
import { startBot } from './bot.ts'

const require = createRequire(import.meta.url)
const EVERYTHING = require.resolve('@modelcontextprotocol/server-everything/dist/index.js')
const FILESYSTEM = require.resolve('@modelcontextprotocol/server-filesystem/dist/index.js')
const ODD = fileURLToPath(new URL('mcp-server.js', import.meta.url))

const command = process.execPath
export const everything = (more = {}) => ({ command, args: [EVERYTHING, 'stdio'], ...more })
export const filesystem = (dir: string, more = {}) => ({ command, args: [FILESYSTEM, dir], ...more })
export const odd = (more = {}) => ({ command, args: [ODD], ...more })

/** A bot whose `mcp.json` holds `servers`, or what that gives for its data folder. */
export async function mcpBot(servers: object | ((dataDir: string) => object), options: TestBotOptions = {}) {
  const bot = await startBot({ ...options, env: { TOOL_SCHEMA_BYTES: '100000', ...options.env } })
  await bot.stop()
  const write = (mcpServers: object | string) =>
    writeFileSync(
      join(bot.dataDir, 'mcp.json'),
      typeof mcpServers === 'string' ? mcpServers : JSON.stringify({ mcpServers }),
    )
  write(typeof servers === 'function' ? servers(bot.dataDir) : servers)
  await bot.start()
  const root = bot.direct('Root', { id: 'root' })
  const status = async (who = root) => (await who.ask('/mcp'))[0].text
  async function offered(who = root) {
    await who.ask('hello')
    return bot.model.requests.at(-1).tools.filter((name) => name.includes('__'))
  }
  const until = (pattern: RegExp) => expect.poll(status, { interval: 100, timeout: 40_000 }).toMatch(pattern)
  return { bot, root, write, status, offered, until }
}

// Left alone, it listens on every interface, and doesn't say which port it got.
const ON_LOOPBACK = `import { Server } from 'node:net'
const { listen } = Server.prototype
Server.prototype.listen = function (port) {
  return listen.call(this, Number(port), '127.0.0.1', () => process.send(this.address().port))
}`

/** The reference server, over HTTP. */
export async function serveEverything(transport: 'streamableHttp' | 'sse', port = 0) {
  const preload = `data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`
  const child = spawn(command, ['--import', preload, EVERYTHING, transport], {
    env: { PORT: String(port) },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  })
  const ended = once(child, 'exit')
  async function stop() {
    child.kill('SIGKILL')
    await ended
  }
  onTestFinished(stop)
  const [bound] = await once(child, 'message')
  return { port: bound, url: `http://127.0.0.1:${bound}/${transport === 'sse' ? 'sse' : 'mcp'}`, stop }
}

/** A process that has ended and that nobody has waited for doesn't count. */
export const isAlive = (pid: number) =>
  /^\s*[^Z\s]/.test(String(spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`]).stdout))
