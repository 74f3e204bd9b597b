import { type Chat, isDirect } from '../../history/chats.ts'
import type { Endpoint } from '../../models/endpoint.ts'
import type { Profile } from '../../models/profiles.ts'
import type { Choice, Roster } from '../../models/roster.ts'
import { oneLine } from '../../text/clip.ts'
import { defineStrings, type Translator } from '../../text/strings.ts'
import type { Caller, CommandSpec } from '../commands/commands.ts'
import type { ModelChoices } from './choices.ts'

const MOST_LISTED = 40

const strings = defineStrings('models', {
  en: {
    line: '{mark} {id}: {name} ({provider})',
    down: '{line}, down',
    because: '{line}: {cause}',
    howToSwitch: 'Switch with {prefix}provider NAME.',
    current: 'The model here is {name}, from the profile {id}.',
    switched: 'The model here is now {name}, from the profile {id}.',
    switchedAll: 'Chats with no choice of their own now use {name}, from the profile {id}.',
    noProfile: 'No such profile can hold a chat. {prefix}provider lists them.',
    adminsOnly: 'Only an admin can switch the model.',
    superusersOnly: 'Only a superuser can make that switch.',
    offered: 'Its provider offers: {names}\nSwitch with {prefix}models NAME, or search with part of a name.',
    notOffered: 'The provider offers no model of that name. {prefix}models lists them.',
    noList: "I couldn't get its provider's list of models.",
    more: '{names} and {count} more',
  },
  'zh-CN': {
    line: '{mark} {id}：{name}（{provider}）',
    down: '{line}，暂不可用',
    because: '{line}：{cause}',
    howToSwitch: '发送 {prefix}provider 名称 可以切换。',
    current: '这里的模型是 {name}，来自配置 {id}。',
    switched: '这里的模型已切换为 {name}，来自配置 {id}。',
    switchedAll: '没有单独设置的会话现在使用 {name}，来自配置 {id}。',
    noProfile: '没有这个可用于对话的配置。{prefix}provider 可以列出全部。',
    adminsOnly: '只有管理员可以切换模型。',
    superusersOnly: '只有超级用户可以这样切换。',
    offered: '该服务商提供：{names}\n发送 {prefix}models 名称 可以切换，写名称的一部分可以搜索。',
    notOffered: '服务商没有这个模型。{prefix}models 可以列出全部。',
    noList: '没能取得该服务商的模型列表。',
    more: '{names} 等，另有 {count} 个',
  },
})

interface Parts {
  roster: Roster
  choices: ModelChoices
  /** The profiles that admins may pick. */
  openToAdmins: string[]
  /** Gives nothing if the provider has no list. */
  listModels(profile: Profile): Promise<string[] | undefined>
}

export function modelCommands(
  { roster, choices, openToAdmins, listModels }: Parts,
  translate: Translator,
): CommandSpec[] {
  const speak = translate(strings)
  const inUse = (key: 'current' | 'switched', chat: Chat) => {
    const { id, name } = roster.chosenIn(chat).profile
    return speak(key, { id, name })
  }

  function describe({ profile: { id, name, provider }, outage }: Endpoint, { chat, role }: Caller): string {
    const mark = roster.chosenIn(chat).profile.id === id ? '✓' : '·'
    const line = speak('line', { mark, id, name, provider })
    if (!outage) return line
    // The cause may name an address, which is nothing for a group.
    const showsCause = role === 'superuser' && isDirect(chat)
    const down = speak('down', { line })
    return showsCause ? speak('because', { line: down, cause: oneLine(outage.message, 200) }) : down
  }

  function choose({ chat, role }: Caller, choice: Choice | undefined): string {
    if (role === 'member') return speak('adminsOnly')
    if (role === 'admin' && !(choice && openToAdmins.includes(choice.profile))) return speak('superusersOnly')
    choices.set(chat, choice)
    return inUse('switched', chat)
  }

  function provider(caller: Caller, words: string[]): string {
    const [id, scope] = words.map((word) => word.toLowerCase())
    if (!id) {
      const lines = roster.all().map((endpoint) => describe(endpoint, caller))
      return [...lines, ...(lines.length > 1 ? [speak('howToSwitch')] : [])].join('\n')
    }
    const profile = roster.choosable(id)?.profile
    if (!profile) return id === 'default' ? choose(caller, undefined) : speak('noProfile')
    if (scope !== 'all') return choose(caller, { profile: id, model: null })
    if (caller.role !== 'superuser') return speak('superusersOnly')
    choices.set(undefined, { profile: id, model: null })
    return speak('switchedAll', { id, name: profile.name })
  }

  function listOf(names: string[]): string {
    const shown = names
      .slice(0, MOST_LISTED)
      .map((name) => oneLine(name, 80))
      .join(', ')
    const count = names.length - MOST_LISTED
    return speak('offered', { names: count > 0 ? speak('more', { names: shown, count }) : shown })
  }

  async function models(caller: Caller, [wish]: string[]): Promise<string> {
    const { chat, role } = caller
    const { profile } = roster.chosenIn(chat)
    const configured = wish ? roster.matching(wish) : []
    const named = configured.find((endpoint) => endpoint.profile.id === profile.id) ?? configured[0]
    if (named) return choose(caller, { profile: named.profile.id, model: null })
    if (role !== 'superuser') return wish ? speak('superusersOnly') : inUse('current', chat)

    const offered = await listModels(profile)
    if (!wish) return `${inUse('current', chat)}\n${offered?.length ? listOf(offered) : speak('noList')}`
    const model = offered?.length ? offered.find((name) => name.toLowerCase() === wish.toLowerCase()) : wish
    if (model) return choose(caller, { profile: profile.id, model })
    const alike = offered?.filter((name) => name.toLowerCase().includes(wish.toLowerCase()))
    return alike?.length ? listOf(alike) : speak('notOffered')
  }

  return [
    {
      name: 'provider',
      about: {
        en: '[name]: list the model profiles, or switch this chat to one',
        'zh-CN': '[名称]：列出模型配置，或切换这里的配置',
      },
      run: provider,
    },
    {
      name: 'models',
      about: { en: "[name]: show this chat's model, or switch it", 'zh-CN': '[名称]：查看或切换这里的模型' },
      run: models,
    },
  ]
}
