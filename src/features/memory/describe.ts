import type { Chat } from '../../history/chats.ts'
import type { People } from '../../history/people.ts'
import { oneLine } from '../../text/clip.ts'
import { NAME_CHARACTERS } from '../../text/speakers.ts'
import type { Speak } from '../../text/strings.ts'
import type { StoredFact } from './facts.ts'
import type { Profiles } from './profiles.ts'
import { type MemoryString, memoryStrings } from './strings.ts'

interface Parts {
  people: People
  profiles: Profiles
  speak: Speak<MemoryString>
}

/** Where a fact came from, in words. */
export function sourceOf({ people, speak }: Parts, chat: Chat, { source, claimedBy }: StoredFact): string {
  const name = claimedBy && oneLine(people.get(chat, claimedBy)?.name ?? claimedBy, NAME_CHARACTERS)
  return name ? speak('claimed', { name }) : speak(source)
}

/** A line each for a person's tags, rapport and preferences, where they have any. */
export function describeProfile({ profiles, speak }: Parts, chat: Chat, userId: string): string[] {
  const { tags, rapport } = profiles.impressionOf(chat, userId)
  const preferences = profiles.preferencesOf(chat, userId).map(({ kind, value }) => {
    const key = `${kind}_${value}`
    return key in memoryStrings.en ? speak(key as MemoryString) : `${kind}: ${value}`
  })
  return [
    tags.length > 0 && speak('tags', { tags: tags.join(', ') }),
    rapport !== 'new' && speak('rapport', { rapport: speak(rapport) }),
    preferences.length > 0 && speak('preferences', { preferences: preferences.join(', ') }),
  ].filter((line) => line !== false)
}
