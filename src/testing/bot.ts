import { mkdirSync, mkdtempSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { type App, startApp } from '../app.ts'
import { type LocalBot, LocalPlatform } from '../chat/local-bot.ts'
import { type Env, Environment } from '../config/environment.ts'
import { parseSettings } from '../config/settings.ts'
import { Logger, Universal } from '../sdk/koishi.ts'
import { type Profile, readSent, type SentMessage, type Stage, TestMember } from './chat.ts'
import { TestClock } from './clock.ts'
import { ScriptedModel } from './model.ts'

const PLATFORM = 'test'
const LONGEST_SETTLE_MS = 10_000
const DEFAULT_ENV = {
  BOT_LOCALE: 'en',
  BOT_TIMEZONE: 'UTC',
  // Nothing happens by chance or behind a test's back, unless it asks for that.
  USER_TURNS_PER_MINUTE: '0',
  REPLY_PROBABILITY: '0',
  FOLLOW_UP_SECONDS: '0',
  MEMORY_LEARNING: 'false',
  DAILY_BACKUPS: '0',
  DISK_WARNING_MB: '0',
  SUPERUSERS: `${PLATFORM}:root`,
}

export interface TestBotOptions {
  /** Tool folders to load, such as `new URL('.', import.meta.url)`. */
  tools?: (string | URL)[]
  /** Files to write under `data/tools`, by path: `{ 'hello/index.ts': source }`. */
  files?: Record<string, string>
  /** Settings, as in `.env`. The real environment is not read. A model named here replaces the scripted one. */
  env?: Env
  /** Where the clock starts; the real time unless set. */
  now?: Date
}

/** The real host, on a temporary data folder, between a fake platform and a scripted model. */
export class TestBot implements Stage {
  readonly dataDir = mkdtempSync(join(tmpdir(), 'chimein-test-'))
  readonly model = new ScriptedModel()
  readonly clock: TestClock
  /** All that the bot has sent, to any chat. */
  readonly sent: SentMessage[] = []
  /** The lines logged since it was made. */
  readonly log: string[] = []
  /** While this is set, the platform refuses the bot's messages. */
  refusesSends = false
  readonly #logTarget = { print: (line: string) => this.log.push(line) }
  #env: Env
  #running?: { app: App; platform: LocalBot; environment: Environment }

  constructor({ tools = [], files = {}, env, now = new Date() }: TestBotOptions) {
    this.clock = new TestClock(now.getTime(), () => this.settle().catch(() => {}))
    this.#env = { ...DEFAULT_ENV, ...env, DATA_DIR: this.dataDir }
    mkdirSync(join(this.dataDir, 'tools'))
    for (const tool of tools) {
      const path = resolve(tool instanceof URL ? fileURLToPath(tool) : tool)
      // On Windows anyone may link to a folder, but only an administrator to a file.
      if (statSync(path).isFile()) this.writeFile(basename(path), `export * from ${JSON.stringify(path)}`)
      else symlinkSync(path, join(this.dataDir, 'tools', basename(path)), 'junction')
    }
    for (const [path, content] of Object.entries(files)) this.writeFile(path, content)
    Logger.targets = [
      ...Logger.targets.filter((target) => 'levels' in target),
      Object.assign(this.#logTarget, { levels: Logger.levels }),
    ]
  }

  /** A person in a group. */
  member(name: string, { group = 'group', ...profile }: Profile & { group?: string } = {}): TestMember {
    return new TestMember(this, group, name, profile)
  }

  /** A person in a direct chat. The bot only listens there to superusers and to people it has seen in a group. */
  direct(name: string, profile: Profile = {}): TestMember {
    return new TestMember(this, undefined, name, profile)
  }

  /** Writes a file under `data/tools`. The host notices it as it would an operator's edit. */
  writeFile(path: string, content: string): void {
    const file = join(this.dataDir, 'tools', path)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, content)
  }

  /** Changes settings as an edit of `.env` would. */
  setEnv(changes: Env): void {
    this.#env = { ...this.#env, ...changes }
    this.#running?.environment.replace(this.#env)
  }

  /** Takes the platform away, or brings it back. */
  setOnline(isOnline: boolean): void {
    this.platform.status = isOnline ? Universal.Status.ONLINE : Universal.Status.RECONNECT
  }

  /** Waits until every turn, detached task and due job has ended. Rejects after 10 s. */
  async settle(): Promise<void> {
    const deadline = Date.now() + LONGEST_SETTLE_MS
    do {
      await sleep(1)
      if (Date.now() > deadline) throw new Error(`work is still running after ${LONGEST_SETTLE_MS / 1000} s`)
    } while (this.#running && !this.#running.app.host.isIdle)
  }

  async start(): Promise<void> {
    const environment = new Environment(this.#env)
    const settings = parseSettings(environment.values)
    const model = settings.MODEL_NAME || settings.MODEL_PROVIDER ? undefined : this.model
    const local = new LocalPlatform({
      platform: PLATFORM,
      name: settings.BOT_NAME,
      show: (message) => this.#receive(readSent(message)),
    })
    const options = { settings, environment, clock: this.clock, model, listens: settings.CONSOLE }
    const app = await startApp(options, [local.connect])
    this.#running = { app, platform: local.bot, environment }
  }

  /** Stops the host at once, and keeps its data for `start`. Running turns and jobs are cut off. */
  async stop(): Promise<void> {
    const app = this.#running?.app
    this.#running = undefined
    await app?.stop(0)
  }

  /** Stops the host and starts it again, `downtimeMs` later by the clock. */
  async restart(downtimeMs = 0): Promise<void> {
    await this.stop()
    this.clock.jump(downtimeMs)
    await this.start()
  }

  /** Stops the host and deletes its data. */
  async close(): Promise<void> {
    await this.stop()
    Logger.targets = Logger.targets.filter((target) => target !== this.#logTarget)
    rmSync(this.dataDir, { recursive: true, force: true, maxRetries: 3 })
  }

  /** Koishi's bot on the fake platform. */
  get platform(): LocalBot {
    if (!this.#running) throw new Error('the test bot is stopped')
    return this.#running.platform
  }

  now(): number {
    return this.clock.now()
  }

  /** Waits until every turn has ended and its reply is out. */
  async answered(): Promise<void> {
    await this.#running?.app.host.answered()
  }

  #receive(message: SentMessage): void {
    if (this.refusesSends) throw new Error('the test platform is refusing messages')
    this.sent.push(message)
  }
}

/** Starts a bot for one test. Call its `close` afterwards. */
export async function createTestBot(options: TestBotOptions = {}): Promise<TestBot> {
  const bot = new TestBot(options)
  try {
    await bot.start()
  } catch (error) {
    await bot.close()
    throw error
  }
  return bot
}
