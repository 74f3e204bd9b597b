import type { Host } from '../../host.ts'
import { oneLine } from '../../text/clip.ts'
import { messageOf } from '../../text/errors.ts'
import type { Speak } from '../../text/strings.ts'
import type { Span } from '../../trace/span.ts'
import { type Room, TERMINAL } from './room.ts'
import type { Entry, Screen } from './screen.ts'
import type { Word } from './strings.ts'

const MOST_ARGUMENTS = 120
const MOST_RESULT = 160

interface Parts {
  host: Host
  room: Room
  screen: Screen
  speak: Speak<Word>
  redact(text: string): string
}

/** Follows the terminal's turns: their answers as they are written, and their tool calls. */
export class Progress {
  readonly #parts: Parts
  /** By request. */
  readonly #drafts = new Map<string, string>()
  readonly #open = new Set<Span>()

  constructor(parts: Parts) {
    this.#parts = parts
    const { host, screen } = parts
    const { tracer, turns } = host.parts
    tracer.on('start', (span) => span.subject.chat.platform === TERMINAL && this.#start(span))
    tracer.on('end', (span) => this.#open.delete(span) && this.#end(span))
    if (!screen.isLive) return
    // Any other turn may yet choose to stay silent.
    turns.streamOf = ({ chat, origin, requestId }) =>
      chat.platform === TERMINAL && origin === 'message' ? (piece) => this.#grow(requestId, piece) : undefined
  }

  underWay(): Entry[] {
    const { room, speak } = this.#parts
    return [...this.#open].flatMap((span): Entry[] => {
      const { chat, requestId } = span.subject
      if (span.kind === 'tool') return [{ kind: 'tool', text: `… ${this.#callOf(span)}` }]
      if (span.kind !== 'turn' || span.name !== 'message') return []
      const text = this.#draftOf(requestId)
      if (text) return [{ kind: 'bot', speaker: room.speakerIn(chat.channelId), text }]
      const isThinking = span.children.some(({ kind, endedAt }) => kind === 'model' && endedAt === undefined)
      return isThinking ? [{ kind: 'tool', text: `… ${speak('thinking')}` }] : []
    })
  }

  #grow(requestId: string, piece: string): void {
    const draft = this.#drafts.get(requestId)
    if (draft !== undefined) this.#drafts.set(requestId, draft + piece)
    this.#parts.screen.redraw()
  }

  /** Without its last word, which may be the start of a secret that can't be recognised yet. */
  #draftOf(requestId: string): string {
    const draft = this.#drafts.get(requestId) ?? ''
    let end = draft.length
    while (/[!-~]/.test(draft.charAt(end - 1))) end--
    return this.#parts.redact(draft.slice(0, end)).trim()
  }

  #start(span: Span): void {
    const { requestId } = span.subject
    if (span.kind === 'turn') this.#drafts.set(requestId, '')
    // What the model wrote beside a call is no part of its answer.
    else if (span.kind === 'tool' && this.#drafts.has(requestId)) this.#drafts.set(requestId, '')
    if (['turn', 'tool', 'model'].includes(span.kind)) this.#open.add(span)
    this.#parts.screen.redraw()
  }

  #end(span: Span): void {
    const { screen, redact, speak } = this.#parts
    if (span.kind === 'turn') this.#drafts.delete(span.subject.requestId)
    // A call that waits for approval has a notice of its own, and comes again once that is settled.
    if (span.kind === 'tool' && span.facts['chimein.status'] !== 'waiting') {
      const mark = span.facts['chimein.status'] === 'ok' ? '✓' : '✗'
      const took = speak('seconds', { seconds: (((span.endedAt ?? 0) - span.startedAt) / 1000).toFixed(1) })
      const result = oneLine(redact(String(span.facts.result ?? messageOf(span.error))), MOST_RESULT)
      screen.add({ kind: 'tool', text: `${mark} ${this.#callOf(span)} (${took}) → ${result}` })
    }
    screen.redraw()
  }

  #callOf({ name, facts, parent }: Span): string {
    const { redact } = this.#parts
    const caller = parent?.kind === 'subagent' ? `${parent.name} › ` : ''
    return `${caller}${oneLine(redact(name), MOST_ARGUMENTS)} ${oneLine(redact(JSON.stringify(facts.args ?? {})), MOST_ARGUMENTS)}`
  }
}
