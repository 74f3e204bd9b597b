import { Command } from 'commander'
import { addSetupCommands } from './config/commands.ts'
import { addDataCommands } from './data/commands.ts'
import { VERSION } from './package.ts'
import { addSkillCommands } from './skill/commands.ts'
import { addSuperuserCommands } from './superuser/commands.ts'
import { addToolCommands } from './tool/commands.ts'

/** Each command loads its own code, so that --help and --version answer at once. */
export function createProgram(): Command {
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

  addToolCommands(program)
  addDataCommands(program)
  addSkillCommands(program)
  addSuperuserCommands(program)

  return program
    .argument('[folder]', 'a tool folder that has commands of its own')
    .argument('[words...]', 'one of them, and its arguments')
    .enablePositionalOptions()
    .passThroughOptions()
    .helpCommand(true)
    .action(async (folder, words) =>
      folder ? (await import('./folder-command.ts')).runFolderCommand(folder, words) : program.help(),
    )
}
