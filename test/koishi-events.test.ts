// Our context takes a shorter way to Koishi's events. A plugin must find no difference from Koishi's own.
import { expect, onTestFinished, test } from 'vitest'
import { DirectContext } from '../src/chat/unproxied.ts'
import { Bot, Context, h } from '../src/sdk/koishi.ts'

test.for(Object.entries({ Context, DirectContext }))('what a plugin gets from %s', async ([, App]) => {
  const app = new App({ prefix: '/' })
  const seen = []
  const adapter = app.plugin(
    class extends Bot {
      constructor(koishi) {
        super(koishi, {}, 'mock')
        this.user = { id: 'bot' }
      }
    },
  )
  app.plugin({
    name: 'listener',
    apply(koishi) {
      koishi.on('message', (session) => void seen.push(`${session.ctx.name} hears ${session.stripped.content}`))
      koishi.guild('other').on('message', () => void seen.push('a filter failed'))
      koishi.on('passed-on', (session) => void seen.push(`passed on as ${session.role} by ${session.userId}`))
      koishi.middleware((session, next) => {
        koishi.emit('passed-on', Object.create(session, { role: { value: 'a copy' } }))
        return next()
      }, true)
      koishi.command('roll').action(({ session }) => void seen.push(`${session.username} rolls`))
    },
  })
  await app.start()
  onTestFinished(() => adapter.dispose())

  const [bot] = app.bots
  const where = { guild: { id: 'group' }, channel: { id: 'group', type: 0 } }
  const message = { elements: [h.text('/roll')] }
  bot.dispatch(bot.session({ type: 'message', ...where, user: { id: 'ann', name: 'Ann' }, message }))
  await expect.poll(() => seen.toSorted()).toEqual(['Ann rolls', 'listener hears /roll', 'passed on as a copy by ann'])
})
