import { createWriteStream } from 'node:fs'
import { resolve } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { withoutHandles } from '../../features/imports/folder.ts'
import { exportFacts } from '../../features/memory/portable.ts'
import type { Chat } from '../../history/chats.ts'
import { IS_CONVERSATION, type StoredMessage } from '../../history/messages.ts'
import type { Store } from '../../store/store.ts'
import { findDataDir } from '../environment.ts'
import { withoutControls } from '../log.ts'
import { findChat, visit } from './data-folder.ts'
import { FORMAT } from './lines.ts'
import { writeNewFile } from './new-file.ts'
import { showProgress } from './progress.ts'

const PAGE_ROWS = 1000

const asLines = (values: object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join('')

/** Elements stay behind: a picture's address may hold the bot's token. */
const messageLine = ({ platformId, time, kind, userId, userName, text, quote }: StoredMessage) => ({
  type: 'message',
  id: platformId ?? undefined,
  time: new Date(time),
  from: kind,
  userId,
  userName,
  text: withoutHandles(text),
  replyTo: quote ? JSON.parse(quote).id : undefined,
})

function* linesOf(store: Store, chat: Chat, counts: { messages: number; facts: number }): Generator<string> {
  const { platform, guildId, channelId, account } = chat
  yield asLines([{ type: 'chat', format: FORMAT, platform, guildId, channelId, account }])
  const show = showProgress('Exporting')
  const { total = 0, last = 0 } =
    store.get<{ total: number; last: number }>(
      'SELECT count(*) AS total, max(seq) AS last FROM messages WHERE chat = ?',
      chat.id,
    ) ?? {}
  for (let after: number | undefined = Number.MIN_SAFE_INTEGER; after !== undefined; ) {
    const page: StoredMessage[] = store.all(
      `SELECT * FROM messages WHERE chat = ? AND seq > ? AND seq <= ? AND ${IS_CONVERSATION} ORDER BY seq LIMIT ${PAGE_ROWS}`,
      [chat.id, after, last],
    )
    yield asLines(page.map(messageLine))
    counts.messages += page.length
    show(counts.messages, total)
    after = page.at(-1)?.seq
  }
  const facts = exportFacts(store, chat)
  counts.facts = facts.length
  yield asLines(facts.map((fact) => ({ type: 'fact', ...fact })))
}

function listChats(store: Store): void {
  const chats = store.all<{ sessionId: string; count: number }>(
    `SELECT sessionId, (SELECT count(*) FROM messages WHERE chat = chats.id AND ${IS_CONVERSATION}) AS count
     FROM chats ORDER BY sessionId`,
  )
  const lines = chats.map(({ sessionId, count }) => `${withoutControls(sessionId)}  (messages: ${count})`)
  console.log(`${lines.join('\n') || 'There are no chats yet.'}\n\nTo export one: chimein export CHAT FILE`)
}

function print(lines: Iterable<string>): Promise<void> {
  return pipeline(lines, process.stdout, { end: false }).catch((error) => {
    // A reader such as `head` has seen enough.
    if (error.code !== 'EPIPE') throw error
  })
}

/** `chimein export`. */
export function exportChat(typed?: string, file?: string): Promise<void> {
  return visit(findDataDir(), async (store) => {
    if (!typed) return listChats(store)
    const chat = findChat(store, typed)
    const counts = { messages: 0, facts: 0 }
    const lines = linesOf(store, chat, counts)
    if (!file) return print(lines)
    await writeNewFile(resolve(file), (partial) => pipeline(lines, createWriteStream(partial)))
    console.log(`Exported ${chat.sessionId} to ${file} (messages: ${counts.messages}, facts: ${counts.facts})`)
  })
}
