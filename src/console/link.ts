import { randomBytes } from 'node:crypto'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Settings } from '../config/schema.ts'
import { readTextFile } from '../files/read.ts'

export const CONSOLE_PATH = '/console/'

const SHORTEST_TOKEN = 32

/** The two files through which a running bot and `chimein console` agree on the link. */
export class LinkFiles {
  readonly #token: string
  readonly #address: string

  constructor(dataDir: string) {
    this.#token = join(dataDir, 'console.token')
    this.#address = join(dataDir, 'console.url')
  }

  /** It is read for each request, so that a new one counts at once. One that is missing or weak is replaced. */
  token(): string {
    const token = readTextFile(this.#token).trim()
    return token.length >= SHORTEST_TOKEN ? token : this.renewToken()
  }

  renewToken(): string {
    const token = randomBytes(24).toString('hex')
    // In place, so that the file stays the bot's when root renews it.
    writeFileSync(this.#token, `${token}\n`, { mode: 0o600 })
    return token
  }

  /** Empty unless the last start opened the console. */
  get address(): string {
    return readTextFile(this.#address).trim()
  }

  set address(address: string) {
    if (address) writeFileSync(this.#address, `${address}\n`, { mode: 0o600 })
    else rmSync(this.#address, { force: true })
  }
}

export function addressOf({ CONSOLE_URL, SERVER_HOST }: Settings, port: number): string {
  if (CONSOLE_URL) return CONSOLE_URL.replace(/(\/console)?\/*$/, CONSOLE_PATH)
  const host = SERVER_HOST === '0.0.0.0' || SERVER_HOST === '::' ? '127.0.0.1' : SERVER_HOST
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}${CONSOLE_PATH}`
}
