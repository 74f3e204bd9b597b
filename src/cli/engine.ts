import { setFlagsFromString } from 'node:v8'

/** Fits V8 to a bot on a small server. Call it after the start: Node's own modules load more slowly once a flag has changed. */
export function tuneEngine(): void {
  // Left alone, it lets a busy heap grow to four times its content before it collects.
  setFlagsFromString('--heap-growing-percent=25')
  // A turn runs much code a few times each. Deep inlining takes long to compile, and makes it no faster.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=300')
}
