import { log } from '@clack/prompts'
import { PRESETS } from '../../models/presets.ts'
import { type Profile, readProfiles } from '../../models/profiles.ts'
import { oneLine } from '../../text/clip.ts'
import { failed } from '../checks/finding.ts'
import { explainFault, namesOffered, tryBuiltIn } from '../checks/models.ts'
import type { Interview } from './interview.ts'
import { keyGoesTo } from './model.ts'

const COMPATIBLE = 'compatible'

const VENDORS: Record<string, string> = {
  doubao: 'Doubao 豆包',
  moonshot: 'Moonshot Kimi',
  qwen: 'Qwen 通义千问',
  siliconflow: 'SiliconFlow 硅基流动',
  zhipu: 'Zhipu 智谱',
}

/** The main model alone, which may have no name yet. */
function mainOf(interview: Interview) {
  const checkup = interview.checkup(/^MODEL_(?!FALLBACKS|CHOICES)/)
  const [profile] = readProfiles({ MODEL_NAME: '-', ...checkup.settings }, {})
  return [checkup, profile as Profile] as const
}

function choiceIn(interview: Interview): string {
  const provider = interview.get('MODEL_PROVIDER')?.toLowerCase() ?? 'openai'
  return provider === 'openai' && interview.get('MODEL_BASE_URL') ? COMPATIBLE : provider
}

async function askConnection(interview: Interview, choice: string): Promise<void> {
  const { speak } = interview
  const keyWentTo = keyGoesTo(interview.environment.values)
  const provider = choice === COMPATIBLE ? 'openai' : choice
  const usual = choice === COMPATIBLE ? undefined : PRESETS.get(provider)?.baseUrl
  if (choice !== choiceIn(interview)) interview.set('MODEL_BASE_URL')
  interview.set('MODEL_PROVIDER', provider)
  const url = await interview.askFor('MODEL_BASE_URL', speak('apiAddress'), { fallback: usual })
  if (url === usual) interview.set('MODEL_BASE_URL')
  // A key is never sent to another server than the one it was given for.
  if (keyGoesTo(interview.environment.values) !== keyWentTo)
    for (const name of ['MODEL_API_KEY', 'MODEL_NAME']) interview.set(name)
  await interview.askFor('MODEL_API_KEY', speak('apiKey'), { fallback: '' })
}

/** Gives why the key or the address is of no use, if the list of models shows that already. */
async function askName(interview: Interview) {
  const { asker, speak } = interview
  const [checkup, profile] = mainOf(interview)
  let names: string[] = []
  try {
    names = (await namesOffered(checkup, profile)).map((name) => oneLine(name, 200)).sort()
  } catch (error) {
    const { isHopeless, text, advice } = explainFault(checkup, { ...profile, name: profile.provider }, error)
    if (isHopeless) return failed(text, advice)
  }
  const present = interview.get('MODEL_NAME')
  if (names.length)
    return interview.set(
      'MODEL_NAME',
      await asker.search(speak('pickModel'), [...new Set([...(present ? [present] : []), ...names])], present),
    )
  log.info(speak('noList'))
  await interview.askFor('MODEL_NAME', speak('modelName'))
}

export async function askModel(interview: Interview): Promise<void> {
  const { asker, speak } = interview
  const present = interview.get('MODEL_NAME')
  let choice = present ? 'keep' : COMPATIBLE
  const pick = (first: { value: string; label: string }[], last: typeof first) =>
    asker.select(
      speak('provider'),
      [
        ...first,
        { value: COMPATIBLE, label: speak('compatible') },
        ...[...PRESETS].map(([value, { baseUrl }]) => ({
          value,
          label: VENDORS[value] ?? value,
          hint: new URL(baseUrl).host,
        })),
        ...last,
      ],
      choice,
    )
  choice = await (present
    ? pick([{ value: 'keep', label: speak('keep', { value: present }) }], [])
    : pick([], [{ value: 'keep', label: speak('noModel') }]))
  if (choice === 'keep') return

  let rounds = 0
  let needsName = true
  await interview.settle({
    async ask() {
      if (rounds++) choice = await pick([], [])
      await askConnection(interview, choice)
      needsName = true
    },
    async check() {
      const fault = needsName && (await askName(interview))
      if (fault) return [fault]
      needsName = false
      return [await tryBuiltIn(...mainOf(interview))]
    },
    proxy: 'MODEL_PROXY',
  })
  if (!interview.get('MODEL_NAME')) await interview.askFor('MODEL_NAME', speak('modelName'))
}
