import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { startApp } from '../../app.ts'
import { Environment } from '../../config/environment.ts'
import { isSecretName } from '../../config/secrets.ts'
import { misspellings, parseSettings, SETTING_NAMES } from '../../config/settings.ts'
import { profileSettingNames, profileWarnings } from '../../models/profiles.ts'
import { messageOf } from '../../text/errors.ts'
import type { EnvFile } from '../env-file.ts'
import { loggingTo } from '../log.ts'
import { OPERATORS_ITEMS, withScratchData } from '../scratch-data.ts'
import { type Checkup, type Finding, failed, ok, warning } from './finding.ts'

/** What is odd about a file whose values are valid. `ownNames` are those that adapters and folders read. */
export function checkFile({ environment, speak }: Checkup, file: EnvFile, ownNames: string[]): Finding[] {
  const { path, names, strayLines } = file
  const stats = statSync(path, { throwIfNoEntry: false })
  const known = [...SETTING_NAMES, ...ownNames, ...profileSettingNames(environment.values)]
  // Windows keeps its rights elsewhere.
  const isOpen = stats && process.platform !== 'win32' && stats.mode & 0o004 && names.some(isSecretName)
  return [
    ok(speak(stats ? 'settingsRead' : 'noFile', { path })),
    ...[...misspellings(names, known), ...profileWarnings(environment.values)].map((text) =>
      warning(text, speak('mendSpelling')),
    ),
    ...strayLines.map((line) => warning(speak('strayLine', { line }), speak('strayAdvice'))),
    ...(isOpen ? [warning(speak('openFile'), speak('run', { command: 'chmod 600 .env' }))] : []),
  ]
}

/** Starts a bare bot on the skills, personas, instructions and word list, and passes on its complaints. */
export function checkWrittenFiles({ settings, speak }: Checkup): Promise<Finding[]> {
  const items = OPERATORS_ITEMS.filter((item) => item !== 'tools' && item !== 'mcp.json')
  return withScratchData(settings.DATA_DIR, items, async (DATA_DIR) => {
    const findings: Finding[] = []
    const note = (kind: typeof failed, text: string) =>
      findings.push(kind(text.replaceAll(DATA_DIR, resolve(settings.DATA_DIR)), speak('mendFile')))
    const startAndStop = async () => {
      const { stop } = await startApp({ settings: parseSettings({ DATA_DIR }), environment: new Environment({}) }, [])
      await stop(0)
    }
    await loggingTo(
      [{ record: ({ type, content }) => ['warn', 'error'].includes(type) && note(warning, content) }],
      startAndStop,
    ).catch((error) => note(failed, messageOf(error)))
    return findings
  })
}
