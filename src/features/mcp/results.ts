import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js'
import { typeOf } from '../../chat/downloads.ts'
import type { ChatContext } from '../../sdk/context.ts'
import { h } from '../../sdk/koishi.ts'
import { messageOf } from '../../text/errors.ts'
import { systemClock } from '../../time/clock.ts'
import { TimedOut, within } from '../../time/waiting.ts'

const MOST_PICTURES = 4
const MOST_PICTURE_MIB = 10
const DELIVERY_MS = 5000

function pictureIn(block: ContentBlock): string | undefined {
  if (block.type === 'image') return block.data
  const resource = block.type === 'resource' ? block.resource : undefined
  return resource && 'blob' in resource && resource.mimeType?.startsWith('image/') ? resource.blob : undefined
}

function textOf(block: ContentBlock): string {
  if (block.type === 'text') return block.text
  if (block.type === 'resource_link') return `[${block.name}: ${block.uri}]`
  if (block.type !== 'resource') return `[${block.type}, not shown]`
  return 'text' in block.resource ? block.resource.text : `[the file ${block.resource.uri}, not shown]`
}

async function sendPicture(base64: string, send: ChatContext['send']): Promise<string> {
  try {
    const bytes = Buffer.from(base64, 'base64')
    if (bytes.length > MOST_PICTURE_MIB * 2 ** 20) throw new Error(`it is larger than ${MOST_PICTURE_MIB} MiB`)
    const type = await typeOf(bytes)
    if (!/^image\/(a?png|jpeg|gif|webp)$/.test(type)) throw new Error('it is no PNG, JPEG, GIF or WebP')
    await within(systemClock, DELIVERY_MS, send(h.image(bytes, type)))
    return '[a picture, which was sent to the chat]'
  } catch (error) {
    // The outbox has it, and the call itself went well.
    if (error instanceof TimedOut) return '[a picture, which is on its way to the chat]'
    return `[a picture, not sent: ${messageOf(error)}]`
  }
}

/** What the model reads of a result. Its pictures go to `send`, and the model never pays for their bytes. */
export async function readResult(result: CallToolResult, send: ChatContext['send'] | undefined): Promise<string> {
  const parts: string[] = []
  let pictures = 0
  for (const block of result.content) {
    const picture = pictureIn(block)
    const isForPeople = block.annotations?.audience?.includes('user') ?? true
    if (picture === undefined) parts.push(textOf(block))
    else if (!send || result.isError || !isForPeople || ++pictures > MOST_PICTURES) parts.push('[a picture, not sent]')
    else parts.push(await sendPicture(picture, send))
  }
  // Where there is content too, this repeats it.
  if (!parts.length && result.structuredContent) parts.push(JSON.stringify(result.structuredContent))
  return parts.join('\n') || (result.isError ? 'the server gave no reason' : 'Done, with no output.')
}
