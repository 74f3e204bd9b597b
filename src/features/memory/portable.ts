import { z } from 'zod'
import type { Chat } from '../../history/chats.ts'
import type { Store } from '../../store/store.ts'
import { FACT_CHARACTERS, NEXT_NUMBER } from './facts.ts'

/** One fact in an export. */
export const factLine = z.object({
  userId: z.string().min(1),
  text: z.string().trim().min(1).max(FACT_CHARACTERS),
  claimedBy: z.string().min(1).optional(),
  source: z.enum(['asked', 'extracted', 'imported']).default('imported'),
  time: z.iso.datetime({ offset: true }),
})

type FactLine = z.infer<typeof factLine>
type Row = Pick<FactLine, 'userId' | 'text' | 'source'> & { claimedBy: string | null; updatedAt: number }

export function exportFacts(store: Store, chat: Chat): FactLine[] {
  return store
    .all<Row>('SELECT userId, text, claimedBy, source, updatedAt FROM facts WHERE chat = ? ORDER BY id', chat.id)
    .map(({ userId, text, claimedBy, source, updatedAt }) => ({
      userId,
      text,
      source,
      ...(claimedBy === null ? {} : { claimedBy }),
      time: new Date(updatedAt).toISOString(),
    }))
}

/** Gives false for a fact that is already there. */
export function importFact(store: Store, chat: Chat, { userId, text, claimedBy, source, time }: FactLine): boolean {
  const { changes } = store.write(
    `INSERT INTO facts (chat, userId, number, text, claimedBy, source, updatedAt)
     SELECT @chat, @userId, ${NEXT_NUMBER}, @text, @claimedBy, @source, @updatedAt
     WHERE NOT EXISTS (SELECT 1 FROM facts WHERE chat = @chat AND userId = @userId AND text = @text AND claimedBy IS @claimedBy)`,
    { chat: chat.id, userId, text, claimedBy: claimedBy ?? null, source, updatedAt: Date.parse(time) },
  )
  return changes > 0
}
