import { z } from 'zod'
import type { RecentPrompts } from '../../features/tracing/recent-prompts.ts'
import type { Verdicts } from '../../features/tracing/verdicts.ts'
import type { Chat } from '../../history/chats.ts'
import type { Locale } from '../../sdk/context.ts'
import { oneLine } from '../../text/clip.ts'
import type { Actions, Answer, Page, Query, Reads } from '../api.ts'
import type { ConsoleParts } from '../parts.ts'
import type { ChatNames } from './chat-names.ts'

export const PAGE_ROWS = 25

/** What the audit log calls whoever is at the console. */
export const OPERATOR = 'console'

const EXCERPT_CHARACTERS = 200

/** All that a page's handlers work with. */
export interface Desk extends ConsoleParts {
  names: ChatNames
  verdicts: Verdicts
  recentPrompts: RecentPrompts
}

/** Its message is for the operator. */
export class Rejected extends Error {
  readonly status: number

  constructor(status: number, message: string) {
    super(message)
    this.status = status
  }
}

export interface Route<Input, Output> {
  input: z.ZodType<Input>
  run(input: Input, locale: Locale): Output | Promise<Output>
}

export type ReadRoutes<Names extends keyof Reads> = { [Name in Names]: Route<Query<Name>, Answer<Name>> }

export type ActionRoutes<Names extends keyof Actions> = { [Name in Names]: Route<Actions[Name], string | undefined> }

export const whole = z.coerce.number().int().min(0)

export const paged = z.object({ page: whole.optional() })

/** For the end of a query. It asks for one row too many, by which `pageOf` knows of a next page. */
export const limitTo = (page = 0): string => `LIMIT ${PAGE_ROWS + 1} OFFSET ${page * PAGE_ROWS}`

export async function pageOf<Found, Row>(
  found: Found[],
  show: (found: Found) => Row | Promise<Row>,
): Promise<Page<Row>> {
  return { rows: await Promise.all(found.slice(0, PAGE_ROWS).map(show)), hasMore: found.length > PAGE_ROWS }
}

export function chatOf({ chats }: Desk, id: number): Chat {
  try {
    return chats.byId(id)
  } catch {
    throw new Rejected(404, `There is no chat ${id}.`)
  }
}

/** Redacts before it cuts, since half a secret would pass. */
export const excerpt = ({ environment }: Desk, text: string): string =>
  oneLine(environment.redact(text), EXCERPT_CHARACTERS)

/** Runs a chat command with a superuser's rights, as if `userId` had just typed it. The chat sees nothing of it. */
export async function runCommand(
  desk: Desk,
  chat: Chat,
  [name, ...words]: string[],
  userId = OPERATOR,
): Promise<string> {
  const command = desk.commands.find((spec) => spec.name === name)
  if (!command) throw new Error(`there is no command ${name}`)
  const message = {
    seq: desk.messages.nextSeq(chat) - 1,
    time: desk.clock.now(),
    kind: 'command' as const,
    userId,
    userName: 'Console',
    text: '',
    platformId: null,
    elements: null,
    quote: null,
  }
  const reply = await command.run({ chat, userId, role: 'superuser', message }, words)
  desk.store.commit()
  return reply
}
