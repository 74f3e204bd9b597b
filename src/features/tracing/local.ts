import { inspect } from 'node:util'
import type { Chat } from '../../history/chats.ts'
import type { Logger } from '../../sdk/koishi.ts'
import type { Schema } from '../../store/migrate.ts'
import type { Store } from '../../store/store.ts'
import { clip } from '../../text/clip.ts'
import { messageOf } from '../../text/errors.ts'
import type { Span, SpanKind, Tracer } from '../../trace/span.ts'

export const traceSchema: Schema = {
  part: 'traces',
  steps: [
    `CREATE TABLE traces (
       id INTEGER PRIMARY KEY,
       chat INTEGER NOT NULL,
       askedAt INTEGER, -- the seq of the message that started it
       root TEXT NOT NULL -- JSON
     ) STRICT`,
    'ALTER TABLE traces ADD COLUMN requestId TEXT',
  ],
}

const MOST_TRACES = 2000
const PRUNE_EVERY = 100
const MOST_CHARACTERS = 16_000
const FACT_CHARACTERS = 300
// What was said is in the history, where a recall reaches it.
const UNSTORED = new Set(['input', 'text', 'request'])
// Not JSON, since an artifact may be huge or circular.
const INSPECT = { depth: 2, maxArrayLength: 10, breakLength: Number.POSITIVE_INFINITY }

export interface StoredSpan {
  kind: SpanKind
  name: string
  startedAt: number
  /** Absent while it runs. */
  ms?: number
  facts: Record<string, string | number | boolean>
  error?: string
  children?: StoredSpan[]
}

export const flatten = (span: StoredSpan): StoredSpan[] => [span, ...(span.children ?? []).flatMap(flatten)]

/** What all of a trace's model calls came to. */
export function usageOf(trace: StoredSpan) {
  const calls = flatten(trace).filter(({ kind }) => kind === 'model')
  const total = (fact: string) => calls.reduce((sum, { facts }) => sum + Number(facts[fact] ?? 0), 0)
  return {
    names: [...new Set(calls.map(({ name }) => name))].join(', '),
    calls: calls.length,
    input: total('gen_ai.usage.input_tokens'),
    cached: total('gen_ai.usage.cache_read.input_tokens'),
    output: total('gen_ai.usage.output_tokens'),
    cost: total('chimein.cost'),
  }
}

const isKept = (span: Span): boolean => span.parent?.children.includes(span) ?? true

const isSettled = (span: Span): boolean => span.endedAt !== undefined && span.children.every(isSettled)

interface Parts {
  store: Store
  tracer: Tracer
  logger: Logger
  redact(text: string): string
}

/** Keeps the newest traces in the database, without secrets and within a size. */
export class LocalTraces {
  readonly #parts: Parts
  readonly #open = new Set<Span>()
  readonly #ids = new WeakMap<Span, number>()

  constructor(parts: Parts) {
    this.#parts = parts
    parts.tracer.on('start', (span) => isKept(span) && this.#open.add(span.root))
    parts.tracer.on('end', (span) => {
      const { root } = span
      if (!isKept(span) || !isSettled(root)) return
      this.#open.delete(root)
      this.#save(root)
    })
  }

  /** The trace that a message started, or that sent it. */
  about(chat: Chat, seq: number): StoredSpan | undefined {
    const fits = (root: StoredSpan) =>
      root.facts.askedAt === seq || root.children?.some(({ facts }) => facts.seq === seq)
    const open = [...this.#open].filter((root) => root.subject.chat === chat).map((root) => this.#toStored(root, true))
    const rows = this.#parts.store.all<{ root: string }>(
      'SELECT root FROM traces WHERE chat = ? AND (askedAt = ? OR instr(root, ?)) ORDER BY id DESC LIMIT 20',
      [chat.id, seq, `"seq":${seq}}`],
    )
    return [...open, ...rows.map(({ root }): StoredSpan => JSON.parse(root))].find(fits)
  }

  /** The newest trace of each of these turns or jobs, by `requestId`. */
  async of(requestIds: string[]): Promise<Map<string, StoredSpan>> {
    // First, since one that ends during the scan would be in neither place.
    const open = [...this.#open]
      .filter(({ subject }) => requestIds.includes(subject.requestId))
      .map((root) => [root.subject.requestId, this.#toStored(root, true)] as const)
    const rows = await this.#parts.store.scan<{ requestId: string; root: string }>(
      'SELECT requestId, root FROM traces WHERE requestId IN (SELECT value FROM json_each(?)) ORDER BY id',
      JSON.stringify(requestIds),
    )
    return new Map([...rows.map(({ requestId, root }) => [requestId, JSON.parse(root)] as const), ...open])
  }

  #save(root: Span): void {
    const { store, logger } = this.#parts
    let json = JSON.stringify(this.#toStored(root, true))
    if (json.length > MOST_CHARACTERS) {
      const bare = this.#toStored(root, false)
      bare.children = bare.children?.filter(({ kind, error }) => error || kind !== 'build')
      for (json = JSON.stringify(bare); json.length > MOST_CHARACTERS; json = JSON.stringify(bare))
        bare.children?.splice(bare.children.length >> 1, 8)
    }
    try {
      const id = store.insert(
        'INSERT OR REPLACE INTO traces VALUES (?, ?, ?, ?, ?)',
        this.#ids.get(root) ?? null,
        root.subject.chat.id,
        root.facts.askedAt ?? null,
        json,
        root.subject.requestId,
      )
      this.#ids.set(root, id)
      if (id % PRUNE_EVERY === 0) store.write('DELETE FROM traces WHERE id <= ?', id - MOST_TRACES + PRUNE_EVERY)
    } catch (error) {
      logger.debug("Can't keep a trace: %s", messageOf(error))
    }
  }

  #toStored(span: Span, withContent: boolean): StoredSpan {
    const short = (text: string) => clip(this.#parts.redact(text), FACT_CHARACTERS)
    const facts: StoredSpan['facts'] = {}
    for (const [key, value] of Object.entries(span.facts)) {
      if (value === undefined || value === null || UNSTORED.has(key)) continue
      if (typeof value === 'number' || typeof value === 'boolean') facts[key] = value
      else if (withContent || key.includes('.'))
        facts[key] = short(typeof value === 'string' ? value : inspect(value, INSPECT))
    }
    const { kind, name, startedAt, endedAt, error, children } = span
    return {
      kind,
      name: short(name),
      startedAt,
      facts,
      ms: endedAt === undefined ? undefined : endedAt - startedAt,
      error: error === undefined ? undefined : short(messageOf(error)),
      children: children.length ? children.map((child) => this.#toStored(child, withContent)) : undefined,
    }
  }
}
