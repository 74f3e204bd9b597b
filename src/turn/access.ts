import type { Universal } from 'koishi'
import type { Accounts } from '../chat/accounts.ts'
import { mentionsIn, openingOf } from '../chat/address.ts'
import type { Outbox } from '../chat/outbox.ts'
import { traitsOf } from '../chat/platforms.ts'
import type { Settings } from '../config/schema.ts'
import { type Chats, isDirect, type Place } from '../history/chats.ts'
import type { People } from '../history/people.ts'
import type { Schema } from '../store/migrate.ts'
import type { Store } from '../store/store.ts'
import type { Speak } from '../text/strings.ts'
import type { Notice } from './strings.ts'

export const accessSchema: Schema = {
  part: 'access',
  steps: [
    `CREATE TABLE group_access (
       name TEXT PRIMARY KEY, -- platform:groupId
       state TEXT NOT NULL -- 'hinted', or 'opened' once a superuser has spoken there
     ) STRICT, WITHOUT ROWID`,
  ],
}

type State = 'hinted' | 'opened'

interface Parts {
  store: Store
  accounts: Accounts
  chats: Chats
  people: People
  outbox: Outbox
  notice: Speak<Notice>
  lists: Pick<Settings, 'ALLOWED_GROUPS' | 'BLOCKED_GROUPS' | 'BLOCKED_USERS'>
  /** Whether a text starts with the bot's name or one of its commands. */
  callsBot(text: string): boolean
  /** Whether a message holds a superuser's one-time code, which is then dealt with. */
  takesCode(place: Place, user: Universal.User, event: Universal.Event, isBlocked: boolean): boolean
}

const groupOf = ({ platform, guildId }: Place) => `${platform}:${guildId}`

/** Whom the bot listens to. Of anyone else it records nothing. */
export class Access {
  readonly #parts: Parts
  readonly #states: Map<string, State>

  constructor(parts: Parts) {
    this.#parts = parts
    const rows = parts.store.all<{ name: string; state: State }>('SELECT * FROM group_access')
    this.#states = new Map(rows.map(({ name, state }) => [name, state]))
  }

  /** Whether the bot takes part in a place, and with this person there. It changes nothing. */
  allows(place: Place, userId: string | undefined): boolean {
    const { people, lists } = this.#parts
    const { platform } = place
    if (this.#isBlocked(place, userId)) return false
    if (isDirect(place))
      return userId !== undefined && (people.isSuperuser(platform, userId) || people.wasSeenInGroup(platform, userId))
    if (platform === 'terminal' || platform === 'library') return true
    const { ALLOWED_GROUPS: allowed } = lists
    if (allowed.length) return allowed.includes('*') || allowed.includes(groupOf(place))
    return !traitsOf(platform).isOpenToStrangers || this.#states.get(groupOf(place)) === 'opened'
  }

  /** Whether a new message is to be recorded. A superuser's opens a group, and a closed one gets one hint. */
  admits(place: Place, user: Universal.User, event: Universal.Event): boolean {
    const { accounts, people, lists } = this.#parts
    if (accounts.isOurs(place.platform, user.id)) return false
    const isBlocked = this.#isBlocked(place, user.id)
    const isRecordable = !this.#parts.takesCode(place, user, event, isBlocked)
    if (this.allows(place, user.id)) return isRecordable
    if (isDirect(place) || isBlocked) return false
    const opens = !lists.ALLOWED_GROUPS.length && people.isSuperuser(place.platform, user.id)
    if (opens) this.#setState(place, 'opened')
    else if (this.#states.get(groupOf(place)) !== 'hinted' && this.#isForBot(place, event)) this.#hint(place)
    return opens && isRecordable
  }

  #isBlocked(place: Place, userId: string | undefined): boolean {
    const { people, lists } = this.#parts
    if (lists.BLOCKED_GROUPS.includes(groupOf(place))) return true
    return (
      lists.BLOCKED_USERS.includes(`${place.platform}:${userId}`) && !people.isSuperuser(place.platform, userId ?? '')
    )
  }

  #isForBot({ account }: Place, { message }: Universal.Event): boolean {
    const elements = message?.elements ?? []
    return mentionsIn(elements).includes(account) || this.#parts.callsBot(openingOf(elements).trimStart())
  }

  #hint(place: Place): void {
    const { chats, outbox, notice, lists } = this.#parts
    this.#setState(place, 'hinted')
    const text = notice(lists.ALLOWED_GROUPS.length ? 'notAllowed' : 'notOpened', { group: groupOf(place) })
    outbox.enqueue(chats.open(place), text, { kind: 'notice' })
  }

  #setState(place: Place, state: State): void {
    this.#parts.store.write('INSERT OR REPLACE INTO group_access VALUES (?, ?)', groupOf(place), state)
    this.#states.set(groupOf(place), state)
  }
}
