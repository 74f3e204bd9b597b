import type { Command } from 'koishi'
import type { Outbox } from '../../chat/outbox.ts'
import type { Chat } from '../../history/chats.ts'
import type { StoredMessage } from '../../history/messages.ts'
import type { People } from '../../history/people.ts'
import type { Locale, Role } from '../../sdk/context.ts'
import type { Context } from '../../sdk/koishi.ts'
import { Refusal } from '../../text/errors.ts'
import { defineText } from '../../text/strings.ts'
import type { Intake } from '../../turn/intake.ts'
import type { Guardrails } from '../guardrails/guardrails.ts'

export interface Caller {
  chat: Chat
  userId: string
  role: Role
  /** The message that holds the command. */
  message: StoredMessage
}

export interface CommandSpec {
  name: string
  /** One line for `/help`. */
  about: Record<Locale, string>
  /** Gives the reply, as plain text. */
  run(caller: Caller, words: string[]): string | Promise<string>
}

/** A word that starts with a hyphen is no option. */
const PLAIN_WORDS = { captureQuote: false, strictOptions: true }

/** Without a mention of the bot, which only says whom the command is for. */
const wordsOf = (text: string, { account }: Chat): string[] =>
  text
    .replace(/<at id="([^"]*)"[^>]*\/>/g, (mention, id) => (id === account ? ' ' : mention))
    .split(/\s+/)
    .filter(Boolean)

/** Registers commands with Koishi. With a `group` they are its subcommands. Their replies take the same way out as everything else. */
export function addCommands(
  koishi: Context,
  commands: CommandSpec[],
  parts: { intake: Intake; people: People; outbox: Outbox; guardrails: Guardrails; group: string | undefined },
): void {
  const { intake, people, outbox, guardrails, group } = parts
  const named = commands.map((command) => ({ ...command, name: group ? `${group}.${command.name}` : command.name }))
  // All at once, since each definition is an event in Koishi, and slows the start.
  const descriptions = (locale: Locale) =>
    Object.fromEntries(named.map(({ name, about }) => [`${name}.description`, about[locale]]))
  defineText(koishi, 'commands', { en: descriptions('en'), 'zh-CN': descriptions('zh-CN') })
  for (const { name, run } of named) {
    intake.scope.command(`${name} [words:text]`, PLAIN_WORDS).action(async ({ session }, text = '') => {
      const arrival = session && intake.passageOf(session)
      if (!arrival) return
      const { chat, message } = arrival
      const caller = { chat, message, userId: message.userId, role: people.roleOf(chat, message.userId) }
      const reply = await run(caller, wordsOf(text, chat))
      // A reply may show what members wrote, such as a task's label.
      await guardrails.sendNotice(caller, reply).catch((error) => {
        if (!(error instanceof Refusal && error.notice)) throw error
        outbox.enqueue(chat, error.notice, { kind: 'notice' })
      })
    })
  }
}

/** The one of Koishi's commands that a text calls, if any. */
export function commandIn(koishi: Context, prefix: string, text: string): Command | undefined {
  const name = text.startsWith(prefix) ? /^\S*/.exec(text.slice(prefix.length))?.[0] : undefined
  return name ? koishi.$commander.resolve(name) : undefined
}
