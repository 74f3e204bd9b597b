// What groups cost on each platform, and how many busy ones a process carries.
import { setTimeout as sleep } from 'node:timers/promises'
import { test } from 'vitest'
import { percentile, show, times } from '../support/figures.js'
import { PLATFORMS, Rig } from '../support/rig.js'

const SIZES = [100, 1000]
const LANES = 20
const TURNS = 1000
const MESSAGES = 5000

async function askInLanes(rig, groups, count) {
  let asked = 0
  async function lane() {
    while (asked < count) await rig.turn(1 + (asked++ % groups))
  }
  await Promise.all(times(LANES, lane))
}

async function chatInBursts(rig, groups, count) {
  for (let said = 0; said < count; await rig.turn(1)) times(1000, () => rig.chat(1 + (said++ % groups)))
  await sleep(1000)
}

test.for(Object.keys(PLATFORMS))('groups on %s', async (platform) => {
  const columns = {}
  for (const groups of SIZES) {
    const rig = await Rig.open({ platform })
    await rig.start()
    await askInLanes(rig, groups, 1000)
    const chatter = await rig.costOf(() => chatInBursts(rig, groups, MESSAGES))
    const turns = await rig.costOf(() => askInLanes(rig, groups, TURNS))
    columns[`${groups} groups`] = {
      'CPU per turn, ms': turns.cpu / TURNS,
      'CPU per chatter message, µs': (1000 * chatter.cpu) / MESSAGES,
      'peak memory, MiB': rig.peakMiB,
    }
    await rig.stop()
  }
  show(`Groups on ${platform}`, columns)
})

const MODEL_MS = 1000
const BUSY = { messagesPerMinute: 20, turnsPerMinute: 2 }

/** For a minute the groups talk at their own pace, whether or not the bot keeps up. Gives the turns' latencies. */
async function beBusy(rig, groups) {
  const [start, turns] = [performance.now(), []]
  let said = 0
  for (let minutes = 0; minutes < 1; minutes = (performance.now() - start) / 60_000) {
    while (said < minutes * groups * BUSY.messagesPerMinute) rig.chat(1 + (said++ % groups))
    while (turns.length < minutes * groups * BUSY.turnsPerMinute) turns.push(rig.turn(1 + (turns.length % groups)))
    await sleep(5)
  }
  return Promise.all(turns)
}

test('busy groups', async () => {
  const columns = {}
  for (const groups of [...SIZES, 2000]) {
    const rig = await Rig.open({ modelMs: MODEL_MS, settings: { MODEL_CONCURRENCY: 256 } })
    await rig.start()
    let latencies
    const { cpu, ms } = await rig.costOf(async () => (latencies = await beBusy(rig, groups)))
    columns[`${groups} groups`] = {
      'CPU, % of a core': (100 * cpu) / ms,
      "p50 beyond the model's time, ms": percentile(latencies, 0.5) - 2 * MODEL_MS,
      "p99 beyond the model's time, ms": percentile(latencies, 0.99) - 2 * MODEL_MS,
      'peak memory, MiB': rig.peakMiB,
    }
    await rig.stop()
  }
  show('Busy groups', columns)
})
