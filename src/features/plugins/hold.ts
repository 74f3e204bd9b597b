import type { Session } from 'koishi'
import type { Bot, Context, Logger } from '../../sdk/koishi.ts'
import type { Store } from '../../store/store.ts'
import type { Swaps } from '../../toolbox/swaps.ts'

const MOST_HELD = 10_000

/**
 * Holds all events back, in order, while a folder is swapped, since they would miss its commands and get past its
 * middleware, and while the database can't record them.
 */
export function holdEvents(koishi: Context, { swaps, store, logger }: { swaps: Swaps; store: Store; logger: Logger }) {
  const held: (() => void)[] = []
  let dropped = 0
  let isInUse = true

  async function release() {
    while (held.length) {
      await swaps.over()
      await store.writable()
      try {
        while (held.length && store.takesWrites()) held.shift()?.()
      } catch (error) {
        logger.error(error)
      }
    }
    if (dropped) logger.error('%d events were lost: at most %d can wait for the database.', dropped, MOST_HELD)
    dropped = 0
  }

  function hold(bot: Bot) {
    const { dispatch } = Object.getPrototypeOf(bot) as Bot
    bot.dispatch = function (this: Bot, session: Session) {
      if (!isInUse || (!held.length && !swaps.isAnyUnderWay && store.takesWrites())) return dispatch.call(this, session)
      if (held.push(() => dispatch.call(this, session)) === 1) void release()
      // The oldest would be too old to answer anyway.
      if (held.length > MOST_HELD && held.shift()) dropped++
    }
  }

  koishi.bots.forEach(hold)
  koishi.on('bot-added', hold)
  koishi.on('dispose', () => {
    isInUse = false
    // Someone else's app goes on without us.
    for (const dispatch of held.splice(0)) dispatch()
  })
}
