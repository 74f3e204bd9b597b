import { type Health, type Picture, z } from 'chimein'
import { fileTypeFromBuffer } from 'file-type'
import { Failure } from './failure.ts'
import { type Answer, exchange } from './http.ts'
import type { Settings } from './settings.ts'

const MOST_PICTURE_BYTES = 20 * 2 ** 20
/** Room for the largest picture in base64. */
const MOST_ANSWER_BYTES = 28 * 2 ** 20
const DOWNLOAD_MS = 60_000
const PROBE_MS = 2500
const CHECK_BASE_URL = 'Check GPT_IMAGE_AGENT_BASE_URL: it usually ends in /v1.'

const answerShape = z.object({
  data: z.array(z.object({ b64_json: z.string().nullish(), url: z.string().nullish() })).catch([]),
  error: z.unknown().optional(),
})

function endpoint({ baseUrl }: Settings, path: string): URL {
  const url = new URL(baseUrl)
  url.pathname = url.pathname.replace(/(\/images(\/generations|\/edits)?)?\/*$/, path)
  return url
}

const authorization = ({ apiKey }: Settings): Record<string, string> =>
  apiKey ? { authorization: `Bearer ${apiKey}` } : {}

/**
 * Asks for the list of models, which is free. A service that has no such route still shows that it is up.
 * It doesn't follow the folder's signal, in which `AbortSignal.any` would leave a trace of every check.
 */
export async function probe(settings: Settings): Promise<Health> {
  try {
    const { status, body } = await exchange(
      endpoint(settings, '/models'),
      { headers: authorization(settings), redirect: 'manual' },
      { timeoutMs: PROBE_MS, mostBytes: MOST_ANSWER_BYTES },
    )
    // A restricted key may be allowed to draw, but not to list models.
    if (status === 401 && !body.includes('scope'))
      return { ok: false, reason: 'the image service refuses GPT_IMAGE_AGENT_API_KEY' }
    return { ok: status < 502 || status > 504, reason: `the image service is down (HTTP ${status})` }
  } catch {
    return { ok: false, reason: 'nothing answers at GPT_IMAGE_AGENT_BASE_URL' }
  }
}

function encode({ model, size, quality }: Settings, prompt: string, references: Picture[]): Blob | FormData {
  const fields = { model, prompt, size, quality }
  if (!references.length) return new Blob([JSON.stringify(fields)], { type: 'application/json' })
  const form = new FormData()
  for (const [name, value] of Object.entries(fields)) if (value) form.append(name, value)
  for (const [index, { bytes, type }] of references.entries()) {
    const file = new File([new Uint8Array(bytes)], `reference-${index}.${type.replace('image/', '')}`, { type })
    form.append(references.length > 1 ? 'image[]' : 'image', file)
  }
  return form
}

function refusal({ status, headers, body }: Answer): Failure {
  const text = body.toString('utf8', 0, 2000)
  const hint = status === 404 || status === 405 || (status >= 300 && status < 400) ? ` ${CHECK_BASE_URL}` : ''
  const message = `HTTP ${status}: ${text.replace(/\s+/g, ' ')}${hint}`
  if (/moderation_blocked|content_policy_violation/.test(text)) return new Failure('declined', message)
  if (status === 503 || (status === 429 && !text.includes('insufficient_quota'))) {
    const seconds = Number(headers.get('retry-after') ?? Number.NaN)
    return new Failure('unavailable', message, seconds >= 0 ? seconds * 1000 : undefined)
  }
  // A gateway that gives up may leave the model behind it drawing.
  return new Failure(status >= 500 || status === 408 ? 'unknown' : 'rejected', message)
}

function parse(body: Buffer) {
  try {
    return answerShape.parse(JSON.parse(new TextDecoder().decode(body)))
  } catch {
    throw body.toString('utf8', 0, 100).trimStart().startsWith('<')
      ? new Failure('rejected', `the answer is a web page. ${CHECK_BASE_URL}`)
      : new Failure('unusable', 'the answer is not a JSON object')
  }
}

/** The paid request. Gives the picture's bytes, or a link to them. */
export async function requestPicture(
  settings: Settings,
  prompt: string,
  references: Picture[],
  signal: AbortSignal,
): Promise<Buffer | string> {
  const answer = await exchange(
    endpoint(settings, references.length ? '/images/edits' : '/images/generations'),
    // After a redirect, a refused connection would no longer prove that nobody got the request.
    {
      method: 'POST',
      headers: authorization(settings),
      body: encode(settings, prompt, references),
      redirect: 'manual',
    },
    { signal, timeoutMs: settings.timeoutSeconds * 1000, mostBytes: MOST_ANSWER_BYTES },
  )
  if (answer.status >= 300) throw refusal(answer)
  const { data, error } = parse(answer.body)
  const { b64_json, url } = data[0] ?? {}
  // Relays put data: URLs into either field.
  const inline = b64_json || (url?.startsWith('data:') && url)
  if (inline) return Buffer.from(inline.replace(/^data:[^,]*,/, ''), 'base64')
  if (url && /^https?:\/\//i.test(url)) return url
  throw error ? refusal(answer) : new Failure('unusable', 'the answer holds no picture')
}

/** Without the key, since the link may lead anywhere. */
export async function download(link: string, signal: AbortSignal): Promise<Buffer> {
  const { status, body } = await exchange(link, {}, { signal, timeoutMs: DOWNLOAD_MS, mostBytes: MOST_PICTURE_BYTES })
  if (status >= 300) throw new Failure('unknown', `HTTP ${status}`)
  return body
}

export async function identify(bytes: Buffer): Promise<Picture> {
  if (bytes.length > MOST_PICTURE_BYTES) throw new Failure('unusable', 'the picture is over 20 MiB')
  const type = (await fileTypeFromBuffer(bytes))?.mime
  if (!type?.startsWith('image/')) throw new Failure('unusable', 'what the service gave is not a picture')
  return { bytes, type }
}
