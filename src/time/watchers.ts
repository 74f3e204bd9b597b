/** Those who wait for something to change. Whoever changes it calls `wake`. */
export class Watchers {
  readonly #waiting: (() => void)[] = []

  wake(): void {
    for (const resolve of this.#waiting.splice(0)) resolve()
  }

  next(): Promise<void> {
    return new Promise((resolve) => this.#waiting.push(resolve))
  }

  /** Resolves once `holds` does, which is asked now and after each change. */
  async until(holds: () => boolean): Promise<void> {
    while (!holds()) await this.next()
  }
}
