import { splitList } from '../../config/fields.ts'
import { isDirect } from '../../history/chats.ts'
import { oneLine } from '../../text/clip.ts'
import type { Speak } from '../../text/strings.ts'
import type { Caller, CommandSpec } from '../commands/commands.ts'
import type { Approvals } from './approvals.ts'
import { signatureOf } from './audit.ts'
import { describeApproval } from './review.ts'
import type { RightsWord } from './strings.ts'

const MOST_LISTED = 10

/** Only a superuser's direct chat shows what was asked in others. */
export const seesAllChats = ({ chat, role }: Caller): boolean => role === 'superuser' && isDirect(chat)

export function approveCommands(approvals: Approvals, speak: Speak<RightsWord>): CommandSpec[] {
  function list(caller: Caller): string {
    const lines = approvals
      .waiting()
      .filter(({ chat }) => chat === caller.chat || seesAllChats(caller))
      .slice(0, MOST_LISTED)
      .flatMap((approval) => [
        ...(approval.chat === caller.chat ? [] : [speak('inChat', { chat: approval.chat.sessionId })]),
        describeApproval(speak, approval),
      ])
    return lines.length ? [...lines, speak('sayWhich')].join('\n') : speak('nothingWaits')
  }

  const answer = (ending: 'approved' | 'denied') => (caller: Caller, words: string[]) => {
    if (caller.role !== 'superuser') return speak('superusersOnly')
    const here = approvals.waiting().filter(({ chat }) => chat === caller.chat)
    const named = splitList(words.join(',').normalize('NFKC'))
    const ids = named.length ? named : here.length === 1 ? here.map(({ id }) => String(id)) : []
    const by = signatureOf(caller.chat, caller.message)
    const replies = ids.slice(0, MOST_LISTED).map((word) => {
      const id = Number(/^#?(\d+)[.。!]?$/.exec(word)?.[1])
      return approvals.decide(id, ending, by)
        ? speak('answered', { id, ending: speak(ending) })
        : speak('notWaiting', { id: oneLine(word, 20) })
    })
    return replies.join('\n') || list(caller)
  }

  return [
    {
      name: 'approve',
      about: { en: '[ID]: let a waiting call run (superusers)', 'zh-CN': '[编号]：批准等待中的调用（超级用户）' },
      run: answer('approved'),
    },
    {
      name: 'deny',
      about: { en: '[ID]: turn a waiting call down (superusers)', 'zh-CN': '[编号]：拒绝等待中的调用（超级用户）' },
      run: answer('denied'),
    },
  ]
}
