import type { Chat } from '../history/chats.ts'
import type { Endpoint } from './endpoint.ts'
import { MAIN, type Profile, TRANSCRIPTION } from './profiles.ts'

/** Work that has a profile of that name, where the operator set one. */
export type ModelRole = 'cheap' | 'vision' | typeof TRANSCRIPTION

/** A chat's model: a profile, perhaps with another of its provider's models. */
export interface Choice {
  profile: string
  model: string | null
}

/** What an agent would rather run on than the chat's model as it is. */
export interface ModelWish {
  /** A profile's id, a profile's model, or else another model of the chat's provider. */
  model?: string
  temperature?: number
}

interface Parts {
  profiles: Profile[]
  fallbacks: string[]
  open(profile: Profile): Endpoint
  choiceIn(chat: Chat): Choice | undefined
}

/** Which models serve whom, and in what order. */
export class Roster {
  readonly #parts: Parts
  readonly #byId: Map<string, Endpoint>
  readonly #variants = new Map<string, Endpoint>()
  readonly #main: Endpoint
  readonly #fallbacks: Endpoint[]

  constructor(parts: Parts) {
    this.#parts = parts
    this.#byId = new Map(parts.profiles.map((profile) => [profile.id, parts.open(profile)]))
    this.#main = this.#byId.get(MAIN) as Endpoint
    this.#fallbacks = [MAIN, ...parts.fallbacks].flatMap((id) => this.choosable(id) ?? [])
  }

  all(): Endpoint[] {
    return [...this.#byId.values()]
  }

  has(role: ModelRole): boolean {
    return this.#byId.has(role)
  }

  /** The profile of that name, if it can hold a conversation. */
  choosable(id: string): Endpoint | undefined {
    return id === TRANSCRIPTION ? undefined : this.#byId.get(id)
  }

  /** A choice whose profile has left `.env` counts as none. */
  chosenIn(chat: Chat): Endpoint {
    const choice = this.#parts.choiceIn(chat)
    const chosen = choice && this.choosable(choice.profile)
    if (!chosen) return this.#main
    return choice.model ? this.#variant(chosen.profile, { model: choice.model }) : chosen
  }

  /** The models to try. Those that are down come last, as a try is still better than no answer. */
  lineUp(chat: Chat, role?: ModelRole, { model, temperature }: ModelWish = {}): Endpoint[] {
    const special = role ? this.#byId.get(role) : model && this.#named(chat, model)
    if (role === TRANSCRIPTION) return special ? [special] : []
    const all = [...new Set([...(special ? [special] : []), this.chosenIn(chat), ...this.#fallbacks])].map(
      (endpoint) => (temperature === undefined ? endpoint : this.#variant(endpoint.profile, { temperature })),
    )
    const able = role === 'vision' ? all.filter(({ seesPictures }) => seesPictures) : all
    return able.length > 1 ? able.sort((a, b) => Number(a.isDown) - Number(b.isDown)) : able
  }

  /** The profiles with that id or that model, in any letter case, that can hold a conversation. */
  matching(wish: string): Endpoint[] {
    const isWished = (name: string) => name.toLowerCase() === wish.toLowerCase()
    return this.all().filter(({ profile: { id, name } }) => this.choosable(id) && [id, name].some(isWished))
  }

  #named(chat: Chat, model: string): Endpoint {
    const configured = this.choosable(model.toLowerCase()) ?? this.matching(model)[0]
    return configured ?? this.#variant(this.chosenIn(chat).profile, { model })
  }

  #variant(profile: Profile, { model: name = profile.name, temperature = profile.temperature }: ModelWish): Endpoint {
    const key = `${profile.id} ${temperature} ${name}`
    // The profile's prices are those of its own model.
    const prices = name === profile.name ? profile.prices : undefined
    const variant = this.#variants.get(key) ?? this.#parts.open({ ...profile, name, temperature, prices })
    this.#variants.set(key, variant)
    return variant
  }
}
