import { Failure } from './failure.ts'

/** Errors from before there was a connection to send a request on. */
const NEVER_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ERR_SSL_WRONG_VERSION_NUMBER)$|CERT|^UNABLE_TO_VERIFY/

interface Limits {
  signal?: AbortSignal
  timeoutMs: number
  mostBytes: number
}

export interface Answer {
  status: number
  headers: Headers
  body: Buffer
}

type NetworkError = Error & { code?: string; syscall?: string; errors?: NetworkError[] }

/** A host with several addresses fails with one error for each. */
const wasNeverSent = ({ code, syscall, errors }: NetworkError): boolean =>
  errors?.every(wasNeverSent) ?? (syscall === 'connect' || NEVER_SENT.test(String(code)))

/** One request and its whole answer. Throws a `Failure`, or the reason of `signal` once that aborts. */
export async function exchange(url: URL | string, init: RequestInit, limits: Limits): Promise<Answer> {
  const timeout = AbortSignal.timeout(limits.timeoutMs)
  try {
    const signal = limits.signal ? AbortSignal.any([limits.signal, timeout]) : timeout
    const response = await fetch(url, { ...init, signal })
    const chunks: Uint8Array[] = []
    let size = 0
    for await (const chunk of response.body ?? []) {
      size += chunk.length
      if (size > limits.mostBytes) throw new Failure('unusable', `the answer is over ${limits.mostBytes / 2 ** 20} MiB`)
      chunks.push(chunk)
    }
    return { status: response.status, headers: response.headers, body: Buffer.concat(chunks) }
  } catch (error) {
    limits.signal?.throwIfAborted()
    if (error instanceof Failure) throw error
    if (timeout.aborted) throw new Failure('unknown', `no whole answer within ${limits.timeoutMs / 1000} s`)
    const cause = ((error as Error).cause ?? error) as NetworkError
    throw new Failure(wasNeverSent(cause) ? 'unavailable' : 'unknown', cause.message || String(cause.code))
  }
}
