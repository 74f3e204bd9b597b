import type { BaseMessage } from '@langchain/core/messages'
import { textOf } from '../../models/message-text.ts'
import type { ModelRequest } from '../../models/protocols/client.ts'
import type { Schema } from '../../store/migrate.ts'
import type { Store } from '../../store/store.ts'
import type { Span, Tracer } from '../../trace/span.ts'

const MOST_PROMPTS = 100
const MOST_CHARACTERS = 500_000
/** As against a tool's own model calls within a turn. */
const OWN_PURPOSES = new Set<unknown>(['turn', 'goal', 'subagent'])

const NOTE =
  "INSERT INTO forgettings VALUES (old.chat, unixepoch('subsec') * 1000) ON CONFLICT DO UPDATE SET at = excluded.at"

export const forgettingSchema: Schema = {
  part: 'forgettings',
  steps: [
    `-- When each chat last lost something that a prompt may have held, in ms of real time.
     CREATE TABLE forgettings (chat INTEGER PRIMARY KEY, at REAL NOT NULL) STRICT;
     CREATE TRIGGER forgetting_by_recall AFTER UPDATE OF kind ON messages WHEN new.kind = 'recalled' BEGIN ${NOTE}; END;
     CREATE TRIGGER forgetting_a_message AFTER DELETE ON messages BEGIN ${NOTE}; END;
     CREATE TRIGGER forgetting_a_fact AFTER DELETE ON facts BEGIN ${NOTE}; END;
     CREATE TRIGGER forgetting_a_profile AFTER DELETE ON profiles BEGIN ${NOTE}; END;`,
  ],
}

export interface ShownPrompt {
  messages: { role: string; text: string }[]
  /** The names of the tools on offer. */
  tools: string[]
}

interface Kept {
  prompt: ShownPrompt
  chat: number
  /** Real time, as in `forgettings`. */
  startedAt: number
  characters: number
}

/** Its words and tool calls. Pictures are left out. */
export function showMessage(message: BaseMessage): ShownPrompt['messages'][number] {
  const { type: role, tool_calls: calls } = message as BaseMessage & { tool_calls?: { name: string; args: object }[] }
  const text = textOf(message)
  if (!calls?.length) return { role, text }
  return {
    role,
    text: [text || [], calls.map(({ name, args }) => `${name}(${JSON.stringify(args)})`)].flat().join('\n'),
  }
}

/**
 * The last request of each of the latest turns. They are only held in memory: on disk they would be
 * most of what a turn writes, and a second copy of all that members may want erased.
 */
export class RecentPrompts {
  readonly #store: Store
  readonly #kept = new Map<string, Kept>()
  #characters = 0

  constructor(store: Store, tracer: Tracer) {
    this.#store = store
    tracer.on('start', (span) => {
      const { kind, facts, parent } = span
      if (kind === 'model' && parent && !parent.parent && OWN_PURPOSES.has(facts['chimein.purpose']))
        this.#keep(span, parent)
    })
  }

  /** Nothing, where the chat has forgotten anything since the turn began. */
  of(requestId: string): ShownPrompt | undefined {
    const kept = this.#kept.get(requestId)
    const sql = 'SELECT 1 FROM forgettings WHERE chat = ? AND at >= ?'
    return kept && !this.#store.get(sql, kept.chat, kept.startedAt) ? kept.prompt : undefined
  }

  #keep({ facts, subject: { requestId, chat }, startedAt: now }: Span, turn: Span): void {
    const request = facts.request as ModelRequest
    const messages = request.messages.map(showMessage)
    const characters = messages.reduce((sum, { text }) => sum + text.length, 0)
    const prompt = { messages, tools: request.tools?.map((tool) => tool.function.name) ?? [] }
    this.#drop(requestId)
    this.#kept.set(requestId, { prompt, characters, chat: chat.id, startedAt: Date.now() - (now - turn.startedAt) })
    this.#characters += characters
    for (const oldest of this.#kept.keys()) {
      if (this.#kept.size <= MOST_PROMPTS && this.#characters <= MOST_CHARACTERS) break
      this.#drop(oldest)
    }
  }

  #drop(requestId: string): void {
    this.#characters -= this.#kept.get(requestId)?.characters ?? 0
    this.#kept.delete(requestId)
  }
}
