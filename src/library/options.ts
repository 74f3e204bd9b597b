import type { BaseChatModel } from '@langchain/core/language_models/chat_models'
import { Environment } from '../config/environment.ts'
import { parseSettings } from '../config/settings.ts'
import type { PluginOptions } from '../plugin.ts'

export interface BotOptions {
  /** Settings by their names in `.env`, the folders' too. No file is read: spread `process.env` in to use it. */
  env?: Record<string, string | number | boolean | undefined>
  /** Any LangChain chat model, in place of those that the settings name. */
  model?: BaseChatModel
}

export function readOptions({ env = {}, model }: BotOptions): PluginOptions {
  const environment = new Environment(
    Object.fromEntries(Object.entries(env).map(([name, value]) => [name.toUpperCase(), value?.toString()])),
  )
  const settings = parseSettings(environment.values)
  return { environment, settings, model, listens: settings.CONSOLE }
}
