import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import Database from 'better-sqlite3'
import { expect, onTestFinished } from 'vitest'
import { startModelServer } from './model-server.ts'
import { OneBotPeer } from './onebot.ts'

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url))

/** One run of the built `chimein` command. */
class Run {
  out = ''
  log = ''
  child: ChildProcess
  /** Resolves with the exit code. */
  ended: Promise<number | null>

  constructor(dir: string, args: string[], env: object) {
    this.child = spawn(process.execPath, [CLI, ...args], {
      cwd: dir,
      env: { PATH: process.env.PATH, HOME: dir, ...env },
    })
    this.child.stdout.setEncoding('utf8').on('data', (text) => {
      this.out += text
    })
    this.child.stderr.setEncoding('utf8').on('data', (text) => {
      this.log += text
    })
    this.ended = once(this.child, 'close').then(([code]) => code)
  }

  kill(signal: NodeJS.Signals = 'SIGKILL') {
    this.child.kill(signal)
    return this.ended
  }
}

/** An operator's empty folder, removed with its test. */
export class Site {
  dir = mkdtempSync(join(tmpdir(), 'chimein-site-'))
  #runs: Run[] = []

  constructor(settings: object = {}) {
    this.setEnv(settings)
    onTestFinished(async () => {
      await Promise.all(this.#runs.map((run) => run.kill()))
      rmSync(this.dir, { recursive: true, force: true })
    })
  }

  setEnv(settings: object) {
    const lines = Object.entries({
      BOT_LOCALE: 'en',
      USER_TURNS_PER_MINUTE: 0,
      REPLY_PROBABILITY: 0,
      FOLLOW_UP_SECONDS: 0,
      MEMORY_LEARNING: false,
      SERVER_PORT: 0,
      ...settings,
    }).map(([name, value]) => `${name}=${value}\n`)
    this.write('.env', lines.join(''))
  }

  write(path: string, content: string | Buffer) {
    mkdirSync(dirname(join(this.dir, path)), { recursive: true })
    writeFileSync(join(this.dir, path), content)
  }

  read(path: string) {
    return existsSync(join(this.dir, path)) ? readFileSync(join(this.dir, path), 'utf8') : ''
  }

  /** Runs one statement on the bot's database. */
  sql(statement: string) {
    const db = new Database(join(this.dir, 'data/chimein.db'))
    try {
      const prepared = db.prepare(statement)
      return prepared.reader ? prepared.all() : prepared.run()
    } finally {
      db.close()
    }
  }

  spawn(args = ['start'], env = {}) {
    const run = new Run(this.dir, args, env)
    this.#runs.push(run)
    return run
  }

  /** Runs a command to its end, with `input` piped in. */
  async run(args = ['start'], input = '', env = {}) {
    const run = this.spawn(args, env)
    run.child.stdin.on('error', () => {}).end(input)
    const code = await run.ended
    return { code, out: run.out, log: run.log }
  }
}

/** A site between a OneBot peer and a model server. `start` may be called again after a kill. */
export async function onebotSite(settings: object = {}) {
  const qq = await new OneBotPeer().serve()
  const model = await startModelServer()
  const site = new Site({ ...qq.env, ...model.env, ...settings })
  async function start(env = {}) {
    qq.drop()
    const run = site.spawn(['start'], env)
    await expect.poll(() => qq.isOnline || run.child.exitCode !== null || run.child.signalCode !== null).toBe(true)
    return run
  }
  return { site, qq, model, start }
}
