#!/usr/bin/env node
import { CommanderError } from 'commander'
import { SetupError } from '../text/errors.ts'
import { EXIT, exitCodeOf, stopOnHangUp } from './exit-codes.ts'
import { createProgram } from './program.ts'

const program = createProgram()
const [first, second] = process.argv.slice(2)
const isGroupAlone = !second && program.commands.some((command) => command.name() === first && command.commands.length)
if (!first || isGroupAlone || process.argv.some((word) => ['-h', '--help', 'help'].includes(word)))
  (await import('./help.ts')).localiseHelp(program)

stopOnHangUp()
try {
  await program.parseAsync()
} catch (error) {
  // Commander has said for itself what is wrong, or has printed the help.
  if (error instanceof CommanderError) process.exitCode = error.exitCode ? EXIT.badUsage : EXIT.done
  else {
    console.error(error instanceof SetupError ? error.message : error)
    process.exitCode = exitCodeOf(error)
  }
}
// A folder's sockets and timers mustn't keep the process alive, but piped output must get out first.
process.stdout.write('', () => process.exit())
