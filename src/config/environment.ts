import { EventEmitter } from 'node:events'
import { createRedactor, secretsIn } from './secrets.ts'

export type Env = Record<string, string | undefined>

/** The current values of all settings, the folders' too. It emits `change` when they are replaced. */
export class Environment extends EventEmitter<{ change: [] }> {
  values: Env = {}
  /** It only grows: a key that was taken out of .env is still in use until the restart. */
  readonly #secrets = new Set<string>()
  #redact = (text: string) => text

  constructor(values: Env) {
    super()
    this.replace(values)
  }

  /** A blank value counts as not set. */
  replace(values: Env): void {
    const entries = Object.entries(values).map(([name, value]) => [name, value?.trim()])
    this.values = Object.fromEntries(entries.filter(([, value]) => value))
    this.#addSecrets(secretsIn(this.values))
    this.emit('change')
  }

  /** Has `redact` hide secrets that no setting's name gives away, as they read in JSON and in a URL too. */
  hide(secrets: string[]): void {
    this.#addSecrets(
      secrets.flatMap((secret) => [
        secret,
        JSON.stringify(secret).slice(1, -1),
        encodeURIComponent(secret.toWellFormed()),
      ]),
    )
  }

  /** Hides the value of every secret setting. */
  readonly redact = (text: string): string => this.#redact(text)

  #addSecrets(secrets: string[]): void {
    for (const secret of secrets) this.#secrets.add(secret)
    this.#redact = createRedactor(this.#secrets)
  }
}
