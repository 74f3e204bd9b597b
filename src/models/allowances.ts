import type { Span } from '../trace/span.ts'
import type { Profile } from './profiles.ts'
import type { Meter, ModelCaller } from './requests.ts'
import type { Usage } from './usage.ts'

export interface Allowance {
  /** Throws a `Refusal` once it is spent. */
  check(): void
  spend(tokens: number): void
}

/** Limits on all the model calls within one trace, on top of the daily budgets. */
export class Allowances implements Meter {
  readonly #budgets: Meter
  readonly #byRoot = new WeakMap<Span, Allowance>()

  constructor(budgets: Meter) {
    this.#budgets = budgets
  }

  set(root: Span, allowance: Allowance): void {
    this.#byRoot.set(root, allowance)
  }

  check(caller: ModelCaller): void {
    this.#of(caller)?.check()
    this.#budgets.check(caller)
  }

  record(caller: ModelCaller, profile: Profile, usage: Usage): void {
    this.#budgets.record(caller, profile, usage)
    this.#of(caller)?.spend(usage.input + usage.output)
  }

  #of({ span }: ModelCaller): Allowance | undefined {
    return span && this.#byRoot.get(span.root)
  }
}
