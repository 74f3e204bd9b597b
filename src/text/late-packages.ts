// Packages that a plain turn never needs, and whose callers can't wait for an `import()`. Together they take 30 ms to load.
import { createRequire } from 'node:module'
import type * as Marked from 'marked'
import type * as Cron from 'node-cron'
import type Picomatch from 'picomatch'
import type * as Polyfill from 'temporal-polyfill'

const load = createRequire(import.meta.url)

export function onFirstUse<Value>(make: () => Value): () => Value {
  let made: Value | undefined
  return () => {
    made ??= make()
    return made
  }
}

export const marked = onFirstUse((): typeof Marked => load('marked'))
export const nodeCron = onFirstUse((): typeof Cron => load('node-cron'))
export const picomatch = onFirstUse((): typeof Picomatch => load('picomatch'))
export const temporal = onFirstUse((): typeof Polyfill.Temporal => load('temporal-polyfill').Temporal)
