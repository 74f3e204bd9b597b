import { constantCase } from 'change-case'
import { prepareAdapters } from '../../chat/connect.ts'
import { splitList } from '../../config/fields.ts'
import { misspellings, parseSettings, SETTING_NAMES } from '../../config/settings.ts'
import { SetupError } from '../../text/errors.ts'
import { discover } from '../../toolbox/discover.ts'
import { anyFailed, type Finding, printFinding, quietly } from '../checks/finding.ts'
import { checkModels } from '../checks/models.ts'
import type { EnvFile } from '../env-file.ts'
import { UsageError } from '../exit-codes.ts'
import { installTool } from '../tool/add.ts'
import { findName, SHIPPED_DIR, Shelf } from '../tool/shelf.ts'
import { Draft } from './draft.ts'
import { keyGoesTo } from './model.ts'
import { adaptersIn, tryPlatform } from './platform.ts'

const SETTINGS = {
  provider: 'MODEL_PROVIDER',
  baseUrl: 'MODEL_BASE_URL',
  apiKey: 'MODEL_API_KEY',
  model: 'MODEL_NAME',
  timezone: 'BOT_TIMEZONE',
  lang: 'BOT_LOCALE',
} as const
const ACCOUNT_FLAGS = ['endpoint', 'token', 'selfId'] as const

type TextFlag = keyof typeof SETTINGS | (typeof ACCOUNT_FLAGS)[number] | 'platform' | 'superuser' | 'tools'
export type Flags = Partial<Record<TextFlag, string>> & { set?: string[]; check: boolean }

function fill(draft: Draft, flags: Flags): void {
  const append = (name: string, items: string) =>
    draft.set(name, [...new Set(splitList(`${draft.get(name) ?? ''},${items}`))].join(','))
  for (const [flag, name] of Object.entries(SETTINGS)) {
    const value = flags[flag as TextFlag]
    if (value !== undefined) draft.set(name, value)
  }
  if (flags.platform) append('ADAPTERS', flags.platform.toLowerCase())
  if (flags.superuser) append('SUPERUSERS', flags.superuser)
  for (const flag of ACCOUNT_FLAGS.filter((flag) => flags[flag] !== undefined)) {
    if (splitList(flags.platform ?? '').length !== 1) throw new UsageError(draft.speak('needsPlatform'))
    draft.set(constantCase(`${flags.platform?.toLowerCase()} ${flag}`), flags[flag])
  }
  for (const assignment of flags.set ?? []) {
    const [, name = '', given] = /^([a-z]\w*)(?:=(.*))?$/is.exec(assignment) ?? []
    const value = given ?? process.env[name]
    // The text stays out of the error, since it may be a key.
    if (!name || value === undefined) throw new UsageError(draft.speak('badAssignment'))
    draft.set(name.toUpperCase(), value)
  }
}

function toolsIn({ speak }: Draft, typed = ''): string[] {
  const shipped = [...discover(SHIPPED_DIR).keys()]
  return splitList(typed).map((name) => {
    const found = findName(name, shipped)
    if (!found) throw new UsageError(speak('unknownTool', { name, names: shipped.join(', ') }))
    return found
  })
}

/** Only the connections whose settings change. */
async function tryChanged(draft: Draft, before: string[]): Promise<Finding[]> {
  const touches = (prefix: string) => Object.keys(draft.changes).some((name) => name.startsWith(`${prefix}_`))
  const findings: Finding[] = []
  for (const entry of adaptersIn(draft))
    if (!before.includes(entry) || touches(constantCase(entry)))
      findings.push(...(await tryPlatform(draft, entry, !draft.get('ONEBOT_SELF_ID'))))
  return touches('MODEL') ? [...findings, ...(await checkModels(draft.checkup()))] : findings
}

/** `chimein config` with flags. It asks nothing, and saves all or nothing. */
export async function configureByFlags(file: EnvFile, flags: Flags): Promise<void> {
  const draft = new Draft(file)
  const { environment, changes } = draft
  const keyWentTo = keyGoesTo(environment.values)
  const adapters = adaptersIn(draft)
  fill(draft, flags)
  const { speak } = draft
  const tools = toolsIn(draft, flags.tools)
  parseSettings(Object.fromEntries(Object.entries(changes).filter(([, value]) => value)))
  const keyGoesNow = keyGoesTo(environment.values)
  if (draft.get('MODEL_API_KEY') && !('MODEL_API_KEY' in changes) && keyGoesNow && keyGoesNow !== keyWentTo)
    throw new UsageError(speak('keyWouldMove'))

  if (flags.check) {
    const findings = await quietly(() => tryChanged(draft, adapters))
    for (const finding of findings) printFinding(finding, environment)
    if (anyFailed(findings)) throw new SetupError(speak('checkFailed'))
    await prepareAdapters(draft.checkup().settings, environment)
  }
  if (Object.keys(changes).length) {
    for (const warning of [...draft.save(), ...misspellings(Object.keys(changes), SETTING_NAMES)])
      console.error(warning)
    console.log(speak('saved', { path: file.path }))
  }
  for (const name of tools) if (!new Shelf().find(name)) await installTool(name, {})
  if (tools.length) console.log(speak('installed', { names: tools.join(', ') }))
}
