// What tool folders cost: at the start, in each turn, and when one is edited.
import { setTimeout as sleep } from 'node:timers/promises'
import { test } from 'vitest'
import { medianMs, percentile, show, timed, times, timesOf } from '../support/figures.js'
import { echoFolder, Rig } from '../support/rig.js'

const TURNS = 500

async function reloadMs(rig, version) {
  await sleep(300)
  rig.log = ''
  return timed(async () => {
    rig.site.write('data/tools/tool_0/index.ts', echoFolder('tool_0', `version ${version}`))
    while (!rig.log.includes('Reloaded')) await sleep(2)
  })
}

test('folders', async () => {
  const columns = {}
  for (const count of [5, 50]) {
    const rig = await Rig.open()
    times(count - 1, (index) => rig.site.write(`data/tools/tool_${index}/index.ts`, echoFolder(`tool_${index}`)))
    const startMs = await rig.start()
    const turn = (run) => rig.turn(1 + (run % 40))
    await timesOf(TURNS, turn)
    let turnMs
    const { cpu } = await rig.costOf(async () => (turnMs = await medianMs(TURNS, turn)))
    const reloads = []
    for (let version = 0; version < 9; version++) reloads.push(await reloadMs(rig, version))
    // Until the compiler's process has gone.
    await sleep(300)
    columns[`${count} folders`] = {
      'start to first reply, ms': startMs,
      'p50 of a turn, ms': turnMs,
      'CPU per turn, ms': cpu / TURNS,
      'from saving a file to its being live, ms': percentile(reloads, 0.5),
      'peak memory, MiB': rig.peakMiB,
    }
    await rig.stop()
  }
  show('Tool folders', columns)
})
