export const MOST_BYTES = 2 * 2 ** 20

/** Reads no further than `MOST_BYTES`, counted after unpacking. */
export async function readStart(body: AsyncIterable<Uint8Array> | null): Promise<{ bytes: Buffer; isCut: boolean }> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of body ?? []) {
    chunks.push(chunk)
    size += chunk.length
    if (size > MOST_BYTES) break
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, MOST_BYTES)), isCut: size > MOST_BYTES }
}

/** Ends with the call's signal or the time limit, also where `work` is in a step that takes no signal, such as DNS. */
export function withinLimit<Value>(
  seconds: number,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  outer.throwIfAborted()
  const limit = new AbortController()
  const follow = () => limit.abort(outer.reason)
  const timer = setTimeout(() => limit.abort(new Error(`no whole answer within ${seconds} s`)), seconds * 1000)
  outer.addEventListener('abort', follow)
  return new Promise<Value>((resolve, reject) => {
    limit.signal.addEventListener('abort', () => reject(limit.signal.reason))
    work(limit.signal).then(resolve, reject)
  }).finally(() => {
    clearTimeout(timer)
    outer.removeEventListener('abort', follow)
    // Closes any answer that was left unread.
    limit.abort()
  })
}
