// What schedules cost, through the shipped folder's tools. The test kit's own waiting is in the times.
import { setTimeout as sleep } from 'node:timers/promises'
import { test } from 'vitest'
import { startBot } from '../../test/support/bot.ts'
import { medianMs, show, timed, times } from '../support/figures.js'
import { NO_BUDGETS } from '../support/rig.js'

const IN_A_TURN = 5
const IN_A_GROUP = 10
const HOUR_MS = 3_600_000

test('schedules', async () => {
  const columns = {}
  for (const count of [1000, 10_000]) {
    const bot = await startBot({ tools: [new URL('../../tools/scheduled_tasks', import.meta.url)], env: NO_BUDGETS })
    const memberFor = (turn) => bot.member(`member${turn}`, { group: `group${turn % (count / IN_A_GROUP)}` })
    const schedule = (index) => ({
      name: 'schedule_message',
      args: { text: `ring ${index}`, delaySeconds: HOUR_MS / 1000 },
    })
    const addMs = await medianMs(count / IN_A_TURN, (turn) => {
      bot.model.requests.length = 0
      bot.model.script({ calls: times(IN_A_TURN, schedule) }, 'Done.')
      return memberFor(turn).ask('remind me')
    })
    const listMs = await medianMs(21, (turn) => memberFor(turn).use('list_schedules'))
    const restartMs = await timed(() => bot.restart())
    const total = bot.sent.length + count
    bot.clock.jump(HOUR_MS + 60_000)
    const dueMs = await timed(async () => {
      while (bot.sent.length < total) await sleep(2)
    })
    columns[`${count} schedules`] = {
      'a turn that adds five, ms': addMs,
      "a turn that lists the asker's, ms": listMs,
      'a restart while they wait, ms': restartMs,
      'each one, when all fall due at once, ms': dueMs / count,
    }
    await bot.close()
  }
  show('Schedules', columns)
})
