import { complaint } from '../../config/settings.ts'
import { SetupError } from '../../text/errors.ts'
import { createRoleNeed } from '../role-need.ts'
import type { Connector, Prepare, Setup } from '../setup.ts'
import { pathFor, webServerOf } from '../web-server.ts'
import { TelegramAccount } from './account.ts'
import { botApiRoot } from './api.ts'
import { poller } from './polling.ts'
import { TelegramBot } from './stock.ts'
import { webhook } from './webhook.ts'

/** For any server that speaks the Bot API. */
export function prepareBotApi(setup: Setup, name: 'TELEGRAM' | 'ZAPRY', Account: typeof TelegramAccount): Connector {
  const { adapter: platform, label, prefix, settings } = setup
  const token = settings[`${name}_TOKEN`]
  const secret = settings[`${name}_SECRET`]
  if (!token) throw new SetupError(complaint(`${name}_TOKEN`, "must be set to the bot's token"))
  const protocol = settings[`${name}_PROTOCOL`] === 'polling' ? 'polling' : 'server'
  const endpoint = botApiRoot(settings[`${name}_ENDPOINT`])
  const config = setup.options(TelegramBot.Config, {
    fallback: { path: pathFor(`/${platform}`, label), selfUrl: settings.SERVER_URL },
    fixed: { token, protocol, endpoint },
  })
  if (config.protocol === 'server' && !config.selfUrl)
    throw new SetupError(complaint('SERVER_URL', `must be set when ${name}_PROTOCOL is webhook`))

  return async (koishi) => {
    const listen =
      config.protocol === 'server'
        ? webhook(await webServerOf(koishi, settings), {
            publicUrl: config.selfUrl ?? '',
            path: config.path,
            secret,
          })
        : poller(config.pollingTimeout)
    const commandPrefix = settings.COMMAND_PREFIX
    const roleNeed = createRoleNeed(settings)
    return koishi.plugin(Account, { platform, prefix, commandPrefix, config, roleNeed, listen })
  }
}

export const prepareTelegram: Prepare = (setup) => prepareBotApi(setup, 'TELEGRAM', TelegramAccount)
