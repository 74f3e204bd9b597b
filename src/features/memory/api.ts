import type { Contexts } from '../../history/contexts.ts'
import type { Memory } from '../../sdk/memory.ts'
import type { Store } from '../../store/store.ts'
import type { Work } from '../../turn/work.ts'
import { type Facts, publishFact } from './facts.ts'
import type { Feedback } from './feedback.ts'
import type { Keeper } from './keeper.ts'
import type { Profiles } from './profiles.ts'
import type { Summaries } from './summaries.ts'

interface Parts {
  store: Store
  contexts: Contexts
  facts: Facts
  profiles: Profiles
  summaries: Summaries
  feedback: Feedback
  keeper: Keeper
}

function createMemory({ store, contexts, facts, profiles, summaries, feedback, keeper }: Parts, work: Work): Memory {
  const { chat, userId: askerId, askedAt } = work.about
  const shown = () => summaries.shownWith(contexts.windowAt(chat, askedAt))
  return {
    working: new Map(),
    summary: async () => shown().text,
    group: async () => shown().group,
    profile: async (userId = askerId) => ({
      ...profiles.impressionOf(chat, userId),
      preferences: Object.fromEntries(profiles.preferencesOf(chat, userId).map(({ kind, value }) => [kind, value])),
    }),
    facts: async (userId = askerId) => facts.about(chat, userId).map(publishFact),
    async remember(text) {
      work.throwIfStopped()
      if (typeof text !== 'string') throw new TypeError('a fact must be a string')
      return publishFact(keeper.rememberFromTool(chat, askerId, text, askedAt))
    },
    async forget(id) {
      work.throwIfStopped()
      const fact = facts.get(chat, id)
      if (fact?.userId !== askerId) return false
      keeper.forget(chat, fact)
      return true
    },
    async prefer(kind, value) {
      work.throwIfStopped()
      if (value !== undefined && !feedback.promptOf({ kind, value }))
        throw new Error(`there is no preference ${kind}: ${value}. A folder adds one with addPreference`)
      profiles.prefer(chat, askerId, kind, value)
      store.commit()
    },
  }
}

/** Gives `ctx.memory`, which all folders share within one turn or try of a job. */
export function createMemoryApi(parts: Parts): (work: Work) => Memory {
  const made = new WeakMap<Work, Memory>()
  return (work) => {
    const memory = made.get(work) ?? createMemory(parts, work)
    made.set(work, memory)
    return memory
  }
}
