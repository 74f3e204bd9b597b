// An MCP server on stdio, with the habits that the two reference servers lack.
import { spawn } from 'node:child_process'
import { existsSync, writeFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'

const { HOLD_FILE, PIDS_FILE, API_KEY = '' } = process.env

if (PIDS_FILE) {
  // It and its children ignore all polite ways to end them, and one child leaves its process group.
  const stubborn = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)"
  const children = [false, true].map((detached) => spawn(process.execPath, ['-e', stubborn], { detached }))
  process.on('SIGTERM', () => {})
  writeFileSync(PIDS_FILE, JSON.stringify([process.pid, ...children.map(({ pid }) => pid)]))
}
while (HOLD_FILE && existsSync(HOLD_FILE)) await setTimeout(20)
console.log('A banner, where only messages belong')

const text = (text) => ({ content: [{ type: 'text', text }] })
const tools = {
  pid: () => text(String(process.pid)),
  crash: () => process.exit(3),
  fail: () => ({ ...text(`the key ${API_KEY} was refused`), isError: true }),
  hang: (_, { signal }) => new Promise(() => signal.addEventListener('abort', () => writeFileSync('cancelled', 'yes'))),
  // Past the SDK, which would refuse a result that servers in other languages give.
  'give.back': ({ result }, { requestId: id }) =>
    new Promise(() => console.log(JSON.stringify({ jsonrpc: '2.0', id, result }))),
  async grow() {
    tools.grown = () => text('new')
    await server.sendToolListChanged()
    return text('grew')
  },
}

const server = new Server({ name: 'odd', version: '1' }, { capabilities: { tools: { listChanged: true } } })
server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
  if (!params?.cursor) return { tools: [{ name: 'broken', inputSchema: { type: 'string' } }], nextCursor: 'rest' }
  const inputSchema = { type: 'object', properties: { word: { type: 'string', pattern: '(?i)^\\_' } } }
  const about = { description: `Uses ${API_KEY}`, inputSchema, annotations: { readOnlyHint: true } }
  return { tools: Object.keys(tools).map((name) => ({ name, ...about })) }
})
server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => tools[params.name](params.arguments, extra))
await server.connect(new StdioServerTransport())
