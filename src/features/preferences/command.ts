import { locale } from '../../config/fields.ts'
import { oneLine } from '../../text/clip.ts'
import { defineStrings, type Translator } from '../../text/strings.ts'
import type { Toolbox } from '../../toolbox/toolbox.ts'
import type { Caller, CommandSpec } from '../commands/commands.ts'
import type { Chosen, Preferences } from './preferences.ts'

const LONGEST_PERSONA = 2000
const ADMINS_FACTOR = 10

const strings = defineStrings('chat', {
  en: {
    state: 'Persona: {persona}\nLanguage: {locale}\nTalkativeness: {talk}\nFolders switched off: {off}',
    none: 'none',
    usage:
      'Admins can change these: {prefix}chat persona TEXT, {prefix}chat language en|zh-CN, {prefix}chat talk 0.05, ' +
      '{prefix}chat tools on|off FOLDER. "default" undoes one. {prefix}models changes the model.',
    adminsOnly: "Only an admin can change this chat's settings.",
    tooLong: 'A persona may have {most} characters.',
    badTalk: 'Talkativeness is a number from 0 to {most}.',
    noFolder: 'There is no folder named {name}. {prefix}tools lists them.',
  },
  'zh-CN': {
    state: '人设：{persona}\n语言：{locale}\n活跃度：{talk}\n已关闭的工具文件夹：{off}',
    none: '无',
    usage:
      '管理员可以修改：{prefix}chat persona 内容、{prefix}chat language en|zh-CN、{prefix}chat talk 0.05、' +
      '{prefix}chat tools on|off 文件夹。填 default 可恢复默认。换模型请用 {prefix}models。',
    adminsOnly: '只有管理员可以修改本群的设置。',
    tooLong: '人设最多 {most} 个字符。',
    badTalk: '活跃度是 0 到 {most} 之间的数字。',
    noFolder: '没有名为 {name} 的文件夹。发送 {prefix}tools 可以查看列表。',
  },
})

export function chatCommand(
  parts: { preferences: Preferences; toolbox: Toolbox; probability: number },
  translate: Translator,
): CommandSpec {
  const { preferences, toolbox, probability } = parts
  const speak = translate(strings)

  function show({ chat }: Caller): string {
    const { persona, talkativeness = probability, foldersOff = [] } = preferences.of(chat)
    return speak('state', {
      persona: persona ? oneLine(persona, 200) : speak('none'),
      locale: preferences.localeOf(chat),
      talk: talkativeness,
      off: foldersOff.join(', ') || speak('none'),
    })
  }

  /** Gives the changes, or the reply that says what is wrong. */
  function read({ chat, role }: Caller, what: string, words: string[]): Chosen | string {
    const value = words.join(' ')
    const isDefault = value.toLowerCase() === 'default'
    if (what === 'persona' && value) {
      return value.length > LONGEST_PERSONA
        ? speak('tooLong', { most: LONGEST_PERSONA })
        : { persona: isDefault ? undefined : value }
    }
    if (what === 'language' && (isDefault || locale.safeParse(value).success))
      return { locale: locale.safeParse(value).data }
    if (what === 'talk' && value) {
      // The operator pays, so an admin can only go so far beyond what the operator chose.
      const most = role === 'superuser' ? 1 : Math.min(1, Number((probability * ADMINS_FACTOR).toPrecision(6)))
      if (isDefault) return { talkativeness: undefined }
      return Number(value) >= 0 && Number(value) <= most ? { talkativeness: Number(value) } : speak('badTalk', { most })
    }
    if (what !== 'tools') return speak('usage')
    if (isDefault) return { foldersOff: undefined }
    const wish = words[0]?.toLowerCase()
    const typed = words.slice(1).join(' ')
    if ((wish !== 'on' && wish !== 'off') || !typed) return speak('usage')
    const { foldersOff = [] } = preferences.of(chat)
    const name = [...toolbox.switches(), ...foldersOff.map((name) => ({ typed: name, name }))].find(
      (known) => known.typed.toLowerCase() === typed.toLowerCase(),
    )?.name
    if (!name) return speak('noFolder', { name: oneLine(typed, 40) })
    return { foldersOff: [...foldersOff.filter((other) => other !== name), ...(wish === 'off' ? [name] : [])] }
  }

  return {
    name: 'chat',
    about: {
      en: "Show or change this chat's persona, language, talkativeness and tools",
      'zh-CN': '查看或修改本群的人设、语言、活跃度和工具',
    },
    run(caller, [what, ...words]) {
      if (!what) return `${show(caller)}\n${speak('usage')}`
      if (caller.role === 'member') return speak('adminsOnly')
      const changes = read(caller, what.toLowerCase(), words)
      if (typeof changes === 'string') return changes
      preferences.change(caller.chat, changes)
      return preferences.speakingIn(caller.chat, () => show(caller))
    },
  }
}
