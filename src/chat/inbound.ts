import type { Universal } from 'koishi'
import { type Chat, type Chats, isDirect, type Place, sessionIdOf } from '../history/chats.ts'
import type { Messages, Quote, StoredMessage } from '../history/messages.ts'
import type { People, Person } from '../history/people.ts'
import { Universal as Protocol } from '../sdk/koishi.ts'
import type { Accounts } from './accounts.ts'
import { mentionsIn, openingOf } from './address.ts'
import type { Pictures } from './pictures.ts'
import type { Recorder } from './recorder.ts'
import { isAdmin } from './roles.ts'
import type { Speakers } from './speakers.ts'

/** A member's message, once it is in the history. */
export interface Arrival {
  chat: Chat
  message: StoredMessage
  isAddressed: boolean
}

export function placeOf({ platform, selfId, channel, guild }: Universal.Event): Place | undefined {
  if (!channel) return
  // A recall in a direct chat has no channel type, and no guild either.
  const isPrivate = channel.type === undefined ? !guild : channel.type === Protocol.Channel.Type.DIRECT
  return { platform, account: selfId, channelId: channel.id, guildId: isPrivate ? null : (guild?.id ?? channel.id) }
}

export function chatOf(chats: Chats, event: Universal.Event): Chat | undefined {
  const place = placeOf(event)
  return place && chats.find(sessionIdOf(place))
}

interface Parts {
  accounts: Accounts
  chats: Chats
  people: People
  messages: Messages
  recorder: Recorder
  speakers: Speakers
  pictures: Pictures
  /** Matches the bot's name at the start of a text. */
  name: RegExp
  isCommand(text: string): boolean
}

/** Turns Koishi's message events into history. */
export class Inbound {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** Gives nothing for a replay, and for a message that another of our accounts records. */
  receive(place: Place, user: Universal.User, event: Universal.Event): Arrival | undefined {
    const { accounts, chats, people, recorder, speakers, pictures, name, isCommand } = this.#parts
    const chat = chats.open(place)
    if (!speakers.hears(chat, place)) return

    const person: Person = {
      id: user.id,
      name: event.member?.nick || user.nick || user.name || user.id,
      // A direct chat is its person's own. Where roles cost a request, plain chatter comes without them.
      isAdmin:
        isDirect(chat) || (event.member?.roles ? isAdmin(event.member) : Boolean(people.get(chat, user.id)?.isAdmin)),
      isBot: user.isBot ?? false,
      avatar: user.avatar ?? null,
    }
    const elements = event.message?.elements ?? []
    const quote = event.message?.quote && this.#quote(chat, event.message.quote)
    for (const { type, attrs } of elements)
      if (type === 'at' && !attrs.id && attrs.name && !attrs.role) attrs.id = accounts.idOf(chat.platform, attrs.name)
    const opening = openingOf(elements)
    const message = recorder.record(chat, {
      platformId: event.message?.id ?? null,
      time: Math.floor(event.timestamp),
      kind: isCommand(opening.replace(name, '').trimStart()) ? 'command' : person.isBot ? 'bot' : 'member',
      userId: person.id,
      userName: person.name,
      elements,
      quote,
    })
    if (!message) return
    people.see(chat, person)
    if (message.elements) pictures.keep(chat, message.seq, elements)

    const isOurs = (id: string | undefined) => accounts.isOurs(chat.platform, id)
    const isAddressed =
      isDirect(chat) ||
      mentionsIn(elements).some(isOurs) ||
      isOurs(quote?.userId) ||
      (elements[0]?.type === 'text' && name.test(opening))
    return { chat, message, isAddressed }
  }

  #quote(chat: Chat, { id, user, member, channel, elements }: Universal.Message): Quote | undefined {
    if (!id) return
    const known = this.#parts.messages.byPlatformId(chat, id)
    // Its text is looked up when needed, so that a later recall takes it out of this quote too.
    if (known) return { id, userId: known.userId, userName: known.userName, text: '' }
    // OneBot fetches any id that a sender names, also one from another chat.
    if (!elements || (channel && channel.id !== chat.channelId))
      return { id, userId: undefined, userName: undefined, text: '' }
    return {
      id,
      userId: user?.id,
      userName: member?.nick || user?.name,
      text: this.#parts.recorder.read(chat, elements),
    }
  }
}
