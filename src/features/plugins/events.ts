import type { ChimeinEvents } from '../../sdk/events.ts'
import type { Folder } from '../../toolbox/folder.ts'
import type { Span, Tracer } from '../../trace/span.ts'

const NAMES = ['turn-start', 'turn-end', 'model-start', 'model-end', 'tool-start', 'tool-end', 'error']

function eventOf({ kind, name, subject, facts, startedAt, endedAt, error }: Span) {
  return {
    sessionId: subject.chat.sessionId,
    requestId: subject.requestId,
    userId: subject.userId,
    name,
    during: kind,
    ...(endedAt !== undefined && { durationMs: endedAt - startedAt, error }),
    ...(kind === 'turn' && { input: facts.input, outcome: facts['chimein.outcome'], text: facts.text }),
    ...(kind === 'tool' && {
      args: structuredClone(facts.args),
      status: facts['chimein.status'],
      result: facts.result,
    }),
    ...(kind === 'model' && {
      inputTokens: facts['gen_ai.usage.input_tokens'],
      outputTokens: facts['gen_ai.usage.output_tokens'],
    }),
  }
}

/** Tells folders' listeners of turns, model calls, tool calls and errors. */
export class Listeners {
  readonly #listeners = new Set<{ folder: Folder; name: string; listener(event: never): unknown }>()

  constructor(tracer: Tracer) {
    tracer.on('start', (span) => this.#announce(`${span.kind}-start`, span))
    tracer.on('end', (span) => {
      this.#announce(`${span.kind}-end`, span)
      if (span.error !== undefined) this.#announce('error', span)
    })
  }

  /** Gives the function that takes the listener away. */
  add(folder: Folder, name: keyof ChimeinEvents, listener: (event: never) => unknown): () => void {
    if (!NAMES.includes(name)) throw new Error(`there is no event named ${name}, only ${NAMES.join(', ')}`)
    const entry = { folder, name, listener }
    this.#listeners.add(entry)
    return () => void this.#listeners.delete(entry)
  }

  #announce(announced: string, span: Span): void {
    for (const { folder, name, listener } of this.#listeners) {
      if (name !== announced) continue
      folder
        .run(async () => listener(eventOf(span) as never))
        .catch((error) => folder.logError(`The listener for ${name} failed`, error))
    }
  }
}
