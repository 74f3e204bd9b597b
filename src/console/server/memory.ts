import { z } from 'zod'
import { describeProfile, sourceOf } from '../../features/memory/describe.ts'
import { isErasingIn } from '../../features/memory/erasure.ts'
import { Facts } from '../../features/memory/facts.ts'
import { Profiles } from '../../features/memory/profiles.ts'
import { memoryStrings } from '../../features/memory/strings.ts'
import {
  type ActionRoutes,
  chatOf,
  type Desk,
  limitTo,
  paged,
  pageOf,
  type ReadRoutes,
  Rejected,
  runCommand,
  whole,
} from './desk.ts'

// An import may bring facts about someone who has never spoken.
const membersQuery = (page: number | undefined) => `SELECT id, max(name) AS name, sum(facts) AS facts FROM (
    SELECT id, name, 0 AS facts FROM members WHERE chat = @chat AND NOT isBot
    UNION ALL SELECT userId, '', count(*) FROM facts WHERE chat = @chat GROUP BY userId)
  GROUP BY id HAVING @search = '' OR instr(lower_unicode(max(name) || ' ' || id), @search)
  ORDER BY sum(facts) DESC, max(name), id ${limitTo(page)}`

const person = z.object({ chat: whole, user: z.string().min(1) })

export function memoryRoutes(desk: Desk): { reads: ReadRoutes<'members' | 'memory'>; actions: ActionRoutes<'forget'> } {
  const { store, people, translate } = desk
  const facts = new Facts(store)
  const parts = { people, profiles: new Profiles(store), speak: translate(memoryStrings) }
  return {
    reads: {
      members: {
        input: paged.extend({ chat: whole, search: z.string().trim().toLowerCase().optional() }),
        async run({ chat: id, page, search = '' }) {
          const chat = chatOf(desk, id)
          const found = await store.scan<{ id: string; name: string; facts: number }>(membersQuery(page), {
            chat: id,
            search,
          })
          return pageOf(found, (row) => ({ ...row, name: row.name || row.id, role: people.roleOf(chat, row.id) }))
        },
      },
      memory: {
        input: person,
        run({ chat: id, user }) {
          const chat = chatOf(desk, id)
          return {
            name: people.get(chat, user)?.name || user,
            facts: facts.about(chat, user).map((fact) => ({
              id: fact.id,
              text: fact.text,
              source: sourceOf(parts, chat, fact),
              at: fact.updatedAt,
            })),
            profile: describeProfile(parts, chat, user),
          }
        },
      },
    },
    actions: {
      forget: {
        input: person.extend({ what: z.union([z.int(), z.enum(['profile', 'all'])]) }),
        async run({ chat: id, user, what }) {
          const chat = chatOf(desk, id)
          // By id, since a fact's number goes to the next one, and the page may be old.
          const wish =
            typeof what === 'number' ? facts.about(chat, user).find((fact) => fact.id === what)?.number : what
          if (wish === undefined) throw new Rejected(404, 'That fact is gone already.')
          const reply = await runCommand(desk, chat, ['forget', String(wish)], user)
          // The reply speaks to the member, so it is only shown where it has news: that erasing goes on.
          return isErasingIn(store, chat, user) ? reply : undefined
        },
      },
    },
  }
}
