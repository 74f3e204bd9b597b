import { inspect } from 'node:util'

/** A fault that the operator can mend. It is shown as its message alone, with no stack trace. */
export class SetupError extends Error {}

/** Another bot owns the data folder. */
export class FolderInUse extends SetupError {}

/** An error's message with its causes, which is where `fetch` hides what went wrong. */
export function messageOf(error: unknown, depth = 3): string {
  if (!(error instanceof Error)) return typeof error === 'object' ? inspect(error) : String(error)
  const message = error.message || (error as NodeJS.ErrnoException).code || error.name
  return error.cause && depth ? `${message} (${messageOf(error.cause, depth - 1)})` : message
}

/** The host turned something down by one of its rules. A turn that meets one ends without a failure being logged. */
export class Refusal extends Error {
  readonly rule: string
  /** What the chat is told, if anything. */
  readonly notice: string | undefined

  constructor(rule: string, message: string, notice?: string) {
    super(message)
    this.rule = rule
    this.notice = notice
  }
}
