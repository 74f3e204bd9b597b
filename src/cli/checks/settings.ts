import { statSync } from 'node:fs'
import { isSecretName } from '../../config/secrets.ts'
import { misspellings, SETTING_NAMES } from '../../config/settings.ts'
import { profileSettingNames, profileWarnings } from '../../models/profiles.ts'
import type { EnvFile } from '../env-file.ts'
import { type Checkup, type Finding, ok, warning } from './finding.ts'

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
