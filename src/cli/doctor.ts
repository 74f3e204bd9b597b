import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { constantCase } from 'change-case'
import { prepareAdapters } from '../chat/connect.ts'
import { proxyGlobalFetch } from '../chat/proxies.ts'
import { Environment } from '../config/environment.ts'
import { sharedProxy } from '../config/proxy.ts'
import { parseSettings } from '../config/settings.ts'
import { Logger } from '../sdk/koishi.ts'
import { SetupError } from '../text/errors.ts'
import { discover } from '../toolbox/discover.ts'
import { checkDatabase } from './checks/database.ts'
import { type Checkup, type Finding, failed, ok, printFinding, warning } from './checks/finding.ts'
import { checkFolder } from './checks/folders.ts'
import { checkServers } from './checks/mcp.ts'
import { checkEmbeddings, checkModels } from './checks/models.ts'
import { checkPlatform } from './checks/platforms.ts'
import { checkFile, checkWrittenFiles } from './checks/settings.ts'
import { strings, type Word } from './checks/strings.ts'
import { EnvFile } from './env-file.ts'
import { EXIT, exitOnCtrlC } from './exit-codes.ts'
import { VERSION } from './package.ts'
import { localeIn, speakIn } from './speak.ts'
import { paint } from './tty.ts'

type Check = () => Finding[] | Promise<Finding[]>

/** A bad setting is a finding like any other. */
async function settle({ speak }: Pick<Checkup, 'speak'>, check: Check): Promise<Finding[]> {
  try {
    return await check()
  } catch (error) {
    if (!(error instanceof SetupError)) throw error
    return [failed(error.message, speak('mendSetting'))]
  }
}

/** An account whose settings are wrong can't list them, so all with its prefix pass for its own. */
function namesOf({ settings, environment }: Checkup, entry: string): Promise<string[]> {
  return prepareAdapters({ ...settings, ADAPTERS: [entry] }, environment).then(
    ({ names }) => names,
    () => Object.keys(environment.values).filter((name) => name.startsWith(`${constantCase(entry)}_`)),
  )
}

async function checkFolders(checkup: Checkup) {
  const results = []
  for (const [name, entry] of discover(join(checkup.settings.DATA_DIR, 'tools')))
    results.push(await checkFolder(checkup, name, entry && realpathSync(entry)))
  const findings = results.map(({ finding }) => finding)
  return {
    names: results.flatMap(({ names }) => names),
    findings: findings.length ? findings : [ok(checkup.speak('noFolders'))],
  }
}

/** `chimein doctor`. It changes nothing, and works beside a running bot. */
export async function doctor(): Promise<void> {
  // What goes wrong is reported as findings, so the parts' own logs would only say it twice.
  Logger.targets = []
  // A folder's timers and sockets may outlast its check.
  process.on('uncaughtException', () => {})
  exitOnCtrlC()
  const file = new EnvFile()
  const environment = new Environment(file.read())
  const { values: env } = environment
  const speak = speakIn(localeIn(env), strings)
  const all: Finding[] = []
  async function report(title: Word, ...checks: Check[]) {
    console.log(`\n${paint('bold', speak(title))}`)
    for (const check of checks) {
      const findings = await settle({ speak }, check)
      for (const finding of findings) printFinding(finding, environment)
      all.push(...findings)
    }
  }

  console.log(`Chimein ${VERSION}, Node ${process.versions.node}, ${process.platform} ${process.arch}`)
  const checkup = { environment, speak, settings: parseSettings({ DATA_DIR: env.DATA_DIR }) }
  const faults = await settle(checkup, () => {
    checkup.settings = parseSettings(env)
    return []
  })
  if (sharedProxy(env)) proxyGlobalFetch(env)
  const ifValid = (...checks: Check[]) =>
    faults.length ? [() => [warning(speak('notTried'), speak('mendSettingsFirst'))]] : checks
  const entries = [...new Set(checkup.settings.ADAPTERS)].filter((entry) => entry !== 'terminal')
  const adapterNames = await Promise.all(entries.map((entry) => namesOf(checkup, entry)))
  const folders = await checkFolders(checkup)

  await report(
    'settings',
    () => (faults.length ? faults : checkFile(checkup, file, [...adapterNames.flat(), ...folders.names])),
    () => checkWrittenFiles(checkup),
  )
  await report('database', () => checkDatabase(checkup))
  await report(
    'models',
    ...ifValid(
      () => checkModels(checkup),
      () => checkEmbeddings(checkup),
    ),
  )
  const platforms = entries.map((entry) => () => checkPlatform(checkup, entry))
  await report('platforms', ...ifValid(...(entries.length ? platforms : [() => [ok(speak('terminalOnly'))]])))
  await report('folders', () => folders.findings)
  await report('mcp', () => checkServers(checkup))

  const failures = all.filter(({ status }) => status === 'failed').length
  const warnings = all.filter(({ status }) => status === 'warning').length
  console.log(`\n${speak(failures ? 'someFailed' : warnings ? 'onlyWarnings' : 'allWell', { failures, warnings })}`)
  if (failures) process.exitCode = EXIT.needsMending
}
