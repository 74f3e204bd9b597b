import type { Accounts } from '../chat/accounts.ts'
import type { Environment } from '../config/environment.ts'
import type { Settings } from '../config/schema.ts'
import type { CommandSpec } from '../features/commands/commands.ts'
import type { Panels } from '../features/panels/panels.ts'
import type { LocalTraces } from '../features/tracing/local.ts'
import type { Messages } from '../history/messages.ts'
import type { People } from '../history/people.ts'
import type { HostParts } from '../host-parts.ts'
import type { Roster } from '../models/roster.ts'
import type { Context, Logger } from '../sdk/koishi.ts'
import type { Clock } from '../time/clock.ts'
import type { Zone } from '../time/zone.ts'
import type { Prompts } from '../turn/prompt.ts'

/** The console looks into most of the bot, but changes things only by running `commands`. */
export interface ConsoleParts extends HostParts {
  koishi: Context
  settings: Settings
  environment: Environment
  dataDir: string
  clock: Clock
  zone: Zone
  logger: Logger
  people: People
  messages: Messages
  accounts: Accounts
  roster: Roster
  prompts: Prompts
  traces: LocalTraces
  panels: Panels
  commands: CommandSpec[]
}
