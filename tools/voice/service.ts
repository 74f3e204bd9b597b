import type { Health, Locale } from 'chimein'
import { fileTypeFromBuffer } from 'file-type'
import { isOpenAiStyle, type Settings } from './settings.ts'

const MOST_BYTES = 10 * 2 ** 20
const PROBE_MS = 2500

/** Its message is for the operator's log alone. */
export class SpeechFailure extends Error {
  /** Whether the service surely did no work. */
  readonly isUnpaid: boolean

  constructor(message: string, isUnpaid = false) {
    super(message)
    this.isUnpaid = isUnpaid
  }
}

let requestsOut = 0

async function exchange(settings: Settings, path: string, init: RequestInit, timeoutMs: number, signal?: AbortSignal) {
  const url = new URL(settings.baseUrl)
  url.pathname = url.pathname.replace(isOpenAiStyle(settings) ? /(\/audio\/speech)?\/*$/ : /(\/tts)?\/*$/, path)
  const headers: Record<string, string> = settings.apiKey ? { authorization: `Bearer ${settings.apiKey}` } : {}
  const timeout = AbortSignal.timeout(timeoutMs)
  try {
    const response = await fetch(url, {
      ...init,
      headers,
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    })
    const chunks: Uint8Array[] = []
    let size = 0
    for await (const chunk of response.body ?? []) {
      size += chunk.length
      if (size > MOST_BYTES) throw new Error(`the answer is over ${MOST_BYTES / 2 ** 20} MiB`)
      chunks.push(chunk)
    }
    return { status: response.status, bytes: Buffer.concat(chunks) }
  } catch (error) {
    signal?.throwIfAborted()
    if (timeout.aborted) throw new SpeechFailure(`no whole answer within ${timeoutMs / 1000} s`)
    const { message, code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException
    throw new SpeechFailure(message || String(code), /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$/.test(String(code)))
  }
}

/**
 * Costs nothing. GPT-SoVITS has no health route, so any answer but a gateway's "down" shows that it is up.
 * It doesn't follow the folder's signal, in which `AbortSignal.any` would leave a trace of every check.
 */
export async function probe(settings: Settings): Promise<Health> {
  const isOpenAi = isOpenAiStyle(settings)
  // GPT-SoVITS answers nothing else while it speaks. If that request fails, the host checks again.
  if (!isOpenAi && requestsOut) return true
  try {
    const { status, bytes } = await exchange(settings, isOpenAi ? '/models' : '/', {}, PROBE_MS)
    // A restricted key may be allowed to speak, but not to list models.
    if (isOpenAi && status === 401 && !bytes.includes('scope'))
      return { ok: false, reason: 'the speech service refuses VOICE_API_KEY' }
    return { ok: status < 502 || status > 504, reason: `the speech service is down (HTTP ${status})` }
  } catch {
    return { ok: false, reason: 'nothing answers at VOICE_BASE_URL' }
  }
}

function requestFor(settings: Settings, text: string, locale: Locale): { path: string; fields: object } {
  if (isOpenAiStyle(settings)) {
    const fields = { model: settings.model, voice: settings.speaker, input: text, response_format: 'mp3' }
    return { path: '/audio/speech', fields }
  }
  // `zh` reads English words too, and leaves no short Chinese text to be mistaken for Japanese.
  const language = locale === 'zh-CN' ? 'zh' : 'auto'
  const fields = {
    text,
    text_lang: settings.textLang ?? language,
    ref_audio_path: settings.refAudioPath,
    prompt_text: settings.promptText,
    prompt_lang: settings.promptLang ?? language,
    media_type: 'wav',
  }
  return { path: '/tts', fields }
}

/** One request, never repeated: words in the chat are better than a late voice. */
export async function synthesize(settings: Settings, text: string, locale: Locale, signal: AbortSignal) {
  const { path, fields } = requestFor(settings, text, locale)
  const init = { method: 'POST', body: new Blob([JSON.stringify(fields)], { type: 'application/json' }) }
  requestsOut++
  const { status, bytes } = await exchange(settings, path, init, settings.timeoutSeconds * 1000, signal).finally(
    () => requestsOut--,
  )
  const type = status < 300 ? (await fileTypeFromBuffer(bytes))?.mime : undefined
  // Ogg's type comes with a codec, which has no place in a data: URL.
  if (type?.startsWith('audio/')) return { bytes, type: type.replace(/;.*/, '') }

  const words = bytes.toString('utf8', 0, 2000).replace(/\s+/g, ' ').trim()
  const isMisaddressed = status === 404 || status === 405 || (status < 300 && words.startsWith('<'))
  const hint = isMisaddressed ? ' Check VOICE_BASE_URL and VOICE_PROVIDER.' : ''
  throw new SpeechFailure(
    `HTTP ${status} and no audio: ${words || '(empty)'}${hint}`,
    isMisaddressed || status === 503 || (status >= 400 && status < 500),
  )
}
