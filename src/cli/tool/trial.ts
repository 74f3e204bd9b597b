import { startApp } from '../../app.ts'
import { LocalBot, LocalPlatform } from '../../chat/local-bot.ts'
import type { Environment } from '../../config/environment.ts'
import { parseSettings } from '../../config/settings.ts'
import type { ToolBundle } from '../../sdk/folder.ts'
import { h } from '../../sdk/koishi.ts'
import { ScriptedModel } from '../../testing/model.ts'
import { checkBundle, type FolderExports } from '../../toolbox/exports.ts'
import type { Problem } from '../../toolbox/problem.ts'
import type { Version } from '../../toolbox/version.ts'

const PLATFORM = 'check'
const ASKER = { id: 'operator', name: 'Operator', isAdmin: true }

export interface TrialResult {
  /** Why the host would leave the folder out. */
  problem?: Problem
  /** The file and line that threw. */
  place?: string
  bundle?: ToolBundle
}

/**
 * Gives a folder one turn in the real host, asked for by a superuser in a group. The data folder is `dataDir`,
 * and the model and the platform are stand-ins, so nothing is spent or sent.
 */
export async function tryFolder(
  name: string,
  version: Version,
  environment: Environment,
  dataDir: string,
): Promise<TrialResult> {
  const { BOT_NAME, BOT_LOCALE, BOT_TIMEZONE } = environment.values
  const settings = parseSettings({
    BOT_NAME,
    BOT_LOCALE,
    BOT_TIMEZONE,
    DATA_DIR: dataDir,
    SUPERUSERS: `${PLATFORM}:${ASKER.id}`,
  })
  const local = new LocalPlatform({ platform: PLATFORM, name: settings.BOT_NAME, show() {} })
  const { host, stop } = await startApp({ settings, environment, model: new ScriptedModel() }, [local.connect])

  // The host keeps only an error's message, and no bundle, so both are noted on their way there.
  let built: unknown
  let place: string | undefined
  async function noted<Value>(code: () => Value): Promise<Value> {
    try {
      return await code()
    } catch (error) {
      place = version.framesOf(error)[0]
      throw error
    }
  }
  const { healthcheck, build } = version.exports
  const watched: FolderExports = {
    ...version.exports,
    healthcheck: healthcheck && (async (ctx) => noted(() => healthcheck(ctx))),
    build: build && (async (ctx) => (built = await noted(() => build(ctx)))),
  }

  try {
    const { toolbox } = host.parts
    await toolbox.register(name, watched)
    await local.bot.post({ group: PLATFORM, user: ASKER, elements: [h.at(LocalBot.ID), h.text(' hello')] })
    await host.answered()
    const problem = toolbox.find(name)?.problem ?? toolbox.states()[0]?.loadProblem
    if (problem) return { problem, place }
    return { bundle: built ? checkBundle(built) : undefined }
  } finally {
    await stop(0)
  }
}
