import { createReadStream, rmSync, statSync, writeFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import Database from 'better-sqlite3'
import { type importFolder, STAGED_TABLES, withoutHandles } from '../../features/imports/folder.ts'
import { moveFile } from '../../files/move.ts'
import { type Place, sessionIdOf } from '../../history/chats.ts'
import { messageOf, SetupError } from '../../text/errors.ts'
import { withoutControls } from '../log.ts'
import { type Line, parseLine } from './lines.ts'
import { showProgress } from './progress.ts'

const MOST_LINE_BYTES = 2 ** 20

const utf8 = new TextDecoder('utf-8', { fatal: true })

function decode(bytes: string): string {
  try {
    return utf8.decode(Buffer.from(bytes, 'latin1'))
  } catch {
    throw new Error('it is not UTF-8. Save the file again with that encoding')
  }
}

/** Hands each line to `take`, and names the line in any error. */
async function readLines(file: string, take: (line: Line, number: number) => void): Promise<void> {
  const { size } = statSync(file)
  const show = showProgress('Checking')
  // Lines are split as bytes, so that a bad byte has a line number too.
  const input = createReadStream(file, 'latin1')
  let number = 0
  let unbroken = 0
  input.on('data', (chunk) => {
    unbroken = /[\r\n]/.test(chunk as string) ? 0 : unbroken + chunk.length
    if (unbroken > MOST_LINE_BYTES) input.destroy(new Error(`line ${number + 1}: it is longer than 1 MiB`))
    show(input.bytesRead, size)
  })
  for await (const bytes of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })) {
    number++
    try {
      const text = decode(bytes).trim()
      if (text) take(parseLine(text), number)
    } catch (error) {
      throw new Error(`line ${number}: ${messageOf(error)}`)
    }
  }
}

async function fill(db: Database.Database, file: string, target: Place | undefined): Promise<Place> {
  db.exec(`PRAGMA journal_mode = MEMORY; BEGIN; ${STAGED_TABLES}`)
  const addMessage = db.prepare('INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?)')
  const addFact = db.prepare('INSERT INTO facts VALUES (?)')
  let named: Place | undefined
  await readLines(file, (line, number) => {
    if (line.type === 'fact') addFact.run(JSON.stringify(line))
    else if (line.type === 'message') {
      const { id, time, from, userId, userName, text, replyTo } = line
      const quote = replyTo ? JSON.stringify({ id: replyTo, text: '' }) : null
      addMessage.run(number, id ?? null, time, from, userId, userName || userId, withoutHandles(text), quote)
    } else if (named && sessionIdOf(named) !== sessionIdOf(line)) {
      throw new Error('it names a second chat, and a file holds one')
    } else named = line
  })
  const place = target ?? named
  if (!place) throw new Error('it has no "chat" line. Name the chat with --chat')
  const { platform, guildId, channelId, account } = place
  db.prepare('INSERT INTO place VALUES (?, ?, ?, ?)').run(platform, guildId, channelId, account)
  db.exec('COMMIT')
  return place
}

/** The first half of an import: checks every line, and accepts the file or throws. Gives its chat. */
export async function stage(file: string, folder: ReturnType<typeof importFolder>, target?: Place): Promise<Place> {
  const { staged, accepted, report } = folder
  writeFileSync(staged, '', { mode: 0o600 })
  const db = new Database(staged)
  try {
    const place = await fill(db, file, target).finally(() => db.close())
    rmSync(report, { force: true })
    moveFile(staged, accepted)
    return place
  } catch (error) {
    rmSync(staged, { force: true })
    throw new SetupError(`Can't import ${file}: ${withoutControls(messageOf(error))}.\nNothing was imported.`)
  }
}
