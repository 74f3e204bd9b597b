import type { Chat } from '../../history/chats.ts'
import type { People } from '../../history/people.ts'
import { Refusal } from '../../text/errors.ts'
import type { Speak } from '../../text/strings.ts'
import type { Zone } from '../../time/zone.ts'
import type { Caller, CommandSpec } from '../commands/commands.ts'
import { describeProfile, sourceOf } from './describe.ts'
import type { Facts, StoredFact } from './facts.ts'
import type { Keeper } from './keeper.ts'
import type { Profiles } from './profiles.ts'
import type { MemoryString } from './strings.ts'

const PAGE_FACTS = 20

interface Parts {
  facts: Facts
  profiles: Profiles
  keeper: Keeper
  people: People
  zone: Zone
  speak: Speak<MemoryString>
  /** Gives false if it has to go on later. */
  erase(chat: Chat, userId: string, lastSeq: number): Promise<boolean>
}

const fold = (text: string) => text.normalize('NFKC').toLowerCase()

/** `/remember`, `/memory` and `/forget`. Each acts on its caller alone. */
export function memoryCommands(parts: Parts): CommandSpec[] {
  const { facts, profiles, keeper, zone, speak, erase } = parts
  const factsOf = ({ chat, userId }: Caller) => facts.about(chat, userId).sort((a, b) => a.number - b.number)

  function lineOf(chat: Chat, fact: StoredFact): string {
    const { number, text, updatedAt } = fact
    return speak('fact', { number, text, source: sourceOf(parts, chat, fact), day: zone.day(updatedAt) })
  }

  function remember({ chat, userId, message }: Caller, words: string[]): string {
    try {
      return speak('remembered', { number: keeper.remember(chat, userId, words.join(' '), [message.seq]).number })
    } catch (error) {
      if (error instanceof Refusal) return error.message
      throw error
    }
  }

  function show(caller: Caller, [wanted]: string[]): string {
    const { chat, userId } = caller
    const all = factsOf(caller)
    const pages = Math.ceil(all.length / PAGE_FACTS)
    const page = Math.max(1, Math.min(Math.floor(Number(wanted)) || 1, pages))
    const lines = all.slice((page - 1) * PAGE_FACTS, page * PAGE_FACTS).map((fact) => lineOf(chat, fact))
    if (pages > 1) lines.push(speak('more', { page, pages }))
    lines.push(...describeProfile(parts, chat, userId))
    return (lines.length ? [speak('heading'), ...lines, speak('forgetUsage')] : [speak('nothing')]).join('\n')
  }

  async function forget(caller: Caller, words: string[]): Promise<string> {
    const { chat, userId, message } = caller
    const wish = fold(words.join(' '))
    if (!wish) return speak('forgetUsage')
    if (wish === 'all' || wish === '全部')
      return speak((await erase(chat, userId, message.seq)) ? 'forgotAll' : 'erasingLater')
    if (wish === 'profile' || wish === '画像') {
      profiles.remove(chat, userId)
      return speak('forgotProfile')
    }
    const [, number] = /^#?(\d+)\.?$/.exec(wish) ?? []
    const fitting = factsOf(caller).filter((fact) =>
      number ? fact.number === Number(number) : fold(fact.text).includes(wish),
    )
    const fact = fitting.length > 1 ? fitting.find(({ text }) => fold(text) === wish) : fitting[0]
    if (!fitting.length) return `${speak('noSuchFact')}\n${speak('forgetUsage')}`
    if (!fact) return [speak('whichFact'), ...fitting.slice(0, PAGE_FACTS).map((one) => lineOf(chat, one))].join('\n')
    keeper.forget(chat, fact)
    return speak('forgotFact', { number: fact.number })
  }

  return [
    {
      name: 'remember',
      about: { en: 'TEXT: keep a fact about you', 'zh-CN': '内容：记住一件关于你的事' },
      run: remember,
    },
    { name: 'memory', about: { en: 'Show what I know about you', 'zh-CN': '查看我对你的了解' }, run: show },
    {
      name: 'forget',
      about: {
        en: 'NUMBER | WORDS | profile | all: forget one fact, your profile, or all your facts and messages',
        'zh-CN': '编号 | 关键词 | profile | all：忘记一条、你的画像，或你的全部记忆和消息',
      },
      run: forget,
    },
  ]
}
