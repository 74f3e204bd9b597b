import { defineStrings, type Translator } from '../../text/strings.ts'
import type { Zone } from '../../time/zone.ts'
import type { Caller, CommandSpec } from '../commands/commands.ts'
import { SessionFault, type Sessions } from './sessions.ts'

const MOST_LINES = 30

const strings = defineStrings('sessions', {
  en: {
    started: 'This is session {number}, with a fresh context. The history is kept: {prefix}sessions goes back to it.',
    archived: 'archived',
    usage:
      'Admins: {prefix}sessions switch|archive|delete NUMBER. Deleting erases its messages. {prefix}sessions all shows the archive too.',
    switch: 'We are back in session {number}.',
    archive: 'Session {number} is archived.',
    delete: 'Session {number} and its messages are deleted.',
    adminsOnly: 'Only an admin can do that, since it changes the context for everyone here.',
    unknown: 'There is no such session. {prefix}sessions lists them.',
    current: 'That is the current session. Say {prefix}new or switch to another first.',
    tooMany: 'This chat has too many sessions. Delete an old one first.',
  },
  'zh-CN': {
    started: '已开始第 {number} 个会话，上下文是全新的。历史仍然保留，用 {prefix}sessions 可以切回去。',
    archived: '已归档',
    usage:
      '管理员：{prefix}sessions switch|archive|delete 编号。删除会清除其中的消息。{prefix}sessions all 会同时显示已归档的会话。',
    switch: '已回到第 {number} 个会话。',
    archive: '第 {number} 个会话已归档。',
    delete: '第 {number} 个会话及其消息已删除。',
    adminsOnly: '这会改变所有人的上下文，所以只有管理员可以操作。',
    unknown: '没有这个会话。发送 {prefix}sessions 可以查看列表。',
    current: '这是当前会话。请先发送 {prefix}new，或切换到别的会话。',
    tooMany: '本群的会话太多了，请先删除一些旧的。',
  },
})

export function sessionCommands(sessions: Sessions, zone: Zone, translate: Translator): CommandSpec[] {
  const speak = translate(strings)

  async function asAdmin({ role }: Caller, change: () => string | Promise<string>): Promise<string> {
    try {
      return role === 'member' ? speak('adminsOnly') : await change()
    } catch (error) {
      if (error instanceof SessionFault) return speak(error.kind)
      throw error
    }
  }

  function list({ chat }: Caller, withArchive: boolean): string {
    const shown = sessions.list(chat).filter(({ isArchived }) => withArchive || !isArchived)
    const lines = shown
      .slice(-MOST_LINES)
      .map(({ number, title, isCurrent, isArchived, lastActive }) =>
        [
          `${isCurrent ? '▶ ' : ''}${number}`,
          title,
          lastActive && zone.stamp(lastActive.getTime()),
          isArchived && speak('archived'),
        ]
          .filter(Boolean)
          .join(' · '),
      )
    return [...lines, speak('usage')].join('\n')
  }

  return [
    {
      name: 'new',
      about: {
        en: '[TITLE]: start a fresh context, keeping the history (admins)',
        'zh-CN': '[标题]：开始全新的上下文，保留历史（管理员）',
      },
      run: (caller, words) =>
        asAdmin(caller, () => speak('started', { number: sessions.start(caller.chat, words.join(' ')) })),
    },
    {
      name: 'sessions',
      about: {
        en: "List, switch, archive or delete this chat's contexts",
        'zh-CN': '列出、切换、归档或删除本群的会话',
      },
      run(caller, [word = '', typed]) {
        const verb = word.toLowerCase()
        const number = Number(typed)
        if (verb !== 'switch' && verb !== 'archive' && verb !== 'delete') return list(caller, verb === 'all')
        return asAdmin(caller, async () => {
          await sessions[verb === 'switch' ? 'switchTo' : verb](caller.chat, number)
          return speak(verb, { number })
        })
      },
    },
  ]
}
