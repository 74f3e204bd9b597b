import { isDirect } from '../../history/chats.ts'
import { oneLine } from '../../text/clip.ts'
import { defineStrings, type Translator } from '../../text/strings.ts'
import type { Caller, CommandSpec } from '../commands/commands.ts'
import { ALL_TRIGGERS, type TriggerChoices, wholeChat } from './choices.ts'
import type { Triggers } from './triggers.ts'

const strings = defineStrings('proactive', {
  en: {
    none: 'Nothing here writes to people unasked.',
    on: 'on',
    off: 'off',
    groupsOnly: 'in groups only',
    offHere: '{state} (off in this group)',
    usage:
      '{prefix}proactive on|off [NAME] is for you, direct messages included. Admins: {prefix}proactive group on|off [NAME]',
    unknown: 'There is no trigger named {name}.',
    adminsOnly: "Only a group's admin can choose for the group.",
  },
  'zh-CN': {
    none: '这里没有会主动发消息的功能。',
    on: '已开启',
    off: '已关闭',
    groupsOnly: '仅限群内',
    offHere: '{state}（本群已关闭）',
    usage: '{prefix}proactive on|off [名称] 只对你自己生效，包括私聊。管理员：{prefix}proactive group on|off [名称]',
    unknown: '没有名为 {name} 的主动消息。',
    adminsOnly: '只有群管理员可以替全群设置。',
  },
})

export function proactiveCommand(triggers: Triggers, choices: TriggerChoices, translate: Translator): CommandSpec {
  const speak = translate(strings)

  function list({ chat, userId }: Caller): string {
    const lines = triggers.list().map(({ key, trigger: { name, description } }) => {
      const choice = choices.get(key, { platform: chat.platform, userId })
      const state = speak(choice === undefined ? 'groupsOnly' : choice ? 'on' : 'off')
      const shown = choices.get(key, wholeChat(chat)) === false ? speak('offHere', { state }) : state
      return [name, shown, description].filter(Boolean).join(' · ')
    })
    return lines.length ? [...lines, speak('usage')].join('\n') : speak('none')
  }

  return {
    name: 'proactive',
    about: {
      en: 'on | off [NAME]: choose what may write to you unasked',
      'zh-CN': 'on | off [名称]：选择哪些功能可以主动找你',
    },
    run(caller, given) {
      const { chat, userId, role } = caller
      const words = given.map((word) => word.toLowerCase())
      const isForGroup = words[0] === 'group'
      const [wish, name] = words.slice(Number(isForGroup))
      if (wish !== 'on' && wish !== 'off') return list(caller)
      if (isForGroup && (role === 'member' || isDirect(chat))) return speak('adminsOnly')
      const named = triggers.list().filter(({ trigger }) => trigger.name.toLowerCase() === name)
      if (name && !named.length) return speak('unknown', { name: oneLine(name, 40) })
      const chooser = isForGroup ? wholeChat(chat) : { platform: chat.platform, userId }
      for (const key of name ? named.map(({ key }) => key) : [ALL_TRIGGERS]) choices.set(key, chooser, wish === 'on')
      return list(caller)
    },
  }
}
