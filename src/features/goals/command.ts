import type { Chat } from '../../history/chats.ts'
import type { Speak } from '../../text/strings.ts'
import type { Caller, CommandSpec } from '../commands/commands.ts'
import type { GoalLimits, Goals } from './goals.ts'
import type { Goal, GoalRecords } from './records.ts'
import { describeGoal, type GoalWord } from './strings.ts'

const MOST_CHARACTERS = 2000
const MOST_AT_WORK = 3

interface Parts {
  goals: Goals
  records: GoalRecords
  limits: GoalLimits
  /** Gives the notice for someone who asks too often, and counts this time. */
  tooFast(caller: Caller): string | undefined
}

export function goalCommand({ goals, records, limits, tooFast }: Parts, speak: Speak<GoalWord>): CommandSpec {
  function show(shown: Goal[]): string {
    const spent = ({ steps, tokens }: Goal) =>
      speak('spent', { steps, tokens, mostSteps: limits.steps, mostTokens: limits.tokens })
    return shown.map((goal) => `${describeGoal(speak, goal)}\n${spent(goal)}`).join('\n\n') || speak('none')
  }

  function clear(cleared: Goal[]): string {
    for (const goal of cleared) goals.clear(goal)
    return speak(cleared.length ? 'cleared' : 'nothingToClear')
  }

  const atWorkIn = (chat: Chat) => records.list(chat).filter(({ state }) => state === 'working')

  function objection(caller: Caller): string | undefined {
    if (!caller.chat.enabled) return speak('off')
    return atWorkIn(caller.chat).length >= MOST_AT_WORK ? speak('tooMany', { most: MOST_AT_WORK }) : tooFast(caller)
  }

  function resume(caller: Caller, own: Goal | undefined): string {
    if (!own || own.state === 'working' || own.state === 'done') return speak('nothingToResume')
    const refusal = objection(caller)
    if (refusal) return refusal
    goals.resume(own)
    return speak('resumed')
  }

  function begin(caller: Caller, own: Goal | undefined): string {
    const { chat, userId, message } = caller
    // As the history has it: with its lines, and with people by name, where a command's words have Koishi's markup.
    const text = message.text.replace(/^.*?(?<!@)goal\S*\s*/is, '')
    if (own && own.state !== 'done') return speak('hasOne')
    if (text.length > MOST_CHARACTERS) return speak('tooLong', { most: MOST_CHARACTERS })
    const refusal = objection(caller)
    if (refusal) return refusal
    goals.begin({ chat, userId, userName: message.userName, askedAt: message.seq, depth: 0, isUnasked: false }, text)
    return speak('begun')
  }

  return {
    name: 'goal',
    about: {
      en: 'TEXT | resume | clear: give me a goal to work on in the background',
      'zh-CN': '内容 | resume | clear：给我一个目标，我会在后台完成',
    },
    run(caller, words) {
      const { chat, userId, role } = caller
      const all = records.list(chat)
      const own = all.find((goal) => goal.userId === userId)
      const verb = words.join(' ').toLowerCase()
      if (!verb || verb === 'status') return show(own ? [own] : atWorkIn(chat))
      if (verb === 'clear') return clear(own ? [own] : role === 'member' ? [] : all)
      return verb === 'resume' ? resume(caller, own) : begin(caller, own)
    },
  }
}
