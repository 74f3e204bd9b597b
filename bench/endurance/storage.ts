import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, statfsSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import Database from 'better-sqlite3'
import { expect, onTestFinished } from 'vitest'
import { folder } from '../../test/support/bot.ts'
import { callsTool, says } from '../../test/support/model-server.ts'
import { CHARGE, countOf, expectSettled, outcomesOf, questionIn, repeated, rig, seeded, until } from './rig.ts'

const SUPERUSER = 777_777
const LARGEST_DISK = 64 * 2 ** 20

interface Obstacle {
  /** What the log must say. */
  cause: string
  prepare?(site): void
  /** Gives the function that clears it. */
  raise(site, pid: number): () => void
}

export const lock: Obstacle = {
  cause: 'another program has locked the database',
  raise(site) {
    const db = new Database(join(site.dir, 'data/chimein.db'))
    db.exec('BEGIN EXCLUSIVE')
    return () => db.close()
  },
}

/** Fails each write of the bot's process, as a spent quota does. It needs Linux, but no root. */
export const sizeLimit: Obstacle = {
  cause: 'the disk is full',
  raise(_, pid) {
    const limitTo = (bytes: string) => void execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`])
    // Above what the tool's own file grows to, and below where the database writes.
    limitTo('65536')
    return () => limitTo('unlimited')
  },
}

/** Puts the data folder on the small file system at `mount`, and fills that. */
export function fullDisk(mount: string): Obstacle {
  const { blocks, bsize } = statfsSync(mount)
  if (blocks * bsize > LARGEST_DISK) throw new Error(`${mount} is filled, so it may hold 64 MiB at most`)
  const dir = mkdtempSync(join(mount, 'data-'))
  onTestFinished(() => rmSync(dir, { recursive: true }))
  return {
    cause: 'the disk is full.',
    prepare: (site) => symlinkSync(dir, join(site.dir, 'data')),
    raise(site) {
      // Or the bot would go on in the room that its log already has.
      site.sql('PRAGMA wal_checkpoint(TRUNCATE)')
      expect(() => writeFileSync(join(dir, 'ballast'), Buffer.alloc(LARGEST_DISK))).toThrow('ENOSPC')
      return () => rmSync(join(dir, 'ballast'))
    },
  }
}

/** Keeps the database from being written, at random moments amid turns, tool calls and jobs. */
export async function storage(obstacle: Obstacle, { rounds, lastsMs }: { rounds: number; lastsMs: number }) {
  const random = seeded()
  const { site, qq, model, start } = await rig({ SUPERUSERS: `onebot:${SUPERUSER}` })
  obstacle.prepare?.(site)
  site.write('data/tools/charge.ts', CHARGE)
  const top = 'export const jobs = { ring: (text, ctx) => ctx.send(text) }'
  const later = "await ctx.jobs.start('ring', input.text, { at: new Date(Date.now() + 400) }); return 'set'"
  site.write('data/tools/later.ts', folder('later', later, { top }))
  model.answer = async (request) => {
    const [question, { length }] = [questionIn(request), request.results]
    await sleep(Number(question.slice(1)) % 50)
    if (length) return says(question)
    return question.startsWith('j')
      ? callsTool('later', { text: `ring ${question}` })
      : callsTool('charge', { text: question })
  }
  const bot = await start()
  const questions: string[] = []
  async function ask(count: number, kind = 'q') {
    for (let left = count; left > 0; left--) {
      questions.push(`${kind}${questions.length}`)
      qq.mention(questions.at(-1), {
        group: 1 + random(4) + (kind === 'q' ? questions.length : 0),
        user: questions.length,
      })
      await sleep(random(20))
    }
  }

  const health = async () => (await fetch(`${/http:\/\/127[\d.:]+/.exec(bot.log)}/healthz`)).status
  const recoveries: number[] = []
  const errors = () => bot.log.split(obstacle.cause).length
  for (let round = 0; round < rounds; round++) {
    await ask(1, 'j')
    await until(() => qq.texts.includes(questions.at(-1)))
    await ask(5 + random(10))
    const before = errors()
    const clear = obstacle.raise(site, bot.child.pid)
    await ask(10)
    await until(() => errors() > before)
    expect(await health()).toBe(503)
    await sleep(lastsMs)
    clear()
    const began = performance.now()
    await until(() => questions.every((question) => qq.texts.includes(question)))
    recoveries.push(performance.now() - began)
  }
  await until(() => !countOf(site, 'jobs'))
  await expectSettled(site)

  expect(outcomesOf(site)).toEqual({ answered: questions.length })
  expect(await health()).toBe(200)
  expect(repeated(qq.texts)).toEqual([])
  expect(qq.texts.filter((text) => text.startsWith('ring')).length).toBe(rounds)
  expect(site.read('runs').trim().split('\n').sort()).toEqual(questions.filter(([kind]) => kind === 'q').sort())
  expect(qq.sent.find(({ user }) => user === SUPERUSER).text).toContain(obstacle.cause)
  expect(bot.log).not.toMatch(/Uncaught|\n\s+at /)

  obstacle.raise(site, bot.child.pid)
  const before = errors()
  await ask(1)
  await until(() => errors() > before)
  expect(await bot.kill('SIGTERM')).toBe(0)
  return { rounds, questions: questions.length - 1, slowestRecoveryMs: Math.max(...recoveries) }
}
