import { intro, log, outro } from '@clack/prompts'
import type { Locale } from '../../sdk/context.ts'
import { isInUse } from '../../store/lock.ts'
import { messageOf } from '../../text/errors.ts'
import type { EnvFile } from '../env-file.ts'
import { findDataDir } from '../environment.ts'
import { Cancelled, UsageError } from '../exit-codes.ts'
import { installTool } from '../tool/add.ts'
import { isInteractive } from '../tty.ts'
import { askModel } from './ask-model.ts'
import { askPlatform } from './ask-platform.ts'
import { askTools } from './ask-tools.ts'
import { faultIn } from './draft.ts'
import { Interview } from './interview.ts'
import { adaptersIn } from './platform.ts'
import type { Word } from './strings.ts'

/** What starts once the wizard is through, and so needn't be named as the next step. */
export type Sequel = 'nothing' | 'bot' | 'chat'

async function askLanguage(interview: Interview, locale: Locale): Promise<void> {
  const options = [
    { value: 'en', label: 'English' },
    { value: 'zh-CN', label: '简体中文' },
  ]
  interview.set('BOT_LOCALE', await interview.asker.select('Language / 语言', options, locale))
}

async function askTimeZone(interview: Interview): Promise<void> {
  const { speak, locale } = interview
  const system = Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC'
  // A rented server runs on UTC, wherever its groups are.
  const fallback = locale === 'zh-CN' && system === 'UTC' ? 'Asia/Shanghai' : system
  await interview.askFor('BOT_TIMEZONE', speak('timeZone'), {
    fallback,
    faultIn: (answer) => faultIn('BOT_TIMEZONE', answer) && speak('badTimeZone'),
  })
}

function nextSteps(interview: Interview, sequel: Sequel): Word[] {
  const hasPlatform = adaptersIn(interview).some((entry) => entry !== 'terminal')
  if (!hasPlatform) return sequel === 'nothing' ? ['chatIt'] : []
  const isRunning = sequel === 'nothing' && isInUse(findDataDir(interview.environment))
  const start: Word[] = sequel === 'bot' ? [] : [isRunning ? 'restart' : 'startIt']
  return [...start, ...(interview.get('SUPERUSERS') ? [] : ['claimIt' as const]), 'mentionIt']
}

/** Asks, tries, and only then saves. Throws `Cancelled`, having changed nothing. */
async function runWizard(file: EnvFile, sequel: Sequel, locale?: Locale): Promise<void> {
  const interview = new Interview(file)
  intro('Chimein')
  await askLanguage(interview, locale ?? interview.locale)
  const { speak } = interview
  log.info(speak('howTo'))
  await askPlatform(interview)
  await askModel(interview)
  await askTimeZone(interview)
  const tools = await askTools(interview)

  const warnings = interview.save()
  log.success(speak('saved', { path: file.path }))
  try {
    for (const name of tools) await installTool(name, {})
    if (tools.length) log.success(speak('installed', { names: tools.join(', ') }))
    interview.checkup()
  } catch (error) {
    warnings.push(messageOf(error))
  }
  for (const warning of warnings) log.warn(warning)
  const steps = nextSteps(interview, sequel).map((step) => speak(step))
  if (steps.length) log.info(steps.join('\n'))
  outro(speak('doctorIt'))
}

/** `chimein config` with no flags. */
export async function configure(file: EnvFile): Promise<void> {
  if (!isInteractive()) throw new UsageError(new Interview(file).speak('needsTerminal'))
  await runWizard(file, 'nothing')
}

/** The wizard before or within a running chat, which goes on if it is left. Gives whether it saved. */
export const tryWizard = (file: EnvFile, sequel: Sequel, locale?: Locale): Promise<boolean> =>
  runWizard(file, sequel, locale).then(
    () => true,
    (error) => {
      if (!(error instanceof Cancelled)) throw error
      outro(error.message)
      return false
    },
  )

export async function offerWizard(file: EnvFile, sequel: Sequel): Promise<void> {
  const { asker, speak } = new Interview(file)
  // Esc skips it, and only Ctrl-C leaves altogether.
  let isCtrlC = false
  const note = (key: string | undefined) => {
    isCtrlC = key === '\x03'
  }
  process.stdin.on('keypress', note)
  const accepts = await asker
    .confirm(speak('offer'))
    .catch((error) => (isCtrlC ? Promise.reject(error) : false))
    .finally(() => process.stdin.off('keypress', note))
  if (accepts) await tryWizard(file, sequel)
}
