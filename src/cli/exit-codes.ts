import { FolderInUse, SetupError } from '../text/errors.ts'

/** docs/setup.md lists these for scripts and service managers. */
export const EXIT = { done: 0, needsMending: 1, badUsage: 2, folderInUse: 3, ownFault: 70, cancelled: 130 }

/** The command line itself is wrong. */
export class UsageError extends SetupError {}

/** The operator pressed Esc or Ctrl-C at a question. */
export class Cancelled extends SetupError {}

export function exitCodeOf(error: unknown): number {
  if (error instanceof UsageError) return EXIT.badUsage
  if (error instanceof FolderInUse) return EXIT.folderInUse
  if (error instanceof Cancelled) return EXIT.cancelled
  return error instanceof SetupError ? EXIT.needsMending : EXIT.ownFault
}

/** Node's own answer to Ctrl-C skips the handlers that remove scratch folders and end child processes. */
export const exitOnCtrlC = (): void => void process.once('SIGINT', () => process.exit(EXIT.cancelled))

/** A closed window, a dropped SSH connection and Ctrl-Break count as SIGTERM, which Windows never sends. */
export function stopOnHangUp(): void {
  for (const signal of ['SIGHUP', 'SIGBREAK'])
    process.on(signal, () => process.emit('SIGTERM') || process.exit(EXIT.cancelled))
}
