import { setMaxListeners } from 'node:events'
import type { Arrival } from '../chat/inbound.ts'
import { createMemoryApi } from '../features/memory/api.ts'
import { memoryCommands } from '../features/memory/commands.ts'
import { Erasure, isErasingIn } from '../features/memory/erasure.ts'
import { Extraction } from '../features/memory/extraction.ts'
import { createExtractor } from '../features/memory/extractor.ts'
import { Facts } from '../features/memory/facts.ts'
import { Feedback } from '../features/memory/feedback.ts'
import { Keeper } from '../features/memory/keeper.ts'
import { Learner } from '../features/memory/learner.ts'
import { Profiles } from '../features/memory/profiles.ts'
import { createRecollect } from '../features/memory/recollect.ts'
import { Remains } from '../features/memory/remains.ts'
import { remarkIn } from '../features/memory/remarks.ts'
import { rememberTool } from '../features/memory/remember-tool.ts'
import { enforceRetention } from '../features/memory/retention.ts'
import { memorySchema } from '../features/memory/schema.ts'
import { memoryStrings } from '../features/memory/strings.ts'
import { Summaries } from '../features/memory/summaries.ts'
import { Summarising } from '../features/memory/summarising.ts'
import type { Chat } from '../history/chats.ts'
import { OFFLINE } from '../models/presets.ts'
import { ToolModel } from '../models/tool-model.ts'
import type { Context } from '../sdk/koishi.ts'
import type { MemoryRegistrations } from '../sdk/memory.ts'
import type { Schema } from '../store/migrate.ts'
import type { FolderExports } from '../toolbox/exports.ts'
import type { Folder } from '../toolbox/folder.ts'
import type { Passage } from '../turn/intake.ts'
import type { TurnRecord } from '../turn/records.ts'
import type { Base } from './base.ts'
import type { ChatParts } from './chat.ts'
import type { ModelParts } from './models.ts'
import type { SearchParts } from './search.ts'

export const memorySchemas: Schema[] = [memorySchema]

// By then the folders are loaded, and with them any extractor of theirs.
const CATCH_UP_AFTER_MS = 60_000

/** Facts, profiles, summaries and preferences. */
export function wireMemory(base: Base, { files }: ChatParts, models: ModelParts, search: SearchParts) {
  const { settings, store, chats, contexts, zone, name } = base
  const stopping = new AbortController()
  const { signal } = stopping
  setMaxListeners(0, signal)
  const [facts, profiles, feedback] = [new Facts(store), new Profiles(store), new Feedback()]
  const summaries = new Summaries(store)
  const remains = new Remains(store, files)
  const parts = { ...base, facts, profiles, feedback, summaries, remains, signal, speak: base.translate(memoryStrings) }
  const keeper = new Keeper(parts)

  const extraction = new Extraction({
    ...parts,
    builtIn: createExtractor(zone),
    leastMessages: settings.MEMORY_EXTRACT_MESSAGES,
    longestWaitMs: settings.MEMORY_EXTRACT_MINUTES * 60_000,
  })
  const learner = new Learner({
    ...parts,
    courses: [new Summarising(parts), extraction],
    mayLearn: (chat) =>
      chat.enabled && models.modelNameIn(chat) !== OFFLINE && !models.isNearLimit(chat) && !isErasingIn(store, chat),
    modelFor: (chat, signal) =>
      new ToolModel(models.models, { chat, userId: undefined, purpose: 'memory', span: undefined }, signal, 'cheap'),
  })
  const learnFrom = (chat: Chat, ms?: number) => void (settings.MEMORY_LEARNING && learner.wake(chat, ms))
  for (const chat of chats.all()) learnFrom(chat, CATCH_UP_AFTER_MS)

  const erasure = new Erasure({ ...parts, forgetUsage: models.forgetUsage, onErased: learnFrom })
  void enforceRetention({ ...parts, messageDays: settings.MEMORY_MESSAGE_DAYS, factDays: settings.MEMORY_FACT_DAYS })
  const recollect = createRecollect({ ...parts, findFacts: search.findFacts })

  function heed(arrival: Arrival): void {
    const remark = remarkIn(arrival, name)
    if (!remark) return
    for (const { kind, value } of feedback.read(remark))
      profiles.prefer(arrival.chat, arrival.message.userId, kind, value)
  }

  return {
    commands: memoryCommands({ ...parts, keeper, erase: (...who) => erasure.erase(...who) }),
    builtIn: { build: rememberTool } satisfies FolderExports,
    /** Gets each new message, before any middleware. */
    hear(passage: Passage): void {
      learnFrom(passage.chat)
      heed(passage)
    },
    notesOnChat: recollect.notesOnChat,
    notesOnAsker(turn: TurnRecord) {
      if (settings.MODEL_CONCURRENCY === 1) learner.giveWay()
      // That such a message was meant for the bot wasn't known when it was heard.
      const message = turn.origin === 'follow-up' && base.messages.at(turn.chat, turn.askedAt ?? 0)
      if (message) heed({ chat: turn.chat, message, isAddressed: true })
      return recollect.notesOnAsker(turn)
    },
    memoryOf: createMemoryApi({ ...parts, keeper }),
    registrationsOf: (folder: Folder, scope: Context): MemoryRegistrations => ({
      setExtractor(extractor) {
        if (typeof extractor !== 'function') throw new TypeError('an extractor must be a function')
        scope.effect(() => extraction.replace(folder.name, (input) => folder.run(() => extractor(input))))
      },
      addPreference: (preference) => void scope.effect(() => feedback.add(preference)),
    }),
    /** A context was deleted with `/sessions`. Facts span contexts, so this comes before any erasing of its messages. */
    forgetContext(chat: Chat, number: number): void {
      summaries.removeContext(chat, number)
      for (const { from, until } of contexts.stretchesOf(chat, number)) facts.detach(chat, from, until)
      learnFrom(chat)
    },
    stop(): Promise<void> {
      stopping.abort()
      return learner.stop()
    },
  }
}

export type MemoryParts = ReturnType<typeof wireMemory>
