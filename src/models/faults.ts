import { messageOf } from '../text/errors.ts'

export type FaultKind =
  /** Another try may work. */
  | 'passing'
  | 'stalled'
  /** The key is refused, or its account is empty. */
  | 'key'
  /** The address, the model's name or the provider is wrong. */
  | 'setup'
  | 'overflow'
  | 'filter'
  /** The server objects to something else in this one request. */
  | 'rejected'

/** A failed request, the same for every protocol. */
export class ModelFault extends Error {
  readonly kind: FaultKind
  /** How long the server asked us to wait. */
  readonly retryAfterMs: number

  constructor(kind: FaultKind, message: string, retryAfterMs = 0) {
    super(message)
    this.kind = kind
    this.retryAfterMs = retryAfterMs
  }

  /** Whether other requests would fail too. */
  get isOutage(): boolean {
    return this.kind === 'passing' || this.kind === 'stalled' || this.kind === 'key' || this.kind === 'setup'
  }
}

/** An error body, from an HTTP answer or from within one that began with 200. */
export function serverError(error: unknown, status?: number, headers?: ClientError['headers']): Error {
  const { code, message } = Object(error)
  const given = status ?? (Number(code) >= 400 && Number(code) < 600 ? Number(code) : undefined)
  const words = message && typeof message === 'string' ? message : JSON.stringify(error)
  return Object.assign(new Error(`${given ?? 'the server sent'} ${words}`), { status: given, headers, error })
}

// Vendors agree on no code for these, and relays change the status, so the words decide.
const OVERFLOW =
  /context[_ ](length|window|size|limit)|maximum context|(prompt|input) (is )?too long|too many tokens|input length|token count.*exceeds|model token limit|exceeds? max\w* (message tokens|length)|reduce the length|request.too.large|超长|过长/i
const FILTER =
  /content[_ -]?(filter|policy|management policy|exists risk)|data_?inspection|inappropriate content|high risk|sensitive[_ ]?(content|word)|was flagged|moderation|敏感|不安全/i
const ACCOUNT = /API.key.(not.valid|invalid|expired)|insufficient.(quota|balance)|credit balance|arrearage|余额不足/i

function kindOf(status: number | undefined, words: string): FaultKind {
  if (status === 401 || status === 402 || ACCOUNT.test(words)) return 'key'
  if (status === 429) return 'passing'
  if (FILTER.test(words) || status === 451) return 'filter'
  if (OVERFLOW.test(words) || status === 413) return 'overflow'
  if (!status || status >= 500 || status === 408) return 'passing'
  if (status === 403) return 'key'
  return status < 400 || status === 404 || status === 405 ? 'setup' : 'rejected'
}

interface ClientError {
  status?: number
  headers?: { get?(name: string): string | null | undefined }
  code?: unknown
  error?: unknown
  cause?: ClientError
}

/** Reads any client's error. */
export function toFault(thrown: unknown, now: number): ModelFault {
  if (thrown instanceof ModelFault) return thrown
  const outer = (thrown ?? {}) as ClientError
  const { status, headers, code = '', error = '' } = outer.status || !outer.cause ? outer : outer.cause
  const message = messageOf(thrown).replace(/\s*Troubleshooting URL: \S+\s*/g, '')
  const retryAfter = headers?.get?.('retry-after')
  const retryAfterMs = retryAfter ? Number(retryAfter) * 1000 || Date.parse(retryAfter) - now || 0 : 0
  return new ModelFault(kindOf(status, `${message} ${code} ${JSON.stringify(error)}`), message, retryAfterMs)
}

const ALONE = { backOffMs: [500, 2000], longestWaitMs: 30_000 }
const WITH_SPARE = { backOffMs: [500], longestWaitMs: 5000 }

/** How long to wait before the same model is tried again, or nothing if it is time to move on. */
export function retryDelay(
  { kind, retryAfterMs }: ModelFault,
  failures: number,
  hasSpare: boolean,
): number | undefined {
  const { backOffMs, longestWaitMs } = hasSpare ? WITH_SPARE : ALONE
  const backOff = backOffMs[failures - 1]
  const mayPass = kind === 'passing' || (kind === 'stalled' && !hasSpare)
  return mayPass && backOff && retryAfterMs <= longestWaitMs ? Math.max(backOff, retryAfterMs) : undefined
}
