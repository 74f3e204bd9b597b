import { constantCase } from 'change-case'
import type { Locale } from '../../sdk/context.ts'
import { messageOf } from '../../text/errors.ts'
import { listSettings } from '../../toolbox/folder-settings.ts'
import { describeProblem, type Problem, problemStrings } from '../../toolbox/problem.ts'
import { withScratchDir } from '../scratch-data.ts'
import { localeIn } from '../speak.ts'
import { loadFolder } from '../tool/load.ts'
import { tryFolder } from '../tool/trial.ts'
import { type Checkup, type Finding, failed, ok } from './finding.ts'
import type { Word } from './strings.ts'

const ADVICE: Partial<Record<Problem['kind'], Word>> = {
  badSettings: 'setFolder',
  unhealthy: 'startService',
  checkFailed: 'startService',
  checkTimedOut: 'startService',
}

function explain({ speak }: Checkup, locale: Locale, name: string, problem: Problem, place?: string): Finding {
  const why = [describeProblem(problem, problemStrings[locale][problem.kind]), place].filter(Boolean).join(' @ ')
  const advice = speak(ADVICE[problem.kind] ?? 'mendFolder', { name, p: constantCase(name) })
  return failed(speak('folderLeftOut', { name, why }), advice)
}

/** Gives a folder one turn away from the real data. Also gives the names of its settings. */
export async function checkFolder(checkup: Checkup, name: string, entry: string | undefined) {
  const { environment, speak } = checkup
  const locale = localeIn(environment.values)
  let names: string[] = []
  try {
    const version = await loadFolder(entry)
    names = listSettings(name, version.exports.settings).map((setting) => setting.name)
    const { problem, place, bundle } = await withScratchDir((dir) => tryFolder(name, version, environment, dir))
    version.release()
    if (problem) return { names, finding: explain(checkup, locale, name, problem, place) }
    const tools = bundle?.tools?.map((tool) => tool.name).join(', ') || '-'
    return { names, finding: ok(speak('folderReady', { name, tools })) }
  } catch (error) {
    return { names, finding: explain(checkup, locale, name, { kind: 'loadFailed', detail: messageOf(error) }) }
  }
}
