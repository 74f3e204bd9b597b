import { EventEmitter } from 'node:events'
import { createRedactor } from './secrets.ts'

export type Env = Record<string, string | undefined>

/** The current values of all settings, the folders' too. It emits `change` when they are replaced. */
export class Environment extends EventEmitter<{ change: [] }> {
  values: Env = {}
  readonly #secretsSeen: Env[] = []
  readonly #hidden = new Set<string>()
  #redact = (text: string) => text

  constructor(values: Env) {
    super()
    this.replace(values)
  }

  /** A blank value counts as not set. */
  replace(values: Env): void {
    const entries = Object.entries(values).map(([name, value]) => [name, value?.trim()])
    this.values = Object.fromEntries(entries.filter(([, value]) => value))
    // A key that was taken out of .env is still in use until the restart.
    this.#secretsSeen.push(this.values)
    this.#redact = createRedactor(this.#secretsSeen)
    this.emit('change')
  }

  /** Has `redact` hide secrets that no setting's name gives away, as they read in JSON and in a URL too. */
  hide(secrets: string[]): void {
    for (const secret of secrets.filter((secret) => secret && !this.#hidden.has(secret))) {
      this.#hidden.add(secret)
      const forms = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())]
      this.#secretsSeen.push(...forms.map((SECRET) => ({ SECRET })))
      this.#redact = createRedactor(this.#secretsSeen)
    }
  }

  /** Hides the value of every secret setting. */
  readonly redact = (text: string): string => this.#redact(text)
}
