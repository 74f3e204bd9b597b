import { z } from 'zod'
import type { Chat, Chats } from '../../history/chats.ts'
import type { Messages } from '../../history/messages.ts'
import type { People } from '../../history/people.ts'
import type { ToolContext } from '../../sdk/context.ts'
import type { ToolBundle } from '../../sdk/folder.ts'
import { tool } from '../../sdk/tool.ts'
import type { Store } from '../../store/store.ts'
import { oneLine } from '../../text/clip.ts'
import { temporal } from '../../text/late-packages.ts'
import { parseTime } from '../../time/due-times.ts'
import type { Zone } from '../../time/zone.ts'
import type { MessageFilter } from './messages.ts'
import type { Search } from './search.ts'
import { readStretch } from './stretch.ts'
import { Transcript } from './transcript.ts'

const CHARACTERS = 4000
const MOST_HITS = 100
const MOST_FACTS = 5
const FACT_CHARACTERS = 200

// This is in every prompt, so each word has to earn its place. Models fill unused fields with null or "".
const text = z.preprocess((value) => String(value ?? '').trim() || undefined, z.string().optional()).optional()
const schema = z.object({ query: text, user: text, since: text, until: text })
const description =
  "Searches this chat's past. With no query, reads a stretch, by default what the asker missed. Times: YYYY-MM-DD[ HH:MM]"

interface Parts {
  search: Search
  store: Store
  chats: Chats
  people: People
  messages: Messages
  zone: Zone
}

/** A date alone includes its whole day. */
function readTime(written: string | undefined, edge: 'since' | 'until', zone: Zone): Date | undefined {
  if (!written) return
  if (!/^\d{4}-\d\d-\d\d$/.test(written)) return new Date(parseTime(written, zone.name))
  const day = temporal().PlainDate.from(written)
  return new Date(parseTime(`${edge === 'until' ? day.add({ days: 1 }) : day} 00:00`, zone.name))
}

async function factLines(parts: Parts, chat: Chat, query: string, filter: MessageFilter, transcript: Transcript) {
  const { search, store, people, zone } = parts
  const labelOf = (id: string) => transcript.label(id, people.get(chat, id)?.name ?? id)
  const ids = await search.findFacts(chat, query, { userId: filter.userId, limit: MOST_FACTS })
  return ids.flatMap((id) => {
    const fact = store.get<{ userId: string; text: string; claimedBy: string | null; updatedAt: number }>(
      'SELECT userId, text, claimedBy, updatedAt FROM facts WHERE id = ? AND updatedAt >= ? AND updatedAt < ?',
      [id, filter.since?.getTime() ?? 0, filter.until?.getTime() ?? Number.MAX_SAFE_INTEGER],
    )
    if (!fact) return []
    const source = fact.claimedBy === null ? '' : `, says ${labelOf(fact.claimedBy)}`
    return `[fact about ${labelOf(fact.userId)}${source}, ${zone.day(fact.updatedAt)}]: ${oneLine(fact.text, FACT_CHARACTERS)}`
  })
}

async function bestMatches(parts: Parts, chat: Chat, query: string, filter: MessageFilter): Promise<string> {
  const transcript = new Transcript(parts.zone)
  const [found, facts] = await Promise.all([
    parts.search.messages(chat, query, filter, MOST_HITS),
    factLines(parts, chat, query, filter, transcript),
  ])
  const caveat = found.isComplete ? [] : ['[older messages are still being indexed]']
  if (!found.hits.length && !facts.length) return ['Nothing matches. Try other words.', ...caveat].join('\n')
  const top = [`[best first; ${parts.zone.name}]`, ...caveat, ...facts].join('\n')
  return [top, ...transcript.passages(found, CHARACTERS - top.length)].join('\n')
}

/** The bundle with `search_history`. */
export const searchTool = (parts: Parts) => ({
  build(ctx: ToolContext): ToolBundle {
    async function run({ query, user, since, until }: z.output<typeof schema>) {
      const { chats, messages, store, zone } = parts
      const chat = chats.find(ctx.sessionId)
      if (!chat) throw new Error('this chat has no history')
      const member = user ? await ctx.members.find(user) : undefined
      if (user && !member) return `Nobody called "${user}" has spoken in this chat.`
      const filter: MessageFilter = {
        userId: member?.id,
        since: readTime(since, 'since', zone),
        until: readTime(until, 'until', zone),
        except: ctx.message && messages.byPlatformId(chat, ctx.message.id)?.seq,
      }
      return query
        ? bestMatches(parts, chat, query, filter)
        : readStretch({ store, zone }, chat, filter, { id: ctx.userId, now: ctx.now().getTime() })
    }
    return {
      name: 'search',
      tools: [tool(run, { name: 'search_history', description, schema, metadata: { risk: 'read' } })],
    }
  },
})
