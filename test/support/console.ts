import { readFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import type { TestBotOptions } from 'chimein/testing'
import { startBot } from './bot.ts'

/** Not `fetch`, which won't send another `Host`. */
export function send(url: string, headers = {}, body?: string) {
  return new Promise((resolve, reject) => {
    request(url, { method: body === undefined ? 'GET' : 'POST', headers, agent: false }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, text: await text(response) }),
    )
      .on('error', reject)
      .end(body)
  })
}

/** The console of whichever bot runs on a data folder. */
export function consoleIn(dataDir: string) {
  const file = (name: string) => readFileSync(join(dataDir, name), 'utf8').trim()
  async function call(path: string, body?: object) {
    const headers = { authorization: `Bearer ${file('console.token')}` }
    const { status, text } = await send(`${file('console.url')}api/${path}`, headers, JSON.stringify(body))
    return status === 200 ? JSON.parse(text) : { status, ...JSON.parse(text) }
  }
  return { call, url: () => file('console.url'), token: () => file('console.token') }
}

export async function startConsole(options: TestBotOptions = {}) {
  const bot = await startBot({ ...options, env: { CONSOLE: 'true', SERVER_PORT: '0', ...options.env } })
  return { bot, ...consoleIn(bot.dataDir) }
}
