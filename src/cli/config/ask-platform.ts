import { log } from '@clack/prompts'
import { isLoopback } from '../../config/proxy.ts'
import { parseSettings } from '../../config/settings.ts'
import type { Interview } from './interview.ts'
import { adaptersIn, tryPlatform } from './platform.ts'

const NAPCAT = 'ws://127.0.0.1:3001'

async function askOneBot(interview: Interview): Promise<void> {
  const { asker, speak } = interview
  const options = [
    { value: 'ws', label: speak('forward') },
    { value: 'ws-reverse', label: speak('reverse') },
  ]
  const wasReverse = interview.get('ONEBOT_SELF_ID') && !interview.get('ONEBOT_ENDPOINT')
  const before = interview.get('ONEBOT_PROTOCOL')?.toLowerCase() ?? (wasReverse ? 'ws-reverse' : 'ws')
  const protocol = await asker.select(speak('direction'), options, before)
  interview.set('ONEBOT_PROTOCOL', protocol)
  if (protocol === 'ws') {
    await interview.askFor('ONEBOT_ENDPOINT', speak('onebotAddress'), { fallback: NAPCAT })
    return void (await interview.askFor('ONEBOT_TOKEN', speak('onebotToken'), { fallback: '' }))
  }
  const defaults = parseSettings({})
  const host = interview.get('SERVER_HOST') ?? defaults.SERVER_HOST
  const port = await interview.askFor('SERVER_PORT', speak('listenPort'), { fallback: String(defaults.SERVER_PORT) })
  log.info(speak('pointAt', { url: `ws://${host}:${port}${interview.get('ONEBOT_PATH') ?? '/onebot'}` }))
  await interview.askFor('ONEBOT_SELF_ID', speak('selfId'))
  await interview.askFor('ONEBOT_TOKEN', speak('onebotToken'), isLoopback(host) ? { fallback: '' } : {})
}

async function askTokenAndAddress(interview: Interview, platform: 'telegram' | 'discord' | 'zapry'): Promise<void> {
  const prefix = platform.toUpperCase() as Uppercase<typeof platform>
  const name = `${prefix}_ENDPOINT`
  const usual = parseSettings({})[`${prefix}_ENDPOINT`]
  await interview.askFor(`${prefix}_TOKEN`, interview.speak(`${platform}Token`))
  if ((await interview.askFor(name, interview.speak('apiAddress'), { fallback: usual })) === usual) interview.set(name)
}

export async function askPlatform(interview: Interview): Promise<void> {
  const { asker, speak } = interview
  const present = adaptersIn(interview)
  const platform = await asker.select(speak('platform'), [
    ...(present.length ? [{ value: 'keep' as const, label: speak('keep', { value: present.join(', ') }) }] : []),
    { value: 'onebot', label: speak('qq') },
    { value: 'telegram', label: 'Telegram' },
    { value: 'discord', label: 'Discord' },
    { value: 'zapry', label: 'Zapry' },
    { value: 'none', label: speak('noPlatform') },
  ])
  if (platform === 'keep') return
  if (platform === 'none') return interview.set('ADAPTERS')

  const others = present.filter((entry) => entry !== platform)
  const keepsOthers = others.length > 0 && (await asker.confirm(speak('keepOthers', { names: others.join(', ') })))
  interview.set('ADAPTERS', [...new Set([...(keepsOthers ? present : []), platform])].join(','))
  await interview.settle({
    ask: () => (platform === 'onebot' ? askOneBot(interview) : askTokenAndAddress(interview, platform)),
    check: () => tryPlatform(interview, platform, true),
    proxy: platform === 'onebot' ? undefined : `${platform.toUpperCase()}_PROXY`,
  })
  // Kept untried, so the OneBot side never gave it.
  if (platform === 'onebot' && !interview.get('ONEBOT_SELF_ID'))
    await interview.askFor('ONEBOT_SELF_ID', speak('selfId'))
}
