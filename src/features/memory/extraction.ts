import type { Chat } from '../../history/chats.ts'
import type { Messages, PromptLine } from '../../history/messages.ts'
import type { ExtractionInput, Extractor } from '../../sdk/memory.ts'
import type { Store } from '../../store/store.ts'
import { unlessAborted } from '../../time/waiting.ts'
import { type ChangeParts, Changes } from './changes.ts'
import { publishFact } from './facts.ts'
import { BATCH_MESSAGES, type Course, type Lesson, toBatch } from './lesson.ts'

const MOST_BEHIND = 5000
const KNOWN_CHARACTERS = 8000

const HAS_FACT = 'SELECT 1 FROM fact_sources AS s WHERE s.chat = m.chat AND s.seq = m.seq AND fact'
// A `/remember` is read too, since it may outdate another fact. A message whose fact was forgotten is not.
const LINES = `SELECT seq, time, kind, userId, userName, text FROM messages AS m
  WHERE chat = ? AND seq >= ? AND seq < ?
    AND (kind IN ('member', 'self') OR kind = 'command' AND EXISTS (${HAS_FACT}))
    AND NOT EXISTS (${HAS_FACT} NOT IN (SELECT id FROM facts WHERE id = s.fact))
  ORDER BY seq LIMIT ?`

interface Parts extends ChangeParts {
  store: Store
  messages: Messages
  builtIn: Extractor
  leastMessages: number
  longestWaitMs: number
}

/** Draws facts and profiles from each chat's messages. Its mark moves only together with what was learnt. */
export class Extraction implements Course {
  readonly name = 'facts'
  readonly #parts: Parts
  #replacements: { folder: string; extractor: Extractor }[] = []

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** Gives the undo. */
  replace(folder: string, extractor: Extractor): () => void {
    const added = { folder, extractor }
    this.#replacements = [added, ...this.#replacements].sort((a, b) => a.folder.localeCompare(b.folder, 'en'))
    return () => {
      this.#replacements = this.#replacements.filter((replacement) => replacement !== added)
    }
  }

  next(chat: Chat, most: number): Lesson | number | undefined {
    const { store, messages, facts, clock, leastMessages, longestWaitMs } = this.#parts
    const end = messages.nextSeq(chat)
    const mark = store.get<{ until: number }>('SELECT until FROM extraction_marks WHERE chat = ?', chat.id)?.until ?? 0
    const from = Math.max(mark, end - MOST_BEHIND)
    const waiting = store.all<PromptLine>(LINES, chat.id, from, end, BATCH_MESSAGES)
    const said = waiting.filter(({ kind }) => kind !== 'self')
    if (waiting.length < BATCH_MESSAGES && said.length < leastMessages) {
      const dueAt = said[0] && said[0].time + longestWaitMs
      if (!dueAt || dueAt > clock.now()) return dueAt
    }

    const lines = toBatch(waiting.slice(0, most))
    const until = (lines.at(-1)?.seq ?? from) + 1
    const skip = () => void store.write('REPLACE INTO extraction_marks VALUES (?, ?)', chat.id, until)
    return {
      skip,
      learn: async (model, signal) => {
        const input = { ...this.#inputOf(chat, lines), model, signal }
        const ids = input.facts.map(({ id }) => id)
        const state = () =>
          JSON.stringify([this.#knownOf(chat, lines).profiles, store.all(LINES, chat.id, from, until, most)])
        const stateBefore = state()
        const extractor = this.#replacements[0]?.extractor ?? this.#parts.builtIn
        const changes = input.profiles.length ? await unlessAborted(signal, extractor(input)) : []
        if (!Array.isArray(changes)) throw new TypeError('the extractor must give an array of changes')
        if (state() !== stateBefore || !ids.every((id) => facts.get(chat, id))) return
        new Changes(this.#parts, chat, { from, until }, lines).apply(changes)
        skip()
      },
    }
  }

  #inputOf(chat: Chat, lines: PromptLine[]): Omit<ExtractionInput, 'model' | 'signal'> {
    const messages = lines.map(({ seq, time, kind, userId, userName, text }) => ({
      id: seq,
      time: new Date(time),
      userId,
      userName,
      text,
      from: kind === 'self' ? ('self' as const) : ('member' as const),
    }))
    return { sessionId: chat.sessionId, messages, ...this.#knownOf(chat, lines) }
  }

  /** Where not all facts fit, everyone's newest go first. */
  #knownOf(chat: Chat, lines: PromptLine[]): Pick<ExtractionInput, 'facts' | 'profiles'> {
    const { facts, profiles } = this.#parts
    const speakers = [...new Set(lines.filter(({ kind }) => kind !== 'self').map(({ userId }) => userId))]
    const ranked = speakers.flatMap((userId) => facts.about(chat, userId).map((fact, rank) => ({ fact, rank })))
    let room = KNOWN_CHARACTERS
    const fitting = ranked
      .sort((a, b) => a.rank - b.rank)
      .filter(({ fact }) => {
        room -= fact.text.length
        return room >= 0
      })
    return {
      facts: fitting.map(({ fact }) => publishFact(fact)),
      profiles: speakers.map((userId) => ({ userId, ...profiles.impressionOf(chat, userId) })),
    }
  }
}
