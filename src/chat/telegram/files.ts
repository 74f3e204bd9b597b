import { createReadStream } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import { download, MOST_BYTES, typeOf } from '../downloads.ts'
import { callApi } from './api.ts'
import type { TelegramBot } from './stock.ts'
import type * as Telegram from './types.ts'

const LOOK_UP_MS = 10_000
const NOT_FOUND = { status: 404 }

/** A Bot API server of one's own takes files of 2 GB. One byte past the limit is enough for the caller to refuse it. */
const readLocal = (path: string) => buffer(createReadStream(path, { end: MOST_BYTES }))

/** Serves files and avatars at `internal:` addresses, which never expire. Telegram's own hold the token. */
export function serveFiles(bot: TelegramBot): void {
  async function fetchFile(id: string | undefined) {
    const { file_path: path = '' } = await callApi<Telegram.File>(bot, 'getFile', { file_id: id }, LOOK_UP_MS)
    const url = /^https?:/.test(path) ? path : `${bot.file.config.endpoint}/${path}`
    const bytes = await (bot.local ? readLocal(path) : download(bot.file, url))
    if (!bytes) return NOT_FOUND
    const headers = new Headers({ 'content-type': await typeOf(bytes) })
    return { status: 200, body: new Uint8Array(bytes).buffer, headers }
  }

  async function fetchAvatar(userId: string) {
    const query = { user_id: Number(userId), limit: 1 }
    const { photos } = await callApi<{ photos: Telegram.File[][] }>(bot, 'getUserProfilePhotos', query, LOOK_UP_MS)
    return photos.length ? fetchFile(photos[0]?.at(-1)?.file_id) : NOT_FOUND
  }

  // An error would show the token.
  bot.defineInternalRoute('/file/:id', ({ params }) => fetchFile(decodeURIComponent(params.id)).catch(() => NOT_FOUND))
  bot.defineInternalRoute('/avatar/:id', ({ params }) => fetchAvatar(params.id).catch(() => NOT_FOUND))
}
