import type { Context } from '../sdk/koishi.ts'

export const MOST_BYTES = 20 * 2 ** 20
const DOWNLOAD_MS = 20_000

export class TooLarge extends Error {}

export const INLINE_BYTES = /^(?:data:[^,]*;base64,|base64:\/\/)/

/**
 * The bytes behind a platform's address, never a file's. Throws on too many. Any other failure gives nothing,
 * since its error would show the address, and some hold the bot's token.
 */
export async function download(http: Context['http'], url = ''): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = []
  let size = 0
  try {
    for await (const chunk of await open(http, url)) {
      size += chunk.length
      if (size > MOST_BYTES) break
      chunks.push(chunk)
    }
  } catch {
    return
  }
  if (size > MOST_BYTES) throw new TooLarge(`the file is larger than ${MOST_BYTES / 2 ** 20} MiB`)
  return size ? Buffer.concat(chunks) : undefined
}

async function open(http: Context['http'], url: string): Promise<Iterable<Uint8Array> | AsyncIterable<Uint8Array>> {
  if (INLINE_BYTES.test(url)) return [Buffer.from(url.replace(INLINE_BYTES, ''), 'base64')]
  // An adapter serves these itself, so that its token stays out of the address.
  if (url.startsWith('internal:')) return [new Uint8Array((await http.file(url)).data)]
  if (!/^https?:/i.test(url)) return []
  return http.get(url, { responseType: 'stream', signal: AbortSignal.timeout(DOWNLOAD_MS) })
}

/** The media type that some bytes have, whatever they were called. */
export async function typeOf(bytes: Buffer): Promise<string> {
  const { fileTypeFromBuffer } = await import('file-type')
  return (await fileTypeFromBuffer(bytes))?.mime ?? 'application/octet-stream'
}
