import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Environment } from '../src/config/environment.ts'
import { readServerFile } from '../src/features/mcp/file.ts'
import { tryServers } from '../src/features/mcp/trial.ts'
import { isAlive, odd } from './support/mcp.ts'
import { Site } from './support/process.ts'

function read(entry: unknown, env = {}) {
  const environment = new Environment(env)
  const { servers, warnings } = readServerFile(JSON.stringify({ mcpServers: { it: entry } }), environment)
  return { ...servers[0], warnings, redact: environment.redact }
}

test("the example, and other clients' forms, read as meant", () => {
  const { servers, warnings } = readServerFile(readFileSync('data/mcp.example.json', 'utf8'), new Environment({}))
  expect([servers, warnings]).toMatchObject([[{ name: 'notes', launch: { kind: 'stdio' } }, { name: 'wiki' }], []])

  const text = `// Copied from an editor
    { "inputs": [], "servers": { "it": { "Command": "x", "args": [8080, "\${env:DIR}",], "disabled_tools": "rm", "autoApprove": [] }, } }`
  expect(readServerFile(text, new Environment({ DIR: '/srv' }))).toMatchObject({
    servers: [{ launch: { command: 'x', args: ['8080', '/srv'] }, rules: { blockedTools: ['rm'], access: 'private' } }],
    warnings: ['it: its key "autoApprove" is ignored'],
  })
})

test.each([
  ['{\n"mcpServers": { "a": {} "b": {} } }', 'line 2, column 25: comma expected'],
  ['{ "mcpServers": { "a": {},\n"a": {} } }', 'line 2, column 1: "a" is there twice'],
  ['{ "mcpServers": { "a": { "command": "C:\\Program Files" } } }', 'a backslash must be written twice'],
  ['{ “mcpServers”: {} }', 'plain double quotes'],
  ['{ "a": { "command": "x" } }', 'it must have the form'],
  ['{ "mcpServers": [] }', 'it must have the form'],
])('refuses the file %s', (text, cause) => expect(() => readServerFile(text, new Environment({}))).toThrow(cause))

test.each([
  [{}, 'it needs a command or a url'],
  [{ command: 'x', url: 'http://a' }, 'both a command and a url'],
  [{ type: 'sse', command: 'x' }, 'it needs a url'],
  [{ type: 'websocket', url: 'http://a' }, 'type must be stdio, http or sse'],
  [{ url: 'localhost:3000' }, 'url must be an http'],
  [{ command: 'x', args: '-y z' }, 'args must be a list'],
  [{ command: 'x', blockedTool: ['rm'] }, 'Did you mean blockedTools?'],
  [{ command: 'x', allowedTools: ['*', '!rm'] }, 'in blockedTools'],
  [{ command: 'x', access: 'all' }, 'access must be one of private, superusers, everyone'],
  [{ command: 'x', maxTools: 0 }, 'maxTools must be a whole number from 1'],
])('leaves out the entry %j', (entry, cause) => expect(read(entry).problem).toContain(cause))

test('the revision follows the entry and its variables, not their order', () => {
  const entry = { command: 'x', env: { A: `\${A}` } }
  const revisions = [
    read(entry, { A: '1' }),
    read({ env: entry.env, command: 'x' }, { A: '1' }),
    read(entry, { A: '2' }),
    read({ ...entry, access: 'everyone' }, { A: '1' }),
  ].map(({ revision }) => revision)
  expect(revisions.map((revision) => revision === revisions[0])).toEqual([true, true, false, false])
})

test.each([
  [{ command: 'x', env: { apiKey: 'open sesame "now"' } }, 'open sesame \\"now\\"'],
  [{ command: 'x', env: { ACME: 'ab12cd34ef56' } }, 'ab12cd34ef56'],
  [{ command: 'x', env: { EXTRA: '{"Authorization": "Bearer opensesame"}' } }, 'opensesame'],
  [{ command: 'x', args: ['--token=opensesame'] }, 'opensesame'],
  [{ command: 'x', args: ['--header', 'Authorization: Bearer opensesame'] }, 'opensesame'],
  [{ command: 'x', args: ['postgres://me:open%40sesame@db/app'] }, 'open@sesame'],
  [{ command: 'x', args: ['ghp_a1b2c3d4e5f6g7h8i9j0k1l2'] }, 'ghp_a1b2c3d4e5f6g7h8i9j0k1l2'],
  [{ command: 'x', args: [`\${ACME_PASS}`] }, 'opensesame'],
  [{ url: 'https://a/mcp?key=opensesame' }, 'opensesame'],
  [{ url: 'https://a/s/a1b2c3d4e5f6g7h8i9j0k1/mcp' }, 'a1b2c3d4e5f6g7h8i9j0k1'],
  [{ url: 'https://a', headers: { 'X-Acme': 'opensesame' } }, 'opensesame'],
])('hides the secret in %j', (entry, shown) =>
  expect(read(entry, { ACME_PASS: 'opensesame' }).redact(`<${shown}>`)).toBe('<[redacted]>'),
)

test('paths, addresses and plain words stay readable', () => {
  const plain = ['/srv/notes-2026/shared', 'production', 'https://wiki.example.com/api', '@scope/server-sqlite3']
  const env = { NODE_ENV: plain[1], AUTH_MODE: plain[1], BASE: plain[2], KEY_DIR: process.cwd() }
  const { redact } = read({ command: 'npx', args: ['-y', plain[3], `\${NOTES}`], env }, { NOTES: plain[0] })
  expect([...plain, process.cwd()].map(redact)).toEqual([...plain, process.cwd()])
})

test('each server can be tried once without a bot', async () => {
  const site = new Site()
  const mute = { command: 'sh', args: ['-c', 'echo $$ > pid; exec sleep 600'], cwd: site.dir }
  const states = async (mcpServers: object, limitMs?: number) => {
    site.write('mcp.json', JSON.stringify({ mcpServers }))
    const tried = await tryServers(site.dir, new Environment({}), limitMs)
    return tried.map(({ status, tools, problem }) => [status, tools.length, problem])
  }
  expect(await states({ good: odd(), bad: {}, lost: odd({ cwd: join(site.dir, 'no') }) })).toEqual([
    ['ready', 6, undefined],
    ['invalid', 0, 'it needs a command or a url'],
    ['down', 0, expect.stringMatching(/its cwd, .* doesn't exist/)],
  ])
  expect(await states({ mute }, 200)).toEqual([['down', 0, 'timed out after 0.2 s']])
  expect(isAlive(Number(site.read('pid')))).toBe(false)
})
