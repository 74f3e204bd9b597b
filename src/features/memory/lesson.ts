import type { BaseChatModel } from '@langchain/core/language_models/chat_models'
import type { Chat } from '../../history/chats.ts'
import type { PromptLine } from '../../history/messages.ts'
import { oneLine } from '../../text/clip.ts'
import { NAME_CHARACTERS } from '../../text/speakers.ts'

export const BATCH_MESSAGES = 200
const BATCH_CHARACTERS = 12_000
const LINE_CHARACTERS = 500

/** One model call's worth of learning. */
export interface Lesson {
  /** Stores nothing if what it read was erased meanwhile. */
  learn(model: BaseChatModel, signal: AbortSignal): Promise<void>
  skip(): void
}

/** One thing that is learnt from a chat, in order. */
export interface Course {
  name: string
  /** The next lesson, of at most `most` messages; or when to ask again; or nothing, until more is said. */
  next(chat: Chat, most: number): Lesson | number | undefined
}

/** A model's answer was of no use, which may be down to what it was given. */
export class Unreadable extends Error {}

/** The lines' texts, with a heading wherever a new day begins. */
export const underDays = (lines: { day: string; text: string }[]): string[] =>
  lines.flatMap(({ day, text }, index) => (day === lines[index - 1]?.day ? text : [`Messages of ${day}:`, text]))

/** Cuts lines, and their number, to what one call may hold. */
export function toBatch(lines: PromptLine[]): PromptLine[] {
  const batch: PromptLine[] = []
  let room = BATCH_CHARACTERS
  for (const line of lines) {
    const text = oneLine(line.text, LINE_CHARACTERS).toWellFormed()
    room -= text.length
    if (room < 0) break
    batch.push({ ...line, text, userName: oneLine(line.userName, NAME_CHARACTERS).toWellFormed() })
  }
  return batch
}
