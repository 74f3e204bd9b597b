import type { Logger } from '../sdk/koishi.ts'

/** For files that are read again and again. Gives the function that logs those warnings which the last reading didn't have. */
export function warnOfNew(logger: Logger): (warnings: string[]) => void {
  let before = new Set<string>()
  return (warnings) => {
    for (const warning of warnings) if (!before.has(warning)) logger.warn('%s', warning)
    before = new Set(warnings)
  }
}
