import type { AgentResult } from '../agent/run.ts'
import type { Outbox } from '../chat/outbox.ts'
import type { Messages } from '../history/messages.ts'
import type { Logger } from '../sdk/koishi.ts'
import { messageOf, Refusal } from '../text/errors.ts'
import type { Speak } from '../text/strings.ts'
import type { Span } from '../trace/span.ts'
import type { Hold } from './gate.ts'
import type { Outcome, TurnRecord } from './records.ts'
import type { Notice } from './strings.ts'
import { isBackstage, type Work } from './work.ts'

interface Parts {
  messages: Messages
  outbox: Outbox
  logger: Logger
  notice: Speak<Notice>
}

/** Queues a turn's last word, if it has one, and names its outcome. */
export class Replies {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  toResult(
    turn: TurnRecord,
    { stoppedBy, span }: Work,
    { text, stop, error }: AgentResult,
    hasAnswered: boolean,
  ): Outcome {
    if (error instanceof Refusal) {
      if (error.notice) this.#send(turn, span, error.notice, 'notice')
      return `${error.notice ? 'notice' : 'held'}: ${error.rule}`
    }
    if (stop === 'error' && !stoppedBy)
      this.#parts.logger.error('No answer in %s: %s', turn.chat.sessionId, messageOf(error))
    if (text.trim()) this.#send(turn, span, text, 'self')
    if (text.trim() || hasAnswered) return 'answered'
    const notice = stoppedBy ? 'timeout' : stop === 'limit' ? 'limit' : stop === 'error' ? 'failed' : 'empty'
    return this.toHold(turn, span, { rule: notice, notice })
  }

  toHold(turn: TurnRecord, span: Span, { rule, notice }: Hold): Outcome {
    if (notice)
      this.#send(turn, span, this.#parts.notice(notice), 'notice', notice === 'expired' || notice === 'crashed')
    return `${notice ? 'notice' : 'held'}: ${rule}`
  }

  #send(
    { origin, chat, askedAt, userId }: TurnRecord,
    span: Span,
    text: string,
    kind: 'self' | 'notice',
    isLate = false,
  ): void {
    const { messages, outbox } = this.#parts
    if (isBackstage(origin)) return
    // A program reads the result, and nobody is owed an apology for a remark.
    if (kind === 'notice' && (origin === 'program' || origin === 'remark')) return
    const needsQuote = askedAt !== null && (isLate || messages.othersSpokeAfter(chat, askedAt, userId))
    const seq = outbox.enqueue(chat, text, {
      kind,
      quote: needsQuote ? messages.at(chat, askedAt)?.platformId : undefined,
    })
    // The outbox logs a refusal.
    span
      .child('send', kind === 'self' ? 'reply' : 'notice', { seq })
      .during(outbox.delivery(chat, seq))
      .catch(() => {})
  }
}
