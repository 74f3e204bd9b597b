import { oneLine } from './clip.ts'

export const NAME_CHARACTERS = 32

export type LabelOf = (userId: string, userName: string) => string

/** What stands before a line's colon in a transcript for the model. */
export const speakerOf = (
  { kind, userId, userName }: { kind: string; userId: string; userName: string },
  labelOf: LabelOf,
): string => (kind === 'self' ? '[you]' : kind === 'note' ? '[note]' : labelOf(userId, userName))

/** Gives each person one label that is no one else's, and that can't pass for the host's own marks. */
export function createLabels(): LabelOf {
  const labels = new Map<string, string>()
  const taken = new Set<string>()
  return (userId, userName) => {
    let label = labels.get(userId)
    if (label) return label
    const name = oneLine(userName.normalize('NFKC').replace(/[[\]:#\p{Cf}]/gu, ''), NAME_CHARACTERS) || 'someone'
    label = taken.has(name.toLowerCase()) ? `${name} #${userId}` : name
    taken.add(name.toLowerCase())
    labels.set(userId, label)
    return label
  }
}
