#!/usr/bin/env node
import { Command, CommanderError } from 'commander'
import { SetupError } from '../text/errors.ts'
import { addSetupCommands } from './config/commands.ts'
import { addDataCommands } from './data/commands.ts'
import { EXIT, exitCodeOf, stopOnHangUp } from './exit-codes.ts'
import { VERSION } from './package.ts'
import { addSkillCommands } from './skill/commands.ts'
import { addSuperuserCommands } from './superuser/commands.ts'

// Each command loads its own code, so that --help and --version answer at once.
const program = new Command('chimein')
  .description('Puts an AI member into group chats.')
  .version(VERSION)
  .exitOverride()

program
  .command('start')
  .description('run the bot with the settings in ./.env')
  .action(async () => (await import('./start.ts')).start())

addSetupCommands(program)

program
  .command('console')
  .description("print the link to the running bot's web console")
  .option('--reset', 'make a new token, which signs every browser out')
  .action(async (options) => (await import('./console.ts')).printLink(options))

for (const [name, screen, about] of [
  ['chat', 'flowing', 'chat with the bot in this terminal, and join no platform'],
  ['tui', 'full', 'the same on the full screen, with activity, budget and approvals'],
] as const) {
  program
    .command(name)
    .description(about)
    .option('--offline', 'use the offline model, which needs no key')
    .option('--scratch', 'use a scratch data folder with the same tools, as beside a running bot')
    .action(async (options) => (await import('./chat.ts')).chat(screen, options))
}

const tool = program.command('tool').description('manage the tool folders in data/tools')

tool
  .command('new')
  .description('write a working tool folder to start from')
  .argument('<name>', 'letters, digits, _ and -')
  .action(async (name) => (await import('./tool/new.ts')).newTool(name))

tool
  .command('add')
  .description('install a tool folder with its dependencies, and show its settings')
  .argument('<source>', "a shipped folder's name, a path, or a git URL with an optional #branch or #tag")
  .option('--name <name>', 'install it under another name')
  .option('-f, --force', 'replace an installed folder of that name, keeping it in data/tools/.removed')
  .action(async (source, options) => (await import('./tool/add.ts')).addTool(source, options))

tool
  .command('remove')
  .description('move a tool folder to data/tools/.removed; its stored data stays')
  .argument('<name>')
  .action(async (name) => (await import('./tool/remove.ts')).removeTool(name))

tool
  .command('list')
  .description('show the installed and the shipped folders')
  .action(async () => (await import('./tool/list.ts')).listTools())

tool
  .command('check')
  .description('load, run and type-check tool folders, away from the real data')
  .argument('[name]', 'one folder; all unless given')
  .action(async (name) => (await import('./tool/check.ts')).checkTools(name))

addDataCommands(program)
addSkillCommands(program)
addSuperuserCommands(program)

program
  .argument('[folder]', 'a tool folder that has commands of its own')
  .argument('[words...]', 'one of them, and its arguments')
  .enablePositionalOptions()
  .passThroughOptions()
  .helpCommand(true)
  .action(async (folder, words) =>
    folder ? (await import('./folder-command.ts')).runFolderCommand(folder, words) : program.help(),
  )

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
