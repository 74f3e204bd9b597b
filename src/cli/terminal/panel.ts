import { agentStrings } from '../../features/agents/commands.ts'
import { accountsOf } from '../../features/budget/ledger.ts'
import { figure } from '../../features/budget/strings.ts'
import type { Chat } from '../../history/chats.ts'
import type { Host } from '../../host.ts'
import type { Locale } from '../../sdk/context.ts'
import { oneLine } from '../../text/clip.ts'
import type { Speak } from '../../text/strings.ts'
import type { Span } from '../../trace/span.ts'
import type { Work } from '../../turn/work.ts'
import type { Section } from './screen.ts'
import type { Word } from './strings.ts'

const MOST_LABEL = 60
const MOST_ARGUMENTS = 120
const MOST_APPROVALS = 3
const MOST_ENDED = 3

interface Parts {
  host: Host
  chat: Chat
  userId: string
  locale: Locale
  speak: Speak<Word>
  redact(text: string): string
}

function section({ speak }: Parts, title: Word, lines: string[]): Section {
  return lines.length ? { title: speak(title), lines } : { title: speak(title), lines: [speak('none')], state: 'idle' }
}

const brief = ({ redact }: Parts, text: string, length = MOST_LABEL) => oneLine(redact(text), length)

function timed(parts: Parts, label: string, { startedAt }: Span): string {
  return `${parts.speak('seconds', { seconds: Math.floor((Date.now() - startedAt) / 1000) })} ${brief(parts, label)}`
}

/** What a turn, job or subagent is doing now. */
function stepsOf(parts: Parts, { span, tasks, isWaiting }: Work): string[] {
  const steps = span.children
    .filter(({ kind, endedAt }) => endedAt === undefined && (kind === 'tool' || kind === 'model'))
    .map((step) => timed(parts, step.kind === 'model' ? parts.speak('thinking') : step.name, step))
  const waits = isWaiting ? [agentStrings[parts.locale].waiting] : []
  return [...steps, ...waits, ...[...tasks].map(({ label }) => brief(parts, label))].map((line) => `  ${line}`)
}

function approvals(parts: Parts): Section {
  const { host, speak } = parts
  const waiting = host.parts.approvals.waiting()
  if (!waiting.length) return section(parts, 'approvals', [])
  const lines = waiting
    .slice(0, MOST_APPROVALS)
    .flatMap(({ id, chat, userName, tool, args }) => [
      [`#${id} ${tool}`, brief(parts, userName, 20), ...(chat === parts.chat ? [] : [chat.sessionId])].join(' · '),
      `  ${brief(parts, args, MOST_ARGUMENTS)}`,
    ])
  return {
    title: `${speak('approvals')} (${waiting.length})`,
    lines: [speak('approvalKeys'), ...lines],
    state: 'urgent',
  }
}

function budget({ host, chat, userId, speak }: Parts): Section {
  const { budgets, ledger } = host.parts
  const lines = accountsOf(chat, userId).map((account) => {
    const limit = budgets.limitOf(account)
    return `${speak(account.kind)} ${figure(ledger.tokensOf(account))} / ${limit ? figure(limit) : '∞'}`
  })
  return { title: speak('budget'), lines: lines.reverse() }
}

function activity(parts: Parts): Section {
  const works = parts.host.parts.activity.all().filter(({ span }) => span.kind !== 'subagent')
  const lines = works.flatMap((work) => [
    `${work.about.id} ${timed(parts, work.about.label, work.span)}`,
    ...stepsOf(parts, work),
  ])
  return section(parts, 'activity', lines)
}

function subagents(parts: Parts): Section {
  const { activity, subagents } = parts.host.parts
  const works = activity.all().filter(({ span }) => span.kind === 'subagent')
  const lines = subagents
    .list()
    .slice(0, works.length + MOST_ENDED)
    .flatMap(({ id, name, state, task }) => [
      [name, agentStrings[parts.locale][state], brief(parts, task)].join(' · '),
      ...works.filter(({ about }) => about.id === id && state === 'running').flatMap((work) => stepsOf(parts, work)),
    ])
  return { ...section(parts, 'subagents', lines), ...(!works.length && { state: 'idle' }) }
}

/** What the full screen shows beside the conversation, the most pressing first. */
export const sectionsOf = (parts: Parts): Section[] => [approvals, budget, activity, subagents].map((of) => of(parts))
