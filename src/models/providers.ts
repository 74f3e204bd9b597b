import type { BaseChatModel } from '@langchain/core/language_models/chat_models'
import type { Environment } from '../config/environment.ts'
import type { CreateModel } from '../sdk/models.ts'
import { SetupError } from '../text/errors.ts'
import { ModelFault } from './faults.ts'
import { OFFLINE, PRESETS } from './presets.ts'
import { type Profile, profileComplaint } from './profiles.ts'
import type { Client } from './protocols/client.ts'
import { connect, listModels } from './protocols/connect.ts'
import { langChainClient } from './protocols/langchain.ts'

const LIST_MS = 5000

/** Makes each profile's client when it is first needed, from a built-in provider or a folder's. */
export class Providers {
  readonly #environment: Environment
  readonly #added = new Map<string, CreateModel>()
  readonly #clients = new Map<Profile, Promise<Client>>()

  constructor(environment: Environment, offline: () => BaseChatModel) {
    this.#environment = environment
    this.#added.set(OFFLINE, offline)
  }

  /** Gives the undo. */
  add(givenName: string, create: CreateModel): () => void {
    const name = givenName.toLowerCase()
    if (this.#has(name)) throw new Error(`there is a model provider named "${name}" already`)
    if (typeof create !== 'function') throw new TypeError('a model provider needs a function that makes the model')
    this.#added.set(name, create)
    let isUndone = false
    return () => {
      if (isUndone) return
      isUndone = true
      this.#added.delete(name)
      for (const profile of this.#clients.keys()) if (profile.provider === name) this.#clients.delete(profile)
    }
  }

  /** Throws a `SetupError` if a profile names a provider that no one has added. */
  check(profiles: Profile[]): void {
    const lines = profiles.filter(({ provider }) => !this.#has(provider)).map((profile) => this.#complaint(profile))
    if (lines.length) throw new SetupError(lines.join('\n'))
  }

  clientOf(profile: Profile): Promise<Client> {
    let client = this.#clients.get(profile)
    if (!client) {
      client = this.#create(profile)
      this.#clients.set(profile, client)
      client.catch(() => this.#clients.delete(profile))
    }
    return client
  }

  /** Loads a built-in provider's client ahead of its first call, which meets any fault anew. */
  prepare(profile: Profile): void {
    if (PRESETS.has(profile.provider)) void this.clientOf(profile)
  }

  /** Gives nothing if the provider has no list, or doesn't send it. */
  async listModels(profile: Profile): Promise<string[] | undefined> {
    if (!profile.baseUrl || !PRESETS.has(profile.provider)) return
    return listModels(profile, this.#environment.values, AbortSignal.timeout(LIST_MS)).catch(() => undefined)
  }

  async #create(profile: Profile): Promise<Client> {
    if (PRESETS.has(profile.provider)) return connect(profile, this.#environment.values)
    const create = this.#added.get(profile.provider)
    if (!create) throw new ModelFault('setup', this.#complaint(profile))
    return langChainClient(await create(structuredClone(profile)))
  }

  #has(name: string): boolean {
    return PRESETS.has(name) || this.#added.has(name)
  }

  #complaint({ id, provider }: Profile): string {
    const names = [...PRESETS.keys(), ...this.#added.keys()].join(', ')
    return profileComplaint(id, 'MODEL_PROVIDER', `must be one of ${names}, but is "${provider}"`)
  }
}
