import { complaint } from '../../config/settings.ts'
import { SetupError } from '../../text/errors.ts'
import { KOISHI_LOCALES } from '../../text/strings.ts'
import { createRoleNeed } from '../role-need.ts'
import type { Prepare } from '../setup.ts'
import { DiscordAccount } from './account.ts'
import { DiscordBot } from './stock.ts'

export const prepareDiscord: Prepare = ({ prefix, settings, options }) => {
  const { DISCORD_TOKEN: token, DISCORD_ENDPOINT: endpoint, COMMAND_PREFIX: commandPrefix } = settings
  if (!token) throw new SetupError(complaint('DISCORD_TOKEN', "must be set to the bot's token"))
  const config = options(DiscordBot.Config, { fixed: { type: 'bot', token, endpoint } })
  const locale = KOISHI_LOCALES[settings.BOT_LOCALE]
  const roleNeed = createRoleNeed(settings)
  return (koishi) => koishi.plugin(DiscordAccount, { prefix, commandPrefix, locale, config, roleNeed })
}
