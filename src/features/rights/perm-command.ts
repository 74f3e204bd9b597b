import { splitList } from '../../config/fields.ts'
import { oneLine } from '../../text/clip.ts'
import { matcherOf } from '../../text/globs.ts'
import type { Speak } from '../../text/strings.ts'
import type { Zone } from '../../time/zone.ts'
import type { Caller, CommandSpec } from '../commands/commands.ts'
import type { Approvals } from './approvals.ts'
import { seesAllChats } from './approve-commands.ts'
import { type Audit, type Decision, signatureOf } from './audit.ts'
import { isLooser, LEVELS, type Level, type Levels } from './levels.ts'
import { type Limit, type Limits, ROLES } from './limits.ts'
import { describeApproval } from './review.ts'
import type { RightsWord } from './strings.ts'

const MOST_LOGGED = 15

interface Parts {
  levels: Levels
  limits: Limits
  approvals: Approvals
  audit: Audit
  zone: Zone
  folderNames(): string[]
  onLimitsChanged(): void
}

export function permCommand(parts: Parts, speak: Speak<RightsWord>): CommandSpec {
  const { levels, limits, approvals, audit, zone } = parts
  const record = ({ chat, message }: Caller, action: 'level' | 'limit', subject: string) =>
    audit.add({ chat, action, subject, askedBy: null, decidedBy: signatureOf(chat, message) })

  function show({ chat }: Caller): string {
    const waiting = approvals.waiting().filter((approval) => approval.chat === chat)
    return [speak(levels.in(chat)), ...waiting.map((one) => describeApproval(speak, one)), speak('usage')].join('\n')
  }

  function setLevel(caller: Caller, level: Level | null): string {
    const { chat, role } = caller
    if (role === 'member') return speak('adminsOnly')
    const most = levels.mostIn(chat)
    if (role === 'admin' && level && isLooser(level, most)) return speak('tooLoose', { level: most })
    levels.set(chat, level, role)
    record(caller, 'level', levels.in(chat))
    return speak(levels.in(chat))
  }

  function logLine({ time, chat, action, subject, askedBy, decidedBy }: Decision, caller: Caller): string {
    return [
      speak('logLine', { time: zone.stamp(time), action: speak(action), subject: oneLine(subject, 120) }),
      chat !== caller.chat && chat.sessionId,
      askedBy && speak('askedBy', { who: oneLine(askedBy, 80) }),
      decidedBy && speak('decidedBy', { who: oneLine(decidedBy, 80) }),
    ]
      .filter(Boolean)
      .join(' · ')
  }

  function log(caller: Caller): string {
    if (caller.role === 'member') return speak('adminsOnly')
    const decisions = audit.latest(MOST_LOGGED, seesAllChats(caller) ? undefined : caller.chat)
    return decisions.map((decision) => logLine(decision, caller)).join('\n') || speak('emptyLog')
  }

  function limitLine({ name, role, chats }: Limit, caller: Caller): string {
    const named = seesAllChats(caller) ? chats.join(', ') : speak('chatCount', { count: chats.length })
    return speak('limitLine', { name, role: speak(role), chats: chats.length ? named : speak('everyChat') })
  }

  const listLimits = (caller: Caller) =>
    limits
      .all()
      .map((limit) => limitLine(limit, caller))
      .join('\n') || speak('noLimits')

  /** A role replaces the one before, and a chat joins those before. */
  function addLimit(caller: Caller, name: string, words: string[]): string {
    const { role = 'member', chats = [] } = limits.all().find((limit) => limit.name === name) ?? {}
    const limit = { name, role, chats: [...chats] }
    for (const word of words.flatMap(splitList)) {
      const named = ROLES.find((one) => [one, `${one}s`].includes(word.toLowerCase()))
      const chat =
        word.toLowerCase() === 'here' ? caller.chat.sessionId : word.replace(/^\w+/, (it) => it.toLowerCase())
      if (named) limit.role = named
      else if (!/^[\w-]+:\S+$/.test(chat)) return speak('badLimit', { word: oneLine(word, 40) })
      else if (!limit.chats.includes(chat)) limit.chats.push(chat)
    }
    limits.set(limit)
    record(caller, 'limit', [name, ...words].join(' '))
    parts.onLimitsChanged()
    const isFolder = parts.folderNames().some(matcherOf([name]))
    return [limitLine(limit, caller), ...(isFolder ? [] : [speak('notAFolder')])].join('\n')
  }

  function removeLimit(caller: Caller, name: string): string {
    if (!limits.all().some((limit) => limit.name === name)) return speak('noSuchLimit', { name: oneLine(name, 40) })
    limits.remove(name)
    record(caller, 'limit', `${name} none`)
    parts.onLimitsChanged()
    return listLimits(caller)
  }

  return {
    name: 'perm',
    about: {
      en: 'Show or set which tools may run here, and see past decisions',
      'zh-CN': '查看或设置这里可以使用哪些工具，以及审批记录',
    },
    run(caller, words) {
      const [verb, name] = words.map((word) => word.toLowerCase())
      const level = LEVELS.find((one) => one === verb)
      if (level || verb === 'default') return setLevel(caller, level ?? null)
      if (verb === 'log') return log(caller)
      if (verb !== 'limit' && verb !== 'unlimit') return show(caller)
      if (caller.role !== 'superuser') return speak('superusersOnly')
      if (!name) return listLimits(caller)
      if (verb === 'unlimit') return removeLimit(caller, name)
      return words.length > 2 ? addLimit(caller, name, words.slice(2)) : speak('usage')
    },
  }
}
