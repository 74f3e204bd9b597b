import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished } from 'vitest'
import { DiscordPeer } from '../../test/support/discord.ts'
import { OneBotPeer } from '../../test/support/onebot.ts'
import { Site } from '../../test/support/process.ts'
import { startVendor } from '../../test/support/protocols/vendor.ts'
import { TelegramPeer } from '../../test/support/telegram.ts'
import { timed } from './figures.js'
import { cpuMs, peakMiB } from './usage.js'

const CHIMEIN = [fileURLToPath(new URL('../../dist/cli.js', import.meta.url)), 'start']
const LOST_AFTER_MS = 60_000
const MEMBERS = 7
const TALK = ['晚上吃什么', 'has anyone got the printer to work?', '哈哈哈', 'running late', '周六爬山几点集合']

export const NO_BUDGETS = { USER_DAILY_TOKENS: '0', GROUP_DAILY_TOKENS: '0', TOTAL_DAILY_TOKENS: '0' }

/** Each platform's fake, and where it puts the group with a number. */
export const PLATFORMS = {
  onebot: { Peer: OneBotPeer, place: (group) => ({ group }) },
  telegram: { Peer: TelegramPeer, place: (group) => ({ group: -1_001_000_000_000 - group }) },
  discord: { Peer: DiscordPeer, place: (group) => ({ channel: String(100_000 + group) }) },
}

/** Asks for the tool, and then repeats its result. */
function answer({ text, results }) {
  const [question] = text.match(/\bq\d+\b/g).slice(-1)
  const result = results.find((result) => result.includes(`echo:${question}.`))
  return result ? `The tool said ${result}` : { calls: [{ name: 'bench_echo', args: { text: `${question}.` } }] }
}

export const echoFolder = (name, word = 'echo') => `import { tool, z } from 'chimein'
export function build() {
  const echo = tool(({ text }) => '${word}:' + text, {
    name: '${name}',
    description: 'Echoes a text.',
    schema: z.object({ text: z.string().optional() }),
  })
  return { name: '${name}', tools: [echo], prompt: '- ${name} repeats a text.' }
}`

/** A bot in a process of its own, between a fake platform and a scripted model. It ends with its test. */
export class Rig {
  log = ''
  #waiting = new Map()
  #count = 0

  /** `command` starts another bot in Chimein's place. */
  static async open({ platform = 'onebot', command = CHIMEIN, modelMs = 0, settings = {} } = {}) {
    const { Peer, place } = PLATFORMS[platform]
    const [peer, vendor] = [await new Peer().serve(), await startVendor()]
    vendor.otherwise = async (request) => {
      // Their count numbers the answers, so only their content goes.
      vendor.requests.fill(undefined, -1)
      if (modelMs) await sleep(modelMs)
      return answer(request)
    }
    const env = {
      ...{ ADAPTERS: platform, ALLOWED_GROUPS: '*', SEND_INTERVAL_MS: 0, ...NO_BUDGETS },
      ...{ ...peer.env, ...vendor.env('', { NAME: 'gpt-4o-mini' }), ...settings },
    }
    const site = new Site(env)
    site.write('data/tools/bench_echo/index.ts', echoFolder('bench_echo'))
    const rig = Object.assign(new Rig(), { peer, place, site, env, command })
    peer.sent.push = (message) => {
      peer.sent[0] = message
      rig.#waiting.get(/echo:(q\d+)\./.exec(message.text)?.[1])?.()
    }
    return rig
  }

  /** Gives the time from the launch to the first reply. */
  start() {
    return timed(async () => {
      const env = { PATH: process.env.PATH, HOME: this.site.dir, ...this.env }
      this.child = spawn(process.execPath, this.command, { cwd: this.site.dir, env, stdio: ['ignore', 'pipe', 'pipe'] })
      this.ended = once(this.child, 'close')
      onTestFinished(() => this.stop())
      for (const output of [this.child.stdout, this.child.stderr]) output.on('data', (text) => (this.log += text))
      await expect.poll(() => this.peer.isOnline || this.log, { interval: 5 }).toBe(true)
      // The bot has yet to read the answer to its login.
      await sleep(20)
      await this.turn(1)
    })
  }

  async stop() {
    this.child.kill('SIGKILL')
    await this.ended
  }

  /** A mention, a model call, a tool call, another model call and a reply. Gives how long that took. */
  turn(group) {
    const question = `q${++this.#count}`
    return timed(() =>
      new Promise((resolve, reject) => {
        const lose = () => reject(new Error(`${question} got no reply:\n${this.log.slice(-2000)}`))
        const timer = setTimeout(lose, LOST_AFTER_MS)
        this.#waiting.set(question, () => resolve(clearTimeout(timer)))
        this.peer.mention(`please echo ${question}`, this.#from(group))
      }).finally(() => this.#waiting.delete(question)),
    )
  }

  /** A message that addresses nobody. It is no asker's, or their running turn would take it in and ask the model anew. */
  chat(group) {
    this.peer.post(`${TALK[++this.#count % TALK.length]} ${this.#count}`, this.#from(group, 200))
  }

  /** Gives the bot's CPU time during `work`, and the time that it took. */
  async costOf(work) {
    const before = cpuMs(this.child.pid)
    const ms = await timed(work)
    return { ms, cpu: cpuMs(this.child.pid) - before }
  }

  get peakMiB() {
    return peakMiB(this.child.pid)
  }

  #from(group, firstUser = 100) {
    return { ...this.place(group), user: firstUser + (this.#count % MEMBERS) }
  }
}
