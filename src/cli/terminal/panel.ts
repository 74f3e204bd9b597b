import { accountsOf } from '../../features/budget/ledger.ts'
import { figure } from '../../features/budget/strings.ts'
import type { Chat } from '../../history/chats.ts'
import type { Host } from '../../host.ts'
import { oneLine } from '../../text/clip.ts'
import type { Speak } from '../../text/strings.ts'
import type { Span } from '../../trace/span.ts'
import type { Section } from './screen.ts'
import type { Word } from './strings.ts'

const MOST_LABEL = 60

interface Parts {
  host: Host
  chat: Chat
  userId: string
  speak: Speak<Word>
}

function activity({ host, speak }: Parts): Section {
  const timed = (label: string, { startedAt }: Span) =>
    `${speak('seconds', { seconds: Math.floor((Date.now() - startedAt) / 1000) })} ${oneLine(label, MOST_LABEL)}`
  const lines = host.parts.activity
    .all()
    .flatMap(({ about, span, tasks }) => [
      `${about.id} ${timed(about.label, span)}`,
      ...span.children
        .filter(({ kind, endedAt }) => endedAt === undefined && (kind === 'tool' || kind === 'model'))
        .map((step) => `  ${timed(step.kind === 'model' ? speak('thinking') : step.name, step)}`),
      ...[...tasks].map(({ label }) => `  ${oneLine(label, MOST_LABEL)}`),
    ])
  return section(speak('activity'), lines, speak)
}

function budget({ host, chat, userId, speak }: Parts): Section {
  const { budgets, ledger } = host.parts
  const lines = accountsOf(chat, userId).map((account) => {
    const limit = budgets.limitOf(account)
    return `${speak(account.kind)} ${figure(ledger.tokensOf(account))} / ${limit ? figure(limit) : '∞'}`
  })
  return { title: speak('budget'), lines: lines.reverse() }
}

const section = (title: string, lines: string[], speak: Speak<Word>): Section =>
  lines.length ? { title, lines } : { title, lines: [speak('nothing')], state: 'idle' }

/** What the full screen shows beside the conversation, the most pressing first. */
export const sectionsOf = (parts: Parts): Section[] => [budget(parts), activity(parts)]
