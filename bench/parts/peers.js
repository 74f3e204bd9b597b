// Chimein beside two other bots, on the same work. They are installed on first use, outside the project.
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { test } from 'vitest'
import { percentile, show, times } from '../support/figures.js'
import { Rig } from '../support/rig.js'

const HOME = process.env.BENCH_PEERS ?? join(homedir(), '.cache/chimein-bench')
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3)
const GROUPS = 40
const PHASE_MS = 5000
const BURST = 1000
const RATE = 'turns per second, 40 groups'

/** Gives the command that starts a peer. */
function install(name) {
  const dir = join(HOME, name)
  cpSync(new URL(`../peers/${name}`, import.meta.url), dir, { recursive: true })
  const [wanted, installed] = [readFileSync(join(dir, 'package.json'), 'utf8'), join(dir, 'installed.json')]
  if (!existsSync(installed) || readFileSync(installed, 'utf8') !== wanted) {
    console.log(`Installing ${name} in ${dir}`)
    execFileSync('npm', ['install', '--legacy-peer-deps', '--prefix', dir], { cwd: dir, stdio: 'inherit' })
    writeFileSync(installed, wanted)
  }
  return [join(dir, 'start.cjs')]
}

/** Each lane asks again as soon as it is answered. */
async function keepAsking(rig, lanes, groupOf) {
  const latencies = []
  const end = performance.now() + PHASE_MS
  async function ask(lane) {
    while (performance.now() < end) latencies.push(await rig.turn(groupOf(lane, latencies.length)))
  }
  const { ms, cpu } = await rig.costOf(() => Promise.all(times(lanes, ask)))
  return { latencies, rate: (1000 * latencies.length) / ms, cpu: cpu / latencies.length }
}

async function chatterCost(rig) {
  let said = 0
  const { cpu } = await rig.costOf(async () => {
    for (const end = performance.now() + PHASE_MS / 2; performance.now() < end; ) {
      times(BURST, () => rig.chat(1 + (said++ % GROUPS)))
      await rig.turn(1)
    }
    // Work that was put off counts too.
    await sleep(1000)
  })
  return cpu / said
}

async function measure(command) {
  const rig = await Rig.open({ command })
  const startMs = await rig.start()
  // One by one, because ChatLuna loses turns when new groups arrive together.
  for (let group = 2; group <= GROUPS; group++) await rig.turn(group)
  const busy = await keepAsking(rig, GROUPS, (lane) => 1 + lane)
  const alone = await keepAsking(rig, 1, (_, count) => 1 + (count % GROUPS))
  const figures = {
    [RATE]: busy.rate,
    'CPU per turn, ms': busy.cpu,
    'p99 latency, 40 groups, ms': percentile(busy.latencies, 0.99),
    'p50 latency, one at a time, ms': percentile(alone.latencies, 0.5),
    'CPU per chatter message, µs': 1000 * (await chatterCost(rig)),
    'peak memory, MiB': rig.peakMiB,
    'start to first reply, ms': startMs,
  }
  await rig.stop()
  return figures
}

test.for(['chatluna', 'plain'])('beside %s', async (name) => {
  const command = install(name)
  const rounds = []
  for (let round = 0; round < ROUNDS; round++) rounds.push({ ours: await measure(), theirs: await measure(command) })

  const leadIn = (row, { ours, theirs }) => (row === RATE ? ours[row] / theirs[row] : theirs[row] / ours[row])
  const column = (figureOf, share = 0.5) => {
    const overRounds = (row) => rounds.map((round) => figureOf(row, round))
    return Object.fromEntries(Object.keys(rounds[0].ours).map((row) => [row, percentile(overRounds(row), share)]))
  }
  show(`Beside ${name}, medians of ${ROUNDS} rounds`, {
    chimein: column((row, { ours }) => ours[row]),
    [name]: column((row, { theirs }) => theirs[row]),
    lead: column(leadIn),
    'least lead': column(leadIn, 1 / ROUNDS),
  })
})
