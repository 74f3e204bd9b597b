import type { Environment } from '../../config/environment.ts'
import type { Settings } from '../../config/schema.ts'
import { clip } from '../../text/clip.ts'
import type { Speak } from '../../text/strings.ts'
import { loggingTo, withoutControls } from '../log.ts'
import { paint } from '../tty.ts'
import type { Word } from './strings.ts'

const MOST_CHARACTERS = 1500
const MARKS = { ok: ['green', '✓'], warning: ['yellow', '!'], failed: ['red', '✗'] } as const

/** What a check saw. Only `ok` comes without something to do. */
export type Finding = { status: 'ok'; text: string } | { status: 'warning' | 'failed'; text: string; advice: string }

/** What every check is given. */
export interface Checkup {
  settings: Settings
  environment: Environment
  speak: Speak<Word>
  /** Whether these settings are yet to be saved, and so aren't a running bot's. */
  isDraft?: boolean
}

export const ok = (text: string): Finding => ({ status: 'ok', text })
export const warning = (text: string, advice: string): Finding => ({ status: 'warning', text, advice })
export const failed = (text: string, advice: string): Finding => ({ status: 'failed', text, advice })

export const anyFailed = (findings: Finding[]): boolean => findings.some(({ status }) => status === 'failed')

/** A finding may quote a server, so it loses secrets and controls before it is shown. */
export function wordsOf(finding: Finding, { redact }: Environment): string {
  const text = clip(redact(finding.text), MOST_CHARACTERS)
  return withoutControls(finding.status === 'ok' ? text : `${text}\n→ ${redact(finding.advice)}`)
}

export function printFinding(finding: Finding, environment: Environment): void {
  const [colour, mark] = MARKS[finding.status]
  console.log(`  ${paint(colour, mark)} ${wordsOf(finding, environment).replaceAll('\n', '\n    ')}`)
}

/** Runs a check with the log switched off: what goes wrong comes back as findings, and would be said twice. */
export const quietly = <Value>(check: () => Promise<Value>): Promise<Value> => loggingTo([], check)
